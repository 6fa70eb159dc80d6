from datetime import date, timedelta

import duckdb
import numpy as np
import pandas as pd
import pytest

from pipeline.errors import InputError
from pipeline.gates.check import failures
from pipeline.settings.model import Settings
from pipeline.world.forecast.checks import check_supply
from pipeline.world.forecast.settings import SupplySettings
from pipeline.world.forecast.tables import store_supply
from pipeline.world.loading import _real_days
from pipeline.world.uploads import forecast
from tests.projects import Folder
from tests.world.upload_platforms import mixed, platform

LAST_DAY = date(2024, 6, 30)
CUTOFF = date(2024, 3, 1)


def videos(creators=120, days=500):
    history = platform(mixed, creators, days)
    return pd.DataFrame(
        {
            "video_id": [f"v{number}" for number in range(len(history.days))],
            "channel_id": [f"channel-{creator}" for creator in history.creators],
            "title": "A title",
            "genre": "Music",
            "is_history_partial": False,
            "published_at": pd.Timestamp(LAST_DAY) + pd.to_timedelta(history.days + 0.99, "D"),
        }
    )


def build(frame, hidden_from=None, **settings):
    connection = duckdb.connect()
    connection.execute("create schema clean; create table clean.videos as from frame")
    supply = SupplySettings(**{"horizon_days": 60, "rolling_cutoffs": 2} | settings)
    seen = store_supply(connection, supply, hidden_from)
    return connection, lambda: check_supply(connection, seen, supply)


def rows(connection, query):
    return connection.execute(query).fetchall()


def warnings(gate):
    checks = gate()
    assert not failures(checks)
    return " ".join(check.message for check in failures(checks, "warning"))


@pytest.fixture(autouse=True)
def _fewer_futures(monkeypatch):
    monkeypatch.setattr(forecast, "SIMULATED_ROWS", 1000)


def test_the_table_means_no_default_scenario():
    assert Settings.model_validate({"supply": {}}).scenarios == {}
    both = Settings.model_validate({"supply": {}, "scenarios": {"a": {}}})
    assert list(both.scenarios) == ["a"] and both.needs_comments


def test_cutoffs_roll_back_from_the_end_while_there_is_enough_to_fit():
    connection, gate = build(videos(), horizon_days=150, rolling_cutoffs=9)
    found = rows(connection, "select distinct cutoff from eval.supply_backtest order by 1 desc")
    assert found == [(LAST_DAY + timedelta(1 - days),) for days in (150, 300)]
    assert warnings(gate) == ""


def test_nothing_from_a_cutoff_on_reaches_its_forecasts():
    whole = videos()
    later = whole.published_at >= pd.Timestamp(CUTOFF)
    changed = whole.copy()
    changed.loc[later, "channel_id"] = [f"a-{number % 7}" for number in range(later.sum())]
    changed = pd.concat([changed, changed[later].assign(published_at=pd.Timestamp(CUTOFF))])
    first, second = (build(frame, cutoffs=[CUTOFF])[0] for frame in (whole, changed))
    for query in (
        "select forecaster, creators, forecast_share from eval.supply_backtest",
        "select fact, forecast from eval.supply_totals where real is not null",
    ):
        assert rows(first, query) == rows(second, query) != []
    scores = "select log_loss from eval.supply_backtest"
    assert rows(first, scores) != rows(second, scores)


def test_a_backtest_cutoff_forecasts_as_if_the_data_ended_there_and_is_scored():
    whole = videos()
    hidden, gate = build(whole, CUTOFF)
    cut, _ = build(whole[whole.published_at < pd.Timestamp(CUTOFF)])
    assert rows(hidden, "from eval.creator_forecast") == rows(cut, "from eval.creator_forecast")
    earlier = f"from eval.supply_backtest where cutoff < '{CUTOFF}'"
    assert rows(hidden, earlier) == rows(cut, earlier) != []
    assert rows(hidden, "select max(cutoff) from eval.supply_backtest") == [(CUTOFF,)]
    assert not failures(gate())


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"cutoffs": [date(2024, 6, 1)]}, "the data ends on 2024-06-30, before the 60 days"),
        ({"cutoffs": [date(2001, 1, 1)]}, "a fit needs 90 days and 5 channels before it"),
        ({"cutoffs": [date(2024, 4, 1)], "hidden_from": CUTOFF}, "is after .backtest. cutoff"),
        ({"hidden_from": date(2024, 7, 1)}, "needs videos on both sides"),
        ({"hidden_from": date(2001, 1, 1)}, "needs videos on both sides"),
    ],
)
def test_a_cutoff_that_cannot_be_used_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        build(videos(), **settings)


