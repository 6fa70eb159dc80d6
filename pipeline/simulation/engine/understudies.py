"""Rankers that learn through the burn-in without serving, so that they take over warm."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import Any

import numpy as np

from pipeline.simulation.arrays import Ints, Scores
from pipeline.simulation.engine.state import declares_state, restore, state_of
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.rankers.protocol import Feedback, Observer, Ranker

Choice = tuple[str, Mapping[str, Any]]  # a ranker's name and options


class Understudies:
    """Stands in the ranker's place. The first of `rankers` serves, and all of them learn."""

    def __init__(self, choices: Sequence[Choice], rankers: Sequence[Ranker]) -> None:
        self._choices, self._rankers = list(choices), rankers
        self.carries = ("states",) if all(map(declares_state, rankers)) else None

    @property
    def states(self) -> list[dict[str, Any]]:
        return list(map(state_of, self._rankers))

    @states.setter
    def states(self, saved: list[dict[str, Any]]) -> None:
        for ranker, state in zip(self._rankers, saved, strict=True):
            restore(ranker, state)

    def chosen(self, choice: Choice) -> Ranker:
        return self._rankers[self._choices.index(choice)]

    def fit(self, feedback: Feedback, catalog: Catalog, rng: np.random.Generator) -> None:
        for ranker in self._rankers:
            ranker.fit(feedback, catalog, deepcopy(rng))

    def observe(self, feedback: Feedback, catalog: Catalog) -> None:
        for ranker in self._rankers:
            if isinstance(ranker, Observer):
                ranker.observe(feedback, catalog)

    def score(
        self, viewers: Ints, items: Ints, catalog: Catalog, rng: np.random.Generator
    ) -> Scores:
        return self._rankers[0].score(viewers, items, catalog, rng)
