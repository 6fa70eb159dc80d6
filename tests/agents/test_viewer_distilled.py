import json
from dataclasses import asdict, replace

import numpy as np
import pytest
from scipy.special import expit

from pipeline.agents.viewers.distilled import (
    DistilledViewer,
    ViewerFit,
    ViewerLog,
    fit_viewer,
    score_distilled_viewer,
)
from pipeline.errors import InputError
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.streams import Streams
from pipeline.simulation.viewers.features import FEATURES
from pipeline.simulation.viewers.protocol import Action
from tests.simulation.worlds import USERS, agents, column, run, world

WORLD = world()
SAMPLE = WORLD.sample
CATALOG = Catalog.of_real_items(SAMPLE)
PLANTED = {"genre_share": 4.0, "skill": -1.0, "popularity": 0.5}
TEACHER = ViewerFit(tuple(PLANTED.get(name, 0.0) for name in FEATURES), -0.5, -0.3, 0.25)


def taught(slates_each, seed=0):
    """Every slot of random slates, on a catalog that holds new items too."""
    streams = np.random.default_rng(seed)
    made = streams.integers(32, size=50), streams.integers(4, size=50), streams.random(50)
    catalog = CATALOG.extended(*made, ["New"] * 50)
    teacher, viewers = DistilledViewer(TEACHER, WORLD), np.arange(USERS)
    slates = streams.integers(len(catalog), size=(slates_each, USERS, 5))
    actions = [
        teacher.respond(viewers, shown, catalog, Streams(seed, step)).actions
        for step, shown in enumerate(slates)
    ]
    _, rows, slots = np.indices(slates.shape)
    return ViewerLog(rows.ravel(), slates.ravel(), slots.ravel() + 1, np.ravel(actions), catalog)


def test_a_planted_teacher_is_recovered_from_several_runs():
    log = taught(20)
    fit = fit_viewer(SAMPLE, [log, taught(20, seed=1)])
    ours, theirs = (
        expit(each.taste(SAMPLE).logits(log.viewers, log.items, log.catalog))
        for each in (fit, TEACHER)
    )
    assert np.abs(ours - theirs).mean() < 0.015
    assert fit.weights[:2] == pytest.approx((4, -1), abs=0.3)
    assert fit.position_effect == pytest.approx(-0.3, abs=0.03)
    assert fit.leave_after_skip == pytest.approx(0.25, abs=0.01)


def test_a_fit_survives_json_and_one_for_other_features_is_refused():
    fit = fit_viewer(SAMPLE, [taught(1)])
    saved = json.loads(json.dumps(asdict(fit)))
    assert ViewerFit.from_dict(saved) == fit
    with pytest.raises(InputError, match="other features"):
        ViewerFit.from_dict(saved | {"weights": [1.0]})


@pytest.mark.parametrize("action", list(Action))
def test_a_model_that_always_gave_one_answer_is_copied_and_beats_no_baseline(action):
    log = taught(2)
    log = replace(log, actions=np.full_like(log.actions, action))
    steps = run(
        WORLD, replace(agents(WORLD), viewer=DistilledViewer(fit_viewer(SAMPLE, [log]), WORLD))
    )
    assert (column(steps, "actions") == action).mean() > 0.99
    assert steps[0].impressions.decided_by == "distilled"
    score = score_distilled_viewer(SAMPLE, [log])
    assert score["agreement"] == score["majority"] == 1
    assert score["log_loss"] == pytest.approx(score["baseline_log_loss"], abs=1e-3)


def test_a_teacher_with_tastes_is_predicted_better_than_by_the_majority():
    score = score_distilled_viewer(SAMPLE, [taught(10)])
    assert score["agreement"] > score["majority"] + 0.05
    assert score["log_loss"] < score["baseline_log_loss"] - 0.05
    assert score["decisions"] == USERS * 50


def test_one_viewer_is_too_little_to_split():
    log = taught(1)
    score = score_distilled_viewer(SAMPLE, [replace(log, viewers=log.viewers * 0)])
    assert score.pop("decisions") == USERS * 5
    assert score == dict.fromkeys(("agreement", "majority", "log_loss", "baseline_log_loss"))


@pytest.mark.parametrize("logs", [[], [ViewerLog(*np.zeros((4, 0), np.int64), CATALOG)]])
def test_no_decision_is_nothing_to_distil(logs):
    assert score_distilled_viewer(SAMPLE, logs)["decisions"] == 0
    with pytest.raises(InputError, match="nothing to distil"):
        fit_viewer(SAMPLE, logs)