def test_undated_videos_are_left_out_or_if_all_refused():
    frame = videos()
    frame.loc[:4, "published_at"] = pd.NaT
    assert "5 videos have no date" in warnings(build(frame, rolling_cutoffs=0)[1])
    frame.loc[:, "published_at"] = pd.NaT
    with pytest.raises(InputError, match="needs the dates of uploads"):
        build(frame)


def test_short_data_is_forecast_from_defaults_and_says_so():
    connection, gate = build(videos(days=40))
    said = warnings(gate)
    assert "rests on assumed defaults" in said and "too short for a backtest" in said
    assert rows(connection, "select distinct is_fitted from eval.supply_totals") == [(False,)]
    assert rows(connection, "select count(*) from eval.creator_forecast") == [(120,)]


@pytest.mark.parametrize("stray", ["2024-07-20", "2204-06-30"])
def test_one_date_long_after_the_rest_changes_no_forecast_and_is_pointed_out(stray):
    frame = videos()
    strayed = pd.concat([frame, frame[:1].assign(published_at=pd.Timestamp(stray))])
    (plain, _), (changed, gate) = (build(one, rolling_cutoffs=0) for one in (frame, strayed))
    assert rows(changed, "from eval.creator_forecast") == rows(plain, "from eval.creator_forecast")
    assert "ends on 2024-06-30 but for 1 videos" in warnings(gate)
    days = pd.DataFrame({"day": (strayed.published_at - pd.Timestamp(0)).dt.days})
    assert np.sort(_real_days(days, None))[-2] == 0  # as the fitted world reads them


def test_data_that_trails_off_is_pointed_out():
    frame = videos()
    is_early = frame.published_at < pd.Timestamp("2024-05-20")
    thinned = frame[is_early | (frame.index % 10 == 0)]
    assert "look as if they had stopped" in warnings(build(thinned, rolling_cutoffs=0)[1])


@pytest.mark.parametrize(
    "damage",
    [
        "delete from eval.creator_forecast where channel_id = (select min(channel_id) from eval.creator_forecast)",
        "update eval.creator_forecast set upload_chance = 1.5",
        "update eval.supply_backtest set log_loss = 'nan'",
    ],
)
def test_the_gate_stops_a_wrong_table(damage):
    connection, gate = build(videos(creators=30), rolling_cutoffs=1)
    connection.execute(damage)
    assert failures(gate())


def test_a_folder_of_videos_alone_is_forecast_exported_and_forgotten_from(tmp_path):
    folder, frame = Folder(tmp_path / "data"), videos()
    assert folder.cli("init", "--preset", "supply").code == 0
    frame.to_csv(folder.raw / "videos.csv", index=False)
    printed = folder.run().out
    assert "In the 180 days from 2024-07-01" in printed and "BG/NBD" in printed
    assert "Do the forecast chances come true?" in folder.report
    recent = frame[frame.published_at >= pd.Timestamp(LAST_DAY - timedelta(364))].channel_id
    forecasts = dict(folder.rows("select channel_id, upload_chance from eval.creator_forecast"))
    assert forecasts.keys() == set(recent) and np.ptp(list(forecasts.values())) > 0.5

    assert folder.cli("export", "--out", str(tmp_path / "out")).code == 0
    exported = {path.stem for path in (tmp_path / "out").iterdir()}
    assert "eval.supply_backtest" in exported and "eval.creator_forecast" not in exported

    channel = recent.iloc[-1]
    assert folder.cli("forget", channel).code == 0
    left = {name for (name,) in folder.rows("select channel_id from eval.creator_forecast")}
    assert left == forecasts.keys() - {channel}
    folder.run()
    assert folder.value("select count(*) from eval.creator_forecast") == len(left)
