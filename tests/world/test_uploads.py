import json

import numpy as np
import pytest

from pipeline.world.uploads.arrivals import fit_arrivals
from pipeline.world.uploads.forecast import upload_probabilities
from pipeline.world.uploads.history import UploadHistory
from pipeline.world.uploads.model import UploadModel
from pipeline.world.uploads.state import NEVER, UploadState
from pipeline.world.uploads.traces import latest
from tests.world.upload_platforms import (
    abrupt,
    covered,
    fading,
    mixed,
    planted,
    platform,
    truth_to_plant,
    weekly,
)

NONE = np.array([], dtype=np.int64)
EMPTY = UploadHistory(50, NONE, NONE)


@pytest.fixture(scope="module")
def history():
    return platform(mixed, creators=600, days=900)


@pytest.fixture(scope="module")
def model(history):
    return UploadModel.fit(history)


def run(model, state, steps, shift=0.0):
    rows = len(state.totals)
    return np.array(
        [
            state.draw_uploads(
                model, step, np.random.default_rng(step).random((2, rows)), np.full(rows, shift)
            )
            for step in steps
        ]
    )


def test_no_data_gives_only_assumed_parameters():
    model = UploadModel.fit(EMPTY)
    assert {parameter.source for parameter in model.parameters()} == {"assumed"}
    assert model.arrivals_per_day == pytest.approx(0.03 * 50 / 30)


def test_a_model_survives_json(model):
    again = UploadModel.from_dict(json.loads(json.dumps(model.as_dict())))
    assert again.parameters() == model.parameters()


def test_draws_fall_within_the_listed_intervals(model):
    rng = np.random.default_rng(0)
    drawn = np.array([[p.value for p in model.draw(rng).parameters()] for _ in range(400)])
    low, high = np.array([(p.low, p.high) for p in model.parameters()]).T
    assert ((drawn > low) & (drawn < high)).mean(axis=0) == pytest.approx(0.95, abs=0.045)


def test_the_state_starts_from_the_real_one():
    history = UploadHistory(3, np.array([2, 2, 2, 0]), np.array([-3, -10, -3, 0]))
    state = UploadState.of(history, np.array([2, 1, 0]), joining_steps=np.array([4]))
    assert state.totals.tolist() == [2, 0, 1, 0]
    assert state.days_since_upload.tolist() == [3, NEVER, 0, NEVER]
    assert state.tenure_days.tolist() == [10, 0, 0, 0]


def test_a_newcomer_is_silent_until_it_joins_and_surely_uploads_then(model):
    for shift in (-50.0, 50.0):
        state = UploadState.of(EMPTY, NONE, joining_steps=np.array([1, 4]))
        videos = run(model, state, range(1, 6), shift)
        assert (videos > 0).argmax(axis=0).tolist() == [0, 3]
        assert state.tenure_days.tolist() == [4, 1]


def test_a_shift_moves_uploads_its_way(history, model):
    totals = [
        run(model, UploadState.of(history, np.arange(600), NONE), range(1, 60), shift).sum()
        for shift in (-0.3, 0.0, 0.3)
    ]
    assert totals[0] < 0.9 * totals[1] < 0.81 * totals[2]


def test_a_restored_state_goes_on_as_the_saved_one(history, model):
    first, second = (UploadState.of(history, np.arange(600), np.array([3, 25])) for _ in range(2))
    run(model, first, range(1, 20))
    saved = first.save()
    expected = run(model, first, range(20, 40))
    second.restore(saved)
    assert np.array_equal(run(model, second, range(20, 40)), expected)


def test_steady_creators_keep_their_rates():
    rates = np.array([0.0, 0.02, 0.3, 2.5])
    state = UploadState.steady(np.repeat(rates, 200), NONE)
    videos = run(UploadModel.fit(EMPTY), state, range(1, 201))
    assert videos.mean(axis=0).reshape(4, -1).mean(axis=1) == pytest.approx(rates, rel=0.1)


