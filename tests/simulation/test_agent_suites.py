"""The suites that users run on their own creators and viewers."""

import numpy as np
import pytest

from pipeline.conformance.creators import CreatorSuite
from pipeline.conformance.viewers import ViewerSuite
from pipeline.errors import RunError
from pipeline.plugins import Creation
from pipeline.simulation.components import COMPONENTS


def failed(suite, component):
    tests, names = type("Tests", (suite,), {"component": component})(), []
    for name in [name for name in dir(suite) if name.startswith("test_")]:
        try:
            getattr(tests, name)()
        except (AssertionError, RunError):
            names.append(name)
    return " ".join(names)


def standing_alone(role):
    """Those that need no model, and no teacher."""
    return [n for n, own in COMPONENTS[role].items() if not own.needs_llm and n != "distilled"]


@pytest.mark.parametrize("name", standing_alone("creator"))
def test_built_in_creators_pass(name):
    assert not failed(CreatorSuite, name)


@pytest.mark.parametrize("name", standing_alone("viewer"))
def test_built_in_viewers_pass(name):
    assert not failed(ViewerSuite, name)


class Copycat:
    def create(self, views):
        best = max((view.items[1] for view in views), key=lambda item: sum(item.watches))
        return [Creation(best.genre) for _ in views]


class Forgetful:
    carries, turn = (), 0

    def __init__(self, *platform):
        pass

    def create(self, views):
        self.turn += 1
        return [Creation(view.genres[self.turn % 4]) for view in views]

    def respond(self, viewers, slates, catalog, luck):
        self.turn += 1
        return np.full_like(slates, self.turn % 2)


class Unseeded(Forgetful):
    carries = None

    def create(self, views):
        return [Creation(str(np.random.default_rng().choice(view.genres))) for view in views]

    def respond(self, viewers, slates, catalog, luck):
        return np.random.default_rng().integers(2, size=slates.shape)


@pytest.mark.parametrize(
    ("suite", "component", "test"),
    [
        (CreatorSuite, Copycat, "not_swayed"),
        (CreatorSuite, Copycat, "no_feedback"),
        (CreatorSuite, Forgetful, "restored"),
        (CreatorSuite, Unseeded, "same_luck"),
        (ViewerSuite, Forgetful, "restored"),
        (ViewerSuite, Unseeded, "same_luck"),
    ],
)
def test_a_faulty_class_fails(suite, component, test):
    assert test in failed(suite, component)
