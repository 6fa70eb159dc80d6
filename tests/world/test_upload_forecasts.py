from datetime import date

import numpy as np
import pytest
from scipy.special import hyp2f1

from pipeline.world.forecast.cutoffs import last_day_seen
from pipeline.world.uploads import backtest, forecast
from pipeline.world.uploads import traces as at
from pipeline.world.uploads.bg_nbd import BgNbd
from pipeline.world.uploads.history import UploadHistory
from pipeline.world.uploads.model import UploadModel
from pipeline.world.uploads.state import UploadState
from tests.benchmarks.uploads import real_uploads
from tests.world import upload_platforms as invented


def log_losses(model, history, seen):
    past, outcome = history.until(seen), backtest.outcome(history, seen, 180)
    everyone = at.latest(past)
    rival = BgNbd.fit(everyone[everyone[:, at.TOTAL] > 0])
    traces = everyone[outcome.creators]
    probabilities = (
        forecast.upload_probabilities(model, traces, 180),
        rival.upload_probabilities(traces, 180),
    )
    return [outcome.log_losses(own).mean() for own in probabilities]


@pytest.fixture(autouse=True)
def _fewer_futures(monkeypatch):
    monkeypatch.setattr(forecast, "SIMULATED_ROWS", 4000)


def test_bg_nbd_agrees_with_its_closed_form():
    model, trace = BgNbd(r=0.243, alpha=4.414, a=0.793, b=2.426), np.zeros((1, at.WIDTH))
    trace[0, [at.TOTAL, at.FIRST_DAY, at.LAST_DAY]] = 3, -38.86, 30.43 - 38.86
    r, alpha, a, b, x, last, age, t = 0.243, 4.414, 0.793, 2.426, 2, 30.43, 38.86, 39
    z = t / (alpha + age + t)
    if_alive = (
        (a + b + x - 1)
        / (a - 1)
        * (1 - (1 - z) ** (r + x) * hyp2f1(r + x, b + x, a + b + x - 1, z))
    )
    closed_form = if_alive / (1 + a / (b + x - 1) * ((alpha + age) / (alpha + last)) ** (r + x))
    assert model.expected_upload_days(trace, t) == pytest.approx([closed_form], rel=1e-5)


def test_bg_nbd_recovers_its_own_parameters():
    fitted = BgNbd.fit(at.latest(invented.platform(invented.casual, creators=5000)))
    assert (fitted.r, fitted.alpha) == pytest.approx((0.6, 15), rel=0.15)
    assert fitted.a / (fitted.a + fitted.b) == pytest.approx(0.8 / 6.8, rel=0.15)


def test_forecasts_agree_with_running_the_world():
    history = invented.platform(invented.mixed, creators=40, days=500)
    model, rows, rng = UploadModel.fit(history), 40 * 400, np.random.default_rng(1)
    state = UploadState.of(history, np.tile(np.arange(40), 400), np.empty(0, int))
    before = state.totals
    for step in range(1, 31):
        state.draw_uploads(model, step, rng.random((2, rows)), np.zeros(rows))
    days, traces = (state.totals - before).reshape(400, 40), at.latest(history)
    assert forecast.upload_probabilities(model, traces, 30) == pytest.approx(
        (days > 0).mean(0), abs=0.08
    )
    expected = forecast.expected_upload_days(model, traces, 30)
    assert expected == pytest.approx(days.mean(0), rel=0.3, abs=0.2)
    assert expected.sum() == pytest.approx(days.mean(0).sum(), rel=0.05)


def test_an_outcome_counts_the_horizon_alone():
    creators, days = np.array(
        [(0, -400), (0, -9), (1, -10), (1, -5), (1, -5), (2, -7), (3, -4), (4, -20)]
    ).T
    outcome = backtest.outcome(UploadHistory(5, creators, days), last_day=-10, horizon=5)
    assert (outcome.creators.tolist(), outcome.upload_days.tolist()) == ([1, 4], [1, 0])
    assert outcome.totals == (4, 2, 1)


@pytest.mark.parametrize("rhythm", invented.RHYTHMS, ids=lambda rhythm: rhythm.__name__)
def test_other_rhythms_are_forecast_about_as_well_as_by_bg_nbd_or_better(rhythm):
    history = invented.platform(rhythm, creators=500, days=800, seed=3)
    past = history.until(-180)
    model = UploadModel.fit(past)
    ours, theirs = log_losses(model, history, -180)
    assert ours < theirs + 0.02
    real = backtest.outcome(history, -180, 180).totals
    # On so small a platform, the real totals themselves vary by 15% from seed to seed.
    assert forecast.expected_totals(model, past, 180)[:2] == pytest.approx(real[:2], rel=0.35)


@pytest.mark.parametrize(
    "name, cutoff, bg_nbd_elsewhere",  # as an independent implementation scored it
    [
        ("travel_answers", date(2015, 1, 1), 0.376),
        ("travel_answers", date(2016, 1, 1), 0.330),
        ("travel_answers", date(2017, 1, 1), 0.329),
        ("youtube_real", date(2020, 7, 1), 0.619),
        ("youtube_real", date(2021, 1, 1), 0.641),
    ],
)
def test_real_creators_are_forecast_better_than_by_bg_nbd(
    real_data, name, cutoff, bg_nbd_elsewhere
):
    if not (real_data.parent / name).is_dir():
        pytest.skip(f"CREATORSIM_TEST_DATA does not hold {name}/")
    found = real_uploads(real_data.parent / name)
    seen = last_day_seen(cutoff, found.last_day)
    past = found.history.until(seen)
    model = UploadModel.fit(past)
    ours, theirs = log_losses(model, found.history, seen)
    assert theirs == pytest.approx(bg_nbd_elsewhere, abs=0.015)
    assert ours < min(theirs, bg_nbd_elsewhere)
    if name == "travel_answers":
        real = backtest.outcome(found.history, seen, 180).totals
        assert forecast.expected_totals(model, past, 180) == pytest.approx(real, rel=0.25)
