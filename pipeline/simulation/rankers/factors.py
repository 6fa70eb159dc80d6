"""The dot-product model that mf and bpr train, each by its own loss."""

from abc import ABC, abstractmethod

import numpy as np

from pipeline.simulation.arrays import Ints, Scores, Vectors
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.rankers.protocol import Feedback, History

_VIEWERS_IN_MEAN = 500


def parts_of(items: Ints, catalog: Catalog, history: History) -> Ints:
    """Each item's three rows in a table that holds creators, then genres, then items."""
    genres = history.creator_count + catalog.genres[items]
    own = history.creator_count + history.genre_count + items
    return np.column_stack([catalog.creators[items], genres, own])


class Factors(ABC):
    """An item's vector is the sum of its creator's, its genre's and its own.

    Its own starts at zero, so a new item is ranked by its creator and genre from its first step.
    The last column of a viewer's vector stays 1, which makes that column an item's bias.
    """

    carries = ("_viewers", "_parts", "_fitted")

    def __init__(self, dimensions: int, history: History, rng: np.random.Generator) -> None:
        self._history = history
        self._fitted = False
        self._first_item = history.creator_count + history.genre_count
        width = dimensions + 1
        self._viewers = rng.normal(0, 0.1, (history.viewer_count, width)).astype(np.float32)
        self._viewers[:, -1] = 1
        self._parts = rng.normal(0, 0.1, (self._first_item, width)).astype(np.float32)

    def score(
        self, viewers: Ints, items: Ints, catalog: Catalog, rng: np.random.Generator
    ) -> Scores:
        scores: Scores = self._viewers[viewers] @ self.item_vectors(items, catalog).T
        return scores

    def item_vectors(self, items: Ints, catalog: Catalog) -> Vectors:
        creators, genres, own = self._parts_of(items, catalog).T
        vectors: Vectors = self._parts[creators] + self._parts[genres] + self._parts[own]
        return vectors

    def against_mean(self, viewers: Ints) -> Vectors:
        """Return the viewers' vectors, less the mean viewer's."""
        some = self._viewers[:: 1 + len(self._viewers) // _VIEWERS_IN_MEAN]
        vectors: Vectors = self._viewers[viewers] - some.mean(axis=0)
        return vectors

    @abstractmethod
    def fit(self, feedback: Feedback, catalog: Catalog, rng: np.random.Generator) -> None: ...

    def _parts_of(self, items: Ints, catalog: Catalog) -> Ints:
        """The table grows to hold new items, with room to spare so that it is seldom copied."""
        if (missing := self._first_item + len(catalog) - len(self._parts)) > 0:
            self._parts = np.pad(self._parts, ((0, missing + len(catalog) // 8), (0, 0)))
        return parts_of(items, catalog, self._history)
