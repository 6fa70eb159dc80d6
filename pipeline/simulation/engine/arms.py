"""An A/B test: a candidate serves some of the viewers, and both arms share the creators."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

import numpy as np

from pipeline.simulation.arrays import NO_ITEM, Flags, Ints, Scores
from pipeline.simulation.engine.state import declares_state, restore, state_of
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.platform.cohort import World
from pipeline.simulation.rankers.protocol import Feedback, Observer, Ranker
from pipeline.simulation.rerankers.protocol import Candidates, Reranker
from pipeline.simulation.streams import Streams

Served = tuple[Candidates, Ints]  # with the slates


def treated_viewers(world: World, seed: int, share: float) -> Flags:
    """By user. Neither arm is empty, unless there is only one viewer."""
    count = min(max(round(share * len(world.viewers)), 1), len(world.viewers) - 1)
    is_treated = np.zeros(len(world.sample.user_ids), bool)
    is_treated[Streams(seed).stream("rollout").permutation(world.viewers)[:count]] = True
    return is_treated


class Arms:
    """Stands in the ranker's place. As on a real platform, both rankers learn from all feedback.

    `treatment` may be `control` itself, where only the re-ranker is on test.
    """

    def __init__(
        self,
        control: Ranker,
        treatment: Ranker,
        reranker: Reranker,
        is_treated: Flags,
        is_due: Callable[[int], bool],
    ) -> None:
        """`is_due` says whether the baseline fits the control at a step."""
        self._control, self._treatment, self._reranker = control, treatment, reranker
        self._is_treated, self._is_due = is_treated, is_due
        self._rankers = [control] if treatment is control else [control, treatment]
        self._parts = [*self._rankers, reranker]
        self.carries = ("states",) if all(map(declares_state, self._parts)) else None

    @property
    def states(self) -> list[dict[str, Any]]:
        return list(map(state_of, self._parts))

    @states.setter
    def states(self, saved: list[dict[str, Any]]) -> None:
        for part, state in zip(self._parts, saved, strict=True):
            restore(part, state)

    def fit(self, feedback: Feedback, catalog: Catalog, rng: np.random.Generator) -> None:
        """The test may begin between two fits, and the control keeps to the baseline's."""
        for ranker in self._rankers[0 if self._is_due(catalog.step + 1) else 1 :]:
            ranker.fit(feedback, catalog, deepcopy(rng))

    def observe(self, feedback: Feedback, catalog: Catalog) -> None:
        for ranker in self._rankers:
            if isinstance(ranker, Observer):
                ranker.observe(feedback, catalog)

    def score(
        self, viewers: Ints, items: Ints, catalog: Catalog, rng: np.random.Generator
    ) -> Scores:
        raise NotImplementedError("each arm is served by itself")

    def serve(
        self,
        viewers: Ints,
        reranker: Reranker | None,
        serve_arm: Callable[[Ints, Ranker, Reranker | None], Served],
    ) -> Served:
        """`reranker` is the control's, or None where no arm re-ranks."""
        rows = self._is_treated[viewers]
        own = None if reranker is None else self._reranker
        arms = [
            (~rows, *serve_arm(viewers[~rows], self._control, reranker)),
            (rows, *serve_arm(viewers[rows], self._treatment, own)),
        ]
        shape = (len(viewers), max(best.items.shape[1] for _, best, _ in arms))
        items, scores = np.full(shape, NO_ITEM), np.zeros(shape)
        slates = np.full((len(viewers), arms[0][2].shape[1]), NO_ITEM)
        for members, best, served in arms:
            depth = best.items.shape[1]
            items[members, :depth], scores[members, :depth] = best.items, best.scores
            slates[members] = served
        return Candidates(viewers, items, scores), slates
