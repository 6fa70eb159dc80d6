"""The dot-product model that mf and bpr train, each by its own loss."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import NDArray

from pipeline.simulation.arrays import Ints, Scores
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.rankers.protocol import Feedback, History

Vectors = NDArray[np.float32]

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
        parts = self._parts_of(items, catalog)
        scores: Scores = self._viewers[viewers] @ self._parts[parts].sum(axis=1).T
        return scores

    def tastes(self, viewers: Ints, items: Ints, catalog: Catalog) -> Vectors:
        """The scores, less what the mean viewer gives each item."""
        parts = self._parts_of(items, catalog)
        tastes: Vectors = self._against_mean(viewers) @ self._parts[parts].sum(axis=1).T
        return tastes

    def paired_tastes(self, viewers: Ints, items: Ints, catalog: Catalog) -> Vectors:
        distinct, rows = np.unique(items, return_inverse=True)
        parts = self._parts_of(distinct, catalog)
        vectors = self._parts[parts].sum(axis=1)[rows]
        tastes: Vectors = np.einsum("ij,ij->i", self._against_mean(viewers), vectors)
        return tastes

    @abstractmethod
    def fit(self, feedback: Feedback, catalog: Catalog, rng: np.random.Generator) -> None: ...

    def _against_mean(self, viewers: Ints) -> Vectors:
        some = self._viewers[:: 1 + len(self._viewers) // _VIEWERS_IN_MEAN]
        vectors: Vectors = self._viewers[viewers] - some.mean(axis=0)
        return vectors

    def _parts_of(self, items: Ints, catalog: Catalog) -> Ints:
        """The table grows to hold new items."""
        if (missing := self._first_item + len(catalog) - len(self._parts)) > 0:
            self._parts = np.pad(self._parts, ((0, missing), (0, 0)))
        return parts_of(items, catalog, self._history)
