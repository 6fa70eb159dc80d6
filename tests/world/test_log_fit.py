"""What is planted in a log is measured again, and reaches the fitted world."""

from datetime import date

import duckdb
import numpy as np
import pandas as pd
import pytest

from pipeline.errors import InputError
from pipeline.ingest.clean import build_clean
from pipeline.ingest.listing import list_raw
from pipeline.orchestration.receipts import run_stage
from pipeline.settings.model import Settings
from pipeline.storage.database import records
from pipeline.storage.project import Project
from pipeline.world.clicks.odds import FittedOdds
from pipeline.world.fitted.listing import list_parameters
from pipeline.world.fitted.world import FittedWorld
from pipeline.world.loading import load_with_log
from pipeline.world.log.position import measure_position
from pipeline.world.log.queries import Log
from pipeline.world.log.tables import store_log_fit, with_log_details
from pipeline.world.settings import Targets
from tests.simulation.planted import scenario, tuned

CURVE = np.array([1, 0.8, 0.5, 0.55, 0.3])
VIEWERS, VIDEOS, DAYS, VISIT_CHANCE, SECONDS = 150, 120, 60, 0.6, 90


def write_log(raw):
    """Each viewer likes one genre. The ranker knows; a quarter of slates are shuffled."""
    rng = np.random.default_rng(0)
    creators = np.arange(VIDEOS) % 12
    viewer, day = np.nonzero(rng.random((VIEWERS, DAYS)) < VISIT_CHANCE)
    viewer, day = np.repeat(viewer, 3), np.repeat(day, 3)
    video = rng.integers(VIDEOS, size=(len(viewer), len(CURVE)))
    odds = rng.normal(-2, 0.5, VIDEOS)[video] + 1.5 * (creators[video] % 4 == viewer[:, None] % 4)
    is_random = rng.random(len(viewer)) < 0.25
    noise = rng.normal(0, 0.7, odds.shape) * np.where(is_random, 1000, 1)[:, None]
    video, odds = (np.take_along_axis(a, np.argsort(noise - odds), 1) for a in (video, odds))
    clicked = (rng.random(odds.shape) < CURVE / (1 + np.exp(-odds))).ravel()
    slate = np.repeat(np.arange(len(viewer)), len(CURVE))
    start = pd.Timestamp("2023-01-01")
    log = {
        "user_id": viewer[slate],
        "video_id": video.ravel(),
        "timestamp": start + pd.to_timedelta(day[slate] * 24 + slate % 3, "h"),
        "position": np.tile(np.arange(len(CURVE)), len(viewer)),
        "clicked": clicked,
        "watch_seconds": clicked * rng.exponential(SECONDS, len(slate)),
        "arm": np.where(is_random, "Shuffled", "ranked")[slate],
    }
    videos = {"video_id": range(VIDEOS), "channel_id": creators, "category_id": 22 + creators % 4}
    videos["published_at"] = start - pd.to_timedelta(np.arange(VIDEOS), "D")
    raw.mkdir()
    pd.DataFrame(log).to_parquet(raw / "log.parquet")
    pd.DataFrame(videos).to_csv(raw / "videos.csv")
    return clicked.mean()


def cleaned(raw, staging):
    """With every viewer as the sample."""
    connection, settings = duckdb.connect(), Settings()
    build_clean(connection, raw, list_raw(raw), staging, settings.clean, settings.columns)
    connection.execute("""
        create schema small_youtube;
        create table small_youtube.items as select video_id as item_id, description, tags from clean.videos;
        create table small_youtube.users as
        select viewer_id as user_id, row_number() over (order by viewer_id) as draw_order
        from clean.impressions group by viewer_id
    """)
    return connection


def fit(connection, **given):
    """The log's measures, and its position curve."""
    store_log_fit(connection, Settings.model_validate(given))
    curve = records(connection, "from models.position_effect order by position")
    measures = {
        row["parameter"]: row["value"] for row in records(connection, "from models.log_measures")
    }
    return measures | {"position_factors": tuple(row["factor"] for row in curve)}


def positions(connection, random_arms=None):
    """The position curve and its method, without the slow fit of the viewer."""
    rows = measure_position(Log(connection, None, random_arms, VIEWERS)).rows
    return [row["factor"] for row in rows], {(row["is_confounded"], row["method"]) for row in rows}


def world_of(connection, **rules):
    """With the rows of models.world by name."""
    data, titles = load_with_log(connection, None, 100)
    today = scenario({"steps": 8} | rules, ranker="random")
    found = tuned(data, titles, today)
    world = FittedWorld.of(data, found.fit, today.simulation)
    rows = with_log_details(connection, list_parameters(world, today.simulation, Targets(), found))
    return world, {row.parameter: row for row in rows}


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    root = tmp_path_factory.mktemp("log")
    rate = write_log(root / "raw")
    return cleaned(root / "raw", root / "staging"), rate


@pytest.fixture(scope="module")
def logged(planted):
    """Also leaves the fit in the database."""
    return fit(planted[0])


@pytest.fixture
def log(planted):
    connection, _ = planted
    connection.begin()
    yield connection
    connection.rollback()


def keep_a_tenth(connection):
    connection.execute("""
        delete from clean.impressions
        where viewer_id in (select user_id from small_youtube.users where draw_order > 15)
    """)


def scores(connection):
    return {row["model"]: row for row in records(connection, "from eval.click_prediction")}


def methods(connection):
    return connection.execute(
        "select distinct is_confounded, method from models.position_effect"
    ).fetchall()


