"""Tastes that move: each user's shares of genres and of creators, as watching changes them."""

from typing import Any

import numpy as np
from scipy import sparse

from pipeline.simulation.arrays import Floats, Ints, Scores
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.platform.sample import Sample
from pipeline.simulation.viewers.features import Shares

_NEGLIGIBLE = 1e-4  # a smaller share is dropped, so that the matrix stays sparse


class MovingTastes:
    def __init__(self, sample: Sample) -> None:
        self._genres = len(sample.genres)
        self._shape = (len(sample.user_ids), self._genres + len(sample.creator_ids))
        real = self._counts(
            sample.interaction_users, sample.interaction_items, Catalog.of_real_items(sample)
        )
        self._shares = _scaled(real, 1 / np.maximum(_watches(real), 1))

    def of(self, users: Ints, items: Ints, catalog: Catalog) -> Shares:
        return Shares(
            genre=self._shares[users, catalog.genres[items]],
            creator=self._shares[users, self._genres + catalog.creators[items]],
        )

    def drift(self, users: Ints, items: Ints, catalog: Catalog, rate: float) -> None:
        """Each watch hands `rate` of a viewer's taste to what was watched."""
        counts = self._counts(users, items, catalog)
        self._move(counts, 1 - (1 - rate) ** _watches(counts))

    def follow(
        self, contacts: sparse.csr_array, users: Ints, items: Ints, catalog: Catalog, rate: float
    ) -> None:
        """A step in which its contacts watched hands `rate` of a viewer's taste to all of that."""
        counts = contacts @ self._counts(users, items, catalog)
        self._move(counts, rate * (_watches(counts) > 0))

    def save(self) -> dict[str, Any]:
        return {name: getattr(self._shares, name) for name in ("data", "indices", "indptr")}

    def restore(self, state: dict[str, Any]) -> None:
        self._shares = sparse.csr_array(tuple(state.values()), self._shape)

    def _move(self, counts: sparse.csr_array, rates: Scores) -> None:
        towards = _scaled(counts, rates / np.maximum(_watches(counts), 1))
        self._shares = sparse.csr_array(_scaled(self._shares, 1 - rates) + towards)
        self._shares.data[self._shares.data < _NEGLIGIBLE] = 0
        self._shares.eliminate_zeros()

    def _counts(self, users: Ints, items: Ints, catalog: Catalog) -> sparse.csr_array:
        columns = np.concatenate([catalog.genres[items], self._genres + catalog.creators[items]])
        return sparse.csr_array((np.ones(len(columns)), (np.tile(users, 2), columns)), self._shape)


def _watches(counts: sparse.csr_array) -> Floats:
    """Each is counted once under its genre, and once under its creator."""
    totals: Floats = counts.sum(axis=1) / 2
    return totals


def _scaled(matrix: sparse.csr_array, by_row: Scores) -> sparse.csr_array:
    scaled = matrix.copy()
    scaled.data *= np.repeat(by_row, np.diff(matrix.indptr))
    return scaled.sorted_indices()
