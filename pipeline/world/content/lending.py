"""Chooses the real item that a simulated one borrows from.

It is one of the creator's own in that genre, or else a similar creator's. A newcomer borrows from
the real creator whose traits it has. The draw is keyed by seed, creator and step, so it is the same
in every scenario.
"""

import numpy as np

from pipeline.simulation.arrays import Ints, Vectors

_COMPARED = 32


class Lender:
    def __init__(self, creators: Ints, genres: Ints, vectors: Vectors) -> None:
        self._genres, self._vectors = genres, vectors
        self._by_creator, self._by_genre = _Groups(creators), _Groups(genres)

    def source(self, creator: int, genre: int, rng: np.random.Generator) -> int:
        """Return one of a real creator's items in the genre, or else a similar creator's.

        That is the nearest to the creator's own work, of a few drawn from the genre.
        """
        own = self._by_creator[creator]
        if len(alike := own[self._genres[own] == genre]):
            return _one_of(alike, rng)
        if not len(others := self._by_genre[genre]):
            return self.own(creator, rng)
        drawn = rng.choice(others, _COMPARED)
        nearness = self._vectors[drawn] @ self._vectors[own].sum(axis=0, dtype=float)
        return int(drawn[(nearness / max(len(own), 1)).round(4).argmax()])  # rounding breaks no tie

    def own(self, creator: int, rng: np.random.Generator) -> int:
        """Return any of a real creator's items, or of the platform's if it has none."""
        own = self._by_creator[creator]
        return _one_of(own if len(own) else np.arange(len(self._genres)), rng)


def _one_of(items: Ints, rng: np.random.Generator) -> int:
    return int(items[rng.integers(len(items))])


class _Groups:
    def __init__(self, labels: Ints) -> None:
        self._order = np.argsort(labels, kind="stable")
        self._labels = labels[self._order]

    def __getitem__(self, label: int) -> Ints:
        start, end = self._labels.searchsorted([label, label + 1])
        return self._order[start:end]
