"""Turns a ranker of clicks into a ranker of the seconds that an impression is expected to earn.

The seconds are a power of the item's duration, times a factor for its creator and one for the item.
A long item therefore gains only as far as length was seen to add seconds.
"""

from typing import Any

import numpy as np

from pipeline.simulation.arrays import Floats, Ints, Scores
from pipeline.simulation.engine.state import restore, state_of
from pipeline.simulation.platform.catalog import ASSUMED_WATCH_SECONDS, Catalog
from pipeline.simulation.rankers.protocol import Feedback, Observer, Ranker
from pipeline.world.content.durations import ASSUMED_DURATION

_PRIOR = np.array([np.log(ASSUMED_WATCH_SECONDS), 0.5])  # a usual item's log seconds, and the power
_PRIOR_PRECISION = np.array([0.01, 1.0])
_ITEM_PRIOR = 3  # after so many watches, an item's own count for half
_KEPT, _FORGOTTEN = 0.98, 0.05  # of a watch at each step, and what is left of an item's last
_LEAST_RATIO = 1e-3


class WatchTime:
    """The score is log P(watch) + log E[seconds of a watch].

    Seconds go with a power of the duration, by a gamma regression. Each item has a factor on that,
    which is shrunk toward its creator's, and that toward 1.
    """

    carries = ("clicks", "_items", "_totals", "_curve", "_factors", "_last_step")

    def __init__(self, clicks: Ranker, creator_count: int) -> None:
        """`clicks` scores by the log-odds of a watch."""
        self._clicks, self._creator_count = clicks, creator_count
        self._items: Ints = np.zeros(0, np.int64)  # those lately watched, ascending
        self._totals = np.zeros((2, 0))  # for each: its watches, and their seconds
        self._curve = _PRIOR.copy()
        self._factors = np.ones(creator_count)  # of each creator, and then of each of the items
        self._last_step = 0

    @property
    def clicks(self) -> dict[str, Any]:
        return state_of(self._clicks)

    @clicks.setter
    def clicks(self, state: dict[str, Any]) -> None:
        restore(self._clicks, state)

    def fit(self, feedback: Feedback, catalog: Catalog, rng: np.random.Generator) -> None:
        self._clicks.fit(feedback, catalog, rng)
        if (unseen := feedback.steps > self._last_step).any():  # it is taking over
            self._learn(feedback.where(unseen), catalog)

    def observe(self, feedback: Feedback, catalog: Catalog) -> None:
        if isinstance(self._clicks, Observer):
            self._clicks.observe(feedback, catalog)
        self._learn(feedback, catalog)

    def score(
        self, viewers: Ints, items: Ints, catalog: Catalog, rng: np.random.Generator
    ) -> Scores:
        places = self._items.searchsorted(items)
        is_known = np.append(self._items, -1)[places] == items
        rows = np.where(is_known, self._creator_count + places, catalog.creators[items])
        seconds = _features(items, catalog) @ self._curve + np.log(self._factors[rows])
        logits = self._clicks.score(viewers, items, catalog, rng)
        scores: Scores = np.minimum(logits, 0) - np.log(1 + np.exp(-np.abs(logits)))
        scores += seconds.astype(scores.dtype)
        return scores

    def _learn(self, feedback: Feedback, catalog: Catalog) -> None:
        self._last_step = int(feedback.steps.max(initial=self._last_step))
        watches = feedback.where(feedback.watched)
        items, rows = np.unique(np.append(self._items, watches.items), return_inverse=True)
        new = [np.ones(len(watches.items)), watches.watch_seconds]
        columns = np.hstack([_KEPT * self._totals, new])
        totals = np.array([np.bincount(rows, column, len(items)) for column in columns])
        is_kept = totals[0] > _FORGOTTEN
        self._items, self._totals = items[is_kept], totals[:, is_kept]

        features, (counts, seconds) = _features(self._items, catalog), self._totals
        weights = counts / (counts + _ITEM_PRIOR)
        hessian = features.T @ (features * weights[:, None]) + np.diag(_PRIOR_PRECISION)
        for _ in range(5):  # Fisher scoring
            errors = seconds / counts / np.exp(features @ self._curve) - 1
            gradient = features.T @ (weights * errors) - _PRIOR_PRECISION * (self._curve - _PRIOR)
            self._curve = self._curve + np.linalg.solve(hessian, gradient).clip(-1, 1)
        ratios = seconds / counts / np.exp(features @ self._curve)
        creators, count = catalog.creators[self._items], self._creator_count
        told = np.bincount(creators, weights * ratios, count), np.bincount(creators, weights, count)
        by_creator = (1 + told[0]) / (1 + told[1])
        by_item = weights * ratios + (1 - weights) * by_creator[creators]
        self._factors = np.maximum(np.append(by_creator, by_item), _LEAST_RATIO)


def _features(items: Ints, catalog: Catalog) -> Floats:
    lengths = np.log(catalog.durations[items] / ASSUMED_DURATION)
    return np.column_stack([np.ones(len(items)), lengths])
