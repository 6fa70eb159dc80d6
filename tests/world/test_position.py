"""A planted position curve is found again, though the ranker puts the best items first."""

import numpy as np
import pytest

from pipeline.world.clicks.position import PARTS, Cells, fit_position

CURVE = np.array([1, 0.9, 0.55, 0.6, 0.4, 0.35, 0.3, 0.2])


def log(slates, viewers, videos, noise, seed=0):
    """Viewers like a genre and some creators, and the ranker knows all of it but for `noise`."""
    rng = np.random.default_rng(seed)
    creators = np.arange(videos) % 30
    genres = creators % 5
    viewer = np.repeat(rng.integers(viewers, size=slates), len(CURVE)).reshape(slates, -1)
    video = rng.integers(videos, size=viewer.shape)
    odds = (
        rng.normal(-2, 0.6, videos)[video] + rng.normal(0, 0.7, (viewers, 5))[viewer, genres[video]]
    )
    odds += rng.normal(0, 0.3, (viewers, 30))[viewer, creators[video]]
    order = np.argsort(-odds + rng.normal(0, noise, odds.shape), axis=1)
    video, odds = (np.take_along_axis(each, order, 1) for each in (video, odds))
    clicks = rng.random(odds.shape) < CURVE / (1 + np.exp(-odds))
    viewer, video = viewer.ravel(), video.ravel()
    groups = {"video": video, "viewer": viewer, "creator": creators[video]}
    groups |= {
        "viewer and genre": viewer * 5 + genres[video],
        "viewer and creator": viewer * 30 + creators[video],
    }
    slots = np.tile(np.arange(len(CURVE)), slates)
    return Cells(slots, viewer % PARTS, np.ones(len(slots)), clicks.ravel().astype(float), groups)


def test_controls_undo_the_rankers_order():
    cells = log(20_000, 300, 200, noise=0.8)
    rates = np.bincount(cells.slots, cells.clicks)

    curve = fit_position(cells, len(CURVE))

    assert np.abs(rates / rates[0] - CURVE).max() > 0.25
    assert curve.factors == pytest.approx(CURVE, abs=0.1)
    assert ((curve.low <= CURVE) & (curve.high >= CURVE)).sum() >= len(CURVE) - 1


def test_videos_that_never_change_their_slot_are_no_control():
    cells = log(2_000, 50, 200, noise=100)
    fixed = dict.fromkeys(cells.groups, cells.slots)

    curve = fit_position(
        Cells(cells.slots, cells.parts, cells.shown, cells.clicks, fixed), len(CURVE)
    )

    assert curve.controls == []


def test_a_slot_with_no_click_still_has_a_factor():
    cells = Cells(np.arange(3), np.zeros(3, int), np.full(3, 100.0), np.array([30.0, 15, 0]), {})

    assert 0.1 < fit_position(cells, 3).factors[2] < 0.5
