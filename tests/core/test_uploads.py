import json

import numpy as np
import pytest

from pipeline.core.world.uploads.history import UploadHistory
from pipeline.core.world.uploads.model import UploadModel
from pipeline.core.world.uploads.state import NEVER, UploadState
from tests.core.upload_platforms import mixed, platform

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
