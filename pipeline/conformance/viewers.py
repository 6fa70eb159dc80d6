"""What every viewer model must do."""

from typing import Any

import numpy as np

from pipeline.conformance.suite import Suite
from pipeline.conformance.worlds import USERS, small_sample
from pipeline.simulation.arrays import NO_ITEM, Ints
from pipeline.simulation.engine.state import declares_state, restore, state_of
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.streams import Streams
from pipeline.simulation.viewers.protocol import Action

_REAL = Catalog.of_real_items(small_sample())
_CATALOG = _REAL.extended(np.arange(5), np.arange(5) % 4, np.ones(5), ["New"] * 5)


class ViewerSuite(Suite):
    role = "viewer"

    def model(self) -> Any:
        return self.build_guarded()

    def test_each_item_gets_an_action(self) -> None:
        _respond(self.model(), _slates(1))

    def test_it_responds_to_items_that_are_new(self) -> None:
        _respond(self.model(), np.tile(len(_REAL) + np.arange(5), (USERS, 1)))

    def test_it_responds_to_short_and_empty_slates(self) -> None:
        slates = _slates(1)
        slates[::2, 2:], slates[::3] = NO_ITEM, NO_ITEM
        _respond(self.model(), slates)

    def test_the_same_luck_gives_the_same_actions(self) -> None:
        first, second = (_over_steps(self.model(), range(1, 4)) for _ in range(2))
        assert first == second, "two equal runs differ; draw only from luck.stream(...)"

    def test_a_restored_model_goes_on_alike(self) -> None:
        original, restored = self.model(), self.model()
        if declares_state(original):
            _over_steps(original, range(1, 4))
            restore(restored, state_of(original))
            assert _over_steps(restored, range(4, 7)) == _over_steps(original, range(4, 7)), (
                "`carries` must name every attribute that changes from step to step"
            )


def _slates(step: int) -> Ints:
    return np.random.default_rng(step).random((USERS, len(_CATALOG))).argsort()[:, :5].copy()


def _over_steps(model: Any, steps: range) -> list[list[int]]:
    return [_respond(model, _slates(step), step) for step in steps]


def _respond(model: Any, slates: Ints, step: int = 1) -> list[int]:
    actions = model.respond(np.arange(USERS), slates, _CATALOG, Streams(0, step)).actions
    assert actions.shape == slates.shape, "respond must return an action for each slot"
    taken: list[int] = actions[slates != NO_ITEM].tolist()
    assert set(taken) <= set(Action), "an action must be Action.WATCH, SKIP or LEAVE"
    return taken