@pytest.mark.parametrize(
    "little", [platform(mixed, creators=3000, days=60), platform(weekly, creators=3)]
)
def test_too_little_data_gives_the_defaults_and_says_so(little):
    model = UploadModel.fit(little)
    assert {parameter.source for parameter in model.parameters()} == {"assumed"}
    assert model.parameters()[1:] == UploadModel.fit(EMPTY).parameters()[1:]


def test_a_stray_old_video_does_not_make_short_data_long():
    short = platform(mixed, creators=3000, days=60)
    strayed = UploadHistory(3000, np.append(short.creators, 0), np.append(short.days, -5000))
    assert not strayed.can_be_fitted


def test_more_data_leaves_less_to_the_defaults(model):
    small = UploadModel.fit(platform(mixed, creators=15, days=300))
    measured = [sum(p.source == "measured" for p in one.parameters()) for one in (small, model)]
    assert measured[0] < len(model.parameters()) / 3 < measured[1]


def test_those_seen_first_as_the_data_opens_are_no_arrivals():
    rng = np.random.default_rng(0)
    closed = UploadHistory(500, rng.integers(500, size=20_000), -rng.integers(200, size=20_000))
    assert np.exp(fit_arrivals(closed).values[0]) < 0.02


def test_arrivals_keep_up_with_growth():
    growing = platform(abrupt, creators=6000, days=1095, yearly_growth=2)
    true_rate = 6000 * np.log(2) / 365 / (1 - 2.0**-3)
    assert np.exp(fit_arrivals(growing).values[0]) == pytest.approx(true_rate, rel=0.08)


def test_planted_parameters_are_recovered():
    truth = truth_to_plant(fading, arrivals_per_day=2)
    hits = []
    for seed in range(3):
        history = planted(truth, days=500, seed=seed)
        fitted = UploadModel.fit(history)
        hits += covered(truth, fitted)
        true, found, default = (
            upload_probabilities(model, latest(history), 30)
            for model in (truth, fitted, UploadModel.fit(EMPTY))
        )
        assert np.abs(found - true).mean() < min(0.02, np.abs(default - true).mean() / 3)
    assert np.mean(hits) > 0.85


@pytest.mark.parametrize(
    "creators, days",
    [
        (np.arange(200), -np.arange(200)),  # nobody ever returns
        (np.repeat(np.arange(5), 200), np.tile(-np.arange(200), 5)),  # nobody ever pauses
        (np.arange(10).repeat(300), np.repeat([0] + [-9000] * 9, 300)),  # dumps, decades apart
    ],
)
def test_odd_histories_give_a_model_that_runs(creators, days):
    history = UploadHistory(creators.max() + 1, creators, days)
    model = UploadModel.fit(history).draw(np.random.default_rng(0))
    assert np.isfinite([(p.low, p.value, p.high) for p in model.parameters()]).all()
    assert run(model, UploadState.of(history, np.arange(5), NONE), range(1, 30)).min() >= 0


def test_years_of_simulation_neither_explode_nor_die_out():
    whole = platform(mixed, creators=1000, days=2000)
    past = whole.until(-1000)
    model = UploadModel.fit(past)
    state = UploadState.of(past, np.unique(past.creators), np.arange(1, 1001, 2))
    last_year = run(model, state, range(1, 1001))[-365:].sum()
    assert 0.5 < last_year / np.sum(whole.days > -365) < 2


def test_the_listed_chance_of_a_newcomers_return_is_the_forecast(model):
    listed = {parameter.parameter: parameter.value for parameter in model.parameters()}
    newcomer = latest(UploadHistory(1, np.array([0]), np.array([0])))
    assert [listed["newcomer_return_chance"]] == pytest.approx(
        upload_probabilities(model, newcomer, 180)
    )


@pytest.mark.parametrize("days", [56, 120])
def test_every_draw_from_little_data_keeps_daily_uploaders_going(days):
    rng = np.random.default_rng(0)
    creators, days_ago = np.nonzero(rng.random((12, days)) < 0.8)
    history = UploadHistory(12, creators, -days_ago)
    model = UploadModel.fit(history)
    for _ in range(20):
        state = UploadState.of(history, np.arange(12), NONE)
        assert 0.5 < (run(model.draw(rng), state, range(1, 21)) > 0).mean() < 0.97
