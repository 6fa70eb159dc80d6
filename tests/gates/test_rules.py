"""Each rule fails on the damage that it is there for."""

import pandas as pd
import pyarrow.parquet as pq
import pytest

from pipeline.evaluation.checks import check_evaluation
from pipeline.gates.check import failures
from pipeline.ingest.checks import check_clean
from pipeline.profiles.checks import check_profiles
from pipeline.sample.checks import check_sample
from pipeline.sample.settings import SampleSettings
from pipeline.simulation.runs.checks import check_simulations
from pipeline.simulation.runs.run_checks import check_runs
from pipeline.simulation.runs.run_writer import write_run
from pipeline.storage.database import connect
from tests.simulation import worlds

GATES = {
    "clean": lambda db: check_clean(db, 0.05),
    "sample": lambda db: check_sample(db, SampleSettings(max_users=400, max_creators=24)),
    "simulate": check_simulations,
    "evaluate": check_evaluation,
}
BLOCKING = {
    "clean": {
        "delete from ops.files": "raw/ holds files",
        "update ops.files set status = 'unreadable'": "every file can be read",
        "update ops.files set rows_read = rows_read + 1": "rows read = rows kept + rows rejected",
        "delete from clean.comments where rowid = 3": "each table holds the rows counted for it",
        "update clean.comments set comment_id = 'x' where rowid < 2": "keys are present and unique",
        "update clean.comments set video_id = 'x'": "some comments are on known videos",
    },
    "sample": {
        "delete from small_youtube.interactions where rowid % 2 = 0": "every user has enough interactions",
        "update small_youtube.items set creator_id = 'x'": "no creator has too many items",
        "insert into small_youtube.users select range, 0, 0, range from range(400)": "users are within their cap",
        "insert into small_youtube.creators from small_youtube.creators": "creators are within their cap",
        "update small_youtube.creators set items_per_day = null": "every creator has a rate",
    },
    "simulate": {
        "delete from sim.steps where step = 2": "finished runs have all their steps, and others none",
        "update sim.runs set status = 'failed'": "finished runs have all their steps, and others none",
        "delete from sim.impressions where rowid = 0": "impressions are conserved",
    },
    "evaluate": {
        "delete from eval.comparison where metric = 'click_rate'": "each table covers the current runs",
        "update eval.long_term set value = value + 1 where metric = 'user_welfare'": "each table covers the current runs",
        "update eval.creator_alignment set preference_js = 'nan'": "metrics are in range",
        "update eval.comparison set ci_low = difference + 1": "metrics are in range",
    },
}
SUSPICIOUS = {
    "clean": {
        "update clean.comments set video_id = 'x' where rowid = 0": "every comment's video is known",
        "update clean.comments set published_at = '2001-01-01'": "at most 1% of comments predate their video",
    },
    "sample": {"update small_youtube.items set genre = 'Music'": "there is more than one genre"},
    "evaluate": {
        "update eval.comparison set seeds = 1": "comparisons have intervals",
        "update sim.runs set viewers = 5 where scenario = 'mf'": "compared scenarios have one size",
        "update eval.creator_alignment set diversity_js = null": "metrics are defined",
    },
}


def cases(table):
    return [(gate, damage, rule) for gate in table for damage, rule in table[gate].items()]


def names(checks, severity="error"):
    return [check.name for check in failures(checks, severity)]


def after(damage, gate, folder):
    with connect(folder.path / "work" / "real" / "build.duckdb") as connection:
        connection.execute(damage)
        return GATES[gate](connection)


@pytest.mark.parametrize(("gate", "damage", "rule"), cases(BLOCKING))
def test_damage_blocks(copy, gate, damage, rule):
    assert rule in names(after(damage, gate, copy))


@pytest.mark.parametrize(("gate", "damage", "rule"), cases(SUSPICIOUS))
def test_what_is_only_suspicious_warns(copy, gate, damage, rule):
    checks = after(damage, gate, copy)
    assert rule in names(checks, "warning")
    assert names(checks) == []


def profile_checks(**changes):
    rows = {
        "requested_model": "m",
        "creator_id": ["a", "b"],
        "social_identity": ["A baker for busy parents", "A chess coach who streams"],
        "intrinsic_motivation": ["Earning a living", "Teaching newcomers"],
        "written_by": "llm",
        "fallback_reason": None,
        "prompt": "Describe this creator from the videos listed below",
    }
    return check_profiles(pd.DataFrame(rows | changes), 2, 0.2)


@pytest.mark.parametrize(
    ("changes", "errors"),
    [
        ({}, []),
        ({"social_identity": ["A baker", " "]}, ["no profile is empty"]),
        ({"intrinsic_motivation": ["Money", None]}, ["no profile is empty"]),
        (
            {"social_identity": "this creator from the videos"},
            ["no profile is copied from its prompt"],
        ),
        ({"creator_id": "a"}, ["every creator has one profile"]),
        ({"written_by": ["llm", "fallback"]}, ["few profiles are fallbacks"]),
    ],
)
def test_profile_rules(changes, errors):
    checks = profile_checks(**changes)
    assert (names(checks), names(checks, "warning")) == (errors, [])


def test_profiles_that_are_much_alike_only_warn():
    checks = profile_checks(social_identity="A keen creator", intrinsic_motivation="Sharing things")
    assert (names(checks), names(checks, "warning")) == ([], ["profiles differ from each other"])


def written_run(folder, **rules):
    world = worlds.world(**rules)
    write_run(folder, "id", {}, world, worlds.run(world, worlds.agents(world)))
    return world


@pytest.mark.parametrize(
    ("table", "damage", "rule"),
    [
        ("steps", lambda rows: rows.assign(step=rows.step.clip(2)), "every step is there once"),
        ("impressions", lambda rows: rows[1:], "every impression was written"),
        ("decisions", lambda rows: rows[1:], "every item made has one decision"),
        ("impressions", lambda rows: rows.assign(step=30), "only items in the pool are shown"),
        ("impressions", lambda rows: rows.assign(item_id="?"), "only items in the pool are shown"),
        (
            "impressions",
            lambda rows: rows.assign(viewer_id="u"),
            "no viewer is shown an item twice",
        ),
        (
            "decisions",
            lambda rows: rows.assign(written_by="fallback"),
            "few decisions are fallbacks",
        ),
    ],
)
def test_run_rules(tmp_path, table, damage, rule):
    world, file = written_run(tmp_path), tmp_path / f"{table}.parquet"
    damage(pq.read_table(file).to_pandas()).to_parquet(file, index=False)
    assert rule in names(check_runs([(tmp_path, world)], 0.2)[0])


@pytest.mark.parametrize(
    ("creators", "warnings"), [(32, []), (3, ["viewers see at most half of the pool"])]
)
def test_viewers_who_see_most_of_the_pool_only_warn(tmp_path, creators, warnings):
    [checks] = check_runs([(tmp_path, written_run(tmp_path, creators=creators))], 0.2)
    assert (names(checks), names(checks, "warning")) == ([], warnings)
