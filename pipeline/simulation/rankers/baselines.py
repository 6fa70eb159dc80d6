"""Rankers that treat every viewer alike."""

import numpy as np

from pipeline.simulation.arrays import Floats, Ints, Scores
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.rankers import noise
from pipeline.simulation.rankers.protocol import Feedback, History


class RandomRanker:
    carries = ()

    def fit(self, feedback: Feedback, catalog: Catalog, rng: np.random.Generator) -> None:
        """There is nothing to learn."""

    def score(
        self, viewers: Ints, items: Ints, catalog: Catalog, rng: np.random.Generator
    ) -> Scores:
        return rng.random((len(viewers), len(items)))


class PairedRandomRanker(RandomRanker):
    """Its draws go by viewer and item, so that they are the same in every scenario of a seed."""

    def __init__(self, seed: int) -> None:
        self._seed = seed

    def score(
        self, viewers: Ints, items: Ints, catalog: Catalog, rng: np.random.Generator
    ) -> Scores:
        return noise.uniforms(self._seed, viewers, items, catalog)


class PopularityRanker:
    """An item's watches. One newer than the last fit gets its creator's mean per item."""

    carries = ("_watches", "_creator_means")

    def __init__(self, history: History) -> None:
        self._history = history
        self._watches: Floats = np.zeros(0)
        self._creator_means: Floats = np.zeros(history.creator_count)

    def fit(self, feedback: Feedback, catalog: Catalog, rng: np.random.Generator) -> None:
        history = self._history
        watched = np.concatenate([history.items, feedback.items[feedback.watched]])
        self._watches = np.bincount(watched, minlength=len(catalog)).astype(float)
        # Items that have left the window would count as unwatched, so they are left out.
        known = np.union1d(np.arange(history.item_count), feedback.items)
        creators = catalog.creators[known]
        totals = np.bincount(creators, self._watches[known], history.creator_count)
        counts = np.bincount(creators, minlength=history.creator_count)
        self._creator_means = totals / np.maximum(counts, 1)

    def score(
        self, viewers: Ints, items: Ints, catalog: Catalog, rng: np.random.Generator
    ) -> Scores:
        scores = self._creator_means[catalog.creators[items]]
        fitted = items < len(self._watches)
        scores[fitted] = self._watches[items[fitted]]
        return np.tile(scores, (len(viewers), 1))