def test_the_planted_values_are_measured(logged, log, planted):
    assert logged["position_factors"] == pytest.approx(CURVE, abs=0.1)
    assert methods(log) == [(False, "random arm")]
    assert logged["click_rate"] == pytest.approx(planted[1])
    assert logged["watch_seconds"] == pytest.approx(SECONDS, rel=0.05)
    assert logged["viewer_activity"] == pytest.approx(VISIT_CHANCE, abs=0.02)
    found = scores(log)
    assert found["position"]["ci_low"] > 0 and found["popularity"]["ci_low"] > 0
    assert found["viewer"]["calibration_error"] < 0.02


def test_the_world_takes_from_the_log_whatever_is_not_set(logged, log):
    world, rows = world_of(log)
    assert (world.rules.slate_size, world.repeats) == (len(CURVE), "all")
    assert world.visit_probabilities.mean() == pytest.approx(VISIT_CHANCE, abs=0.02)
    assert world.position_factors(5) == pytest.approx(CURVE, abs=0.1)
    assert rows["genre_taste"].value == pytest.approx(0.75, abs=0.15)  # 1.5 on one genre of four
    assert rows["item_appeal"].value == pytest.approx(0.5, abs=0.1)
    assert np.isfinite([row.value for row in rows.values()]).all()
    assert "click_shift" not in rows

    defaults = {"viewer_activity": 0.3, "position_power": 0.55, "click_rate": 0.02, "slate_size": 3}
    own, rows = world_of(log, **defaults)
    assert own.rules.slate_size == 3
    assert own.visit_probabilities.mean() == pytest.approx(0.3)
    assert own.position_factors(3) == pytest.approx(np.arange(1, 4) ** -0.55)
    items, catalog = np.arange(VIDEOS), world.real_catalog()
    usual, lowered = (FittedOdds(one).logits(items, items, catalog) for one in (world, own))
    assert (lowered < usual - 1).all()
    names = ("viewer_activity", "position_power", "first_slot_click_rate", "slate_size")
    assert {rows[name].source for name in names} == {"set"}


def test_an_items_age_counts_only_over_the_days_that_the_log_covers(logged, log):
    """Interest is flat here, so a video has as many first clicks a day at any age."""
    log.execute("delete from clean.impressions where shown_at >= '2023-01-04'")
    by_age = load_with_log(log, None, 100)[0].by_age.sum(axis=0)
    assert by_age[80:110].mean() == pytest.approx(by_age[5:35].mean(), rel=0.3)


def test_without_a_random_arm_the_curve_is_controlled_and_says_so(log):
    log.execute("delete from clean.impressions where arm = 'Shuffled'")

    factors, [(is_confounded, method)] = positions(log)
    assert factors == pytest.approx(CURVE, abs=0.1)
    assert is_confounded and "video" in method and "still confounded" in method


def test_the_random_arm_can_be_named(log):
    log.execute("update clean.impressions set arm = 'B' where arm = 'Shuffled'")

    assert positions(log, ["b"])[1] == {(False, "random arm")}
    with pytest.raises(InputError, match=r"no arm 'c'\. It has b, ranked"):
        fit(log, impressions={"random_arms": ["c"]})


def test_nothing_held_out_or_past_a_cutoff_reaches_a_prediction(log):
    def predicted():
        fit(log)
        return [row["predicted_rate"] for row in scores(log).values()]

    keep_a_tenth(log)
    backtest = {"cutoff": date(2023, 2, 20)}
    before, cut = predicted(), fit(log, backtest=backtest)
    # Only in the last slot, since a slot is predicted given any click above it.
    log.execute("""
        update clean.impressions set clicked = not clicked, watch_seconds = 0
        where shown_at >= '2023-02-20' and position = 4
    """)

    assert predicted() == before
    assert fit(log, backtest=backtest) == cut


@pytest.mark.parametrize(
    "damage",
    [
        "update clean.impressions set position = null, watch_seconds = null",
        "update clean.impressions set shown_at = '2023-01-01', position = 1",
        "delete from clean.impressions where not clicked or position > 0",
        "update clean.impressions set clicked = false, watch_seconds = 0",
    ],
)
def test_a_log_that_cannot_tell_position_leaves_it_assumed(log, damage):
    keep_a_tenth(log)
    log.execute(damage)

    assert fit(log)["position_factors"] == ()


@pytest.mark.slow
def test_the_news_logs_random_arm_is_recovered_and_its_click_rate_is_not_used(real_data, tmp_path):
    connection = cleaned(real_data.parent / "news_impressions", tmp_path)

    logged = fit(connection)

    rates = np.array([0.211, 0.160, 0.111, 0.129, 0.103, 0.079, 0.076, 0.070, 0.062])
    assert logged["position_factors"] == pytest.approx(rates / rates[0], abs=0.02)
    assert "click_rate" not in logged


@pytest.mark.slow
def test_the_fitted_world_runs_on_what_the_log_measured(tmp_path):
    rate = write_log(tmp_path / "raw")
    (tmp_path / "creatorsim.toml").write_text(
        'llm.model = "none"\nsimulation = { world = "fitted", steps = 15, warmup_steps = 5 }\n'
        'scenarios.today = { creator = "history", ranker = "pop" }'
    )
    project = Project.open(tmp_path)

    for stage in ("clean", "sample", "impressions", "world"):
        run_stage(project, stage)

    with project.database() as connection:
        world = {row["parameter"]: row for row in records(connection, "from models.world")}
    names = ("click_rate", "position_power", "watch_seconds", "viewer_activity")
    assert {world[name]["source"] for name in names} == {"measured"}
    assert world["click_rate"]["low"] < rate < world["click_rate"]["high"]
