"""A user's class that breaks its protocol fails with a message that says how."""

import sys

import numpy as np
import pytest

from pipeline.errors import RunError
from pipeline.plugins import NO_ITEM, Action, Creation
from tests.simulation.worlds import agents, column, run, world


def plugin(method, body):
    members = {
        "__init__": lambda self, *platform: None,
        "fit": lambda *_: None,
        "depth": 8,
        method: body,
    }
    return type("Mine", (), members)


def simulate(role, component):
    setting = world(steps=3, warmup_steps=0)
    return run(setting, agents(setting, **{role: component}))


def score(matrix):
    return "ranker", plugin("score", lambda self, viewers, items, *_: matrix(viewers, items))


def rerank(slates):
    return "reranker", plugin("rerank", lambda self, found, *_: slates(found.items))


def respond(actions):
    return "viewer", plugin("respond", lambda self, viewers, slates, *_: actions(slates))


def create(creations):
    return "creator", plugin("create", lambda self, views: creations(views))


@pytest.mark.parametrize(
    ("broken", "message"),
    [
        (score(lambda v, i: 1 / 0), r"Mine.score raised ZeroDivisionError.*at line \d+"),
        (score(lambda v, i: sys.exit(3)), "raised SystemExit"),
        (score(lambda v, i: open("/no/such/file")), "raised FileNotFoundError"),  # noqa: PTH123, SIM115
        (score(lambda v, i: None), r"must return numbers of shape \(\d+, \d+\), not None"),
        (score(lambda v, i: np.ones(len(i))), r"not float64 of shape \(\d+,\)"),
        (score(lambda v, i: [[1], [1, 2]]), r"not \[\[1\], \[1, 2\]\]"),
        (score(lambda v, i: np.full((len(v), len(i)), np.nan)), "must be finite"),
        (("ranker", plugin("__init__", lambda self: None)), "Mine.__init__ raised TypeError"),
        (("ranker", plugin("other", None)), "no attribute 'score'"),
        (("reranker", plugin("depth", None)), "Mine.depth must be a whole number"),
        (rerank(lambda items: items), r"integers of shape \(\d+, 5\)"),
        (rerank(lambda items: items[:, :5] * 1.0), "not float64"),
        (rerank(lambda items: items[:, :5] + 10_000), "not among its candidates"),
        (rerank(lambda items: items[:, [0, 0, 1, 2, 3]]), "twice"),
        (rerank(lambda items: np.where([1, 0, 1, 1, 1], items[:, :5], NO_ITEM)), "gap"),
        (respond(lambda slates: slates[:, :2]), "integers of shape"),
        (respond(lambda slates: slates + 3), "Action.WATCH"),
        (create(lambda views: []), "a Creation for each"),
        (create(lambda views: ["Music"] * len(views)), "must return Creations"),
        (create(lambda views: [Creation("Polka")] * len(views)), "'Polka', which is not in"),
        (create(lambda views: [Creation("Music", 7)] * len(views)), "must give strings"),
    ],
)
def test_a_fault_is_named(broken, message):
    with pytest.raises(RunError, match=message):
        simulate(*broken)


def test_a_plugin_signs_with_its_own_name_whatever_it_claims():
    steps = simulate(*create(lambda views: [Creation("Music", decided_by="llm")] * len(views)))
    assert {made.creation.decided_by for step in steps for made in step.decisions} == {"Mine"}
    steps = simulate(*respond(lambda slates: np.full_like(slates, Action.SKIP)))
    assert {step.impressions.decided_by for step in steps} == {"Mine"}


def test_a_plugin_that_writes_to_its_arguments_changes_nothing():
    def tidy(self, viewers, items, catalog, luck):
        return (viewers[:, None] * items) % 7  # whole numbers will do

    def vandal(*arguments):
        scores = tidy(*arguments)
        _, viewers, items, catalog, _ = arguments
        viewers[:], items[:], catalog.genres[:], catalog.creators[:] = 0, 0, 0, 0
        return scores

    first, second = (simulate("ranker", plugin("score", body)) for body in (tidy, vandal))
    for name in ("viewers", "items", "actions"):
        assert np.array_equal(column(first, name), column(second, name))
