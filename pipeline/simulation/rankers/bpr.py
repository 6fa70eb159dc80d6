"""Bayesian personalised ranking (Rendle et al., 2009).

A negative is never an item that the viewer clicked.
"""

import numba
import numpy as np
from pydantic import Field

from pipeline.settings import options
from pipeline.simulation.arrays import Ints, Vectors
from pipeline.simulation.negatives import NegativeSampler, PairSet
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.rankers.factors import Factors
from pipeline.simulation.rankers.protocol import Feedback, History


class PersonalisedRanking(Factors):
    """Learns to put a real interaction above an untouched item, and a watch above a skip."""

    class Options(options.Options):
        dimensions: int = Field(default=64, ge=1, description="The length of each vector.")
        learning_rate: float = Field(
            default=0.05, gt=0, le=1, description="The size of a gradient step."
        )
        regularisation: float = Field(
            default=0.01,
            ge=0,
            description="A vector shrinks by this times the learning rate at each use.",
        )
        first_epochs: int = Field(default=20, ge=1, description="Passes over the data at step 1.")
        epochs: int = Field(default=2, ge=1, description="Passes at each later fit.")

    def __init__(self, options: Options, history: History, rng: np.random.Generator) -> None:
        super().__init__(options.dimensions, history, rng)
        self._options = options

    def fit(self, feedback: Feedback, catalog: Catalog, rng: np.random.Generator) -> None:
        options = self._options
        parts = self._parts_of(np.arange(len(catalog)), catalog)
        triples = Triples(self._history, feedback)
        for _ in range(options.epochs if self._fitted else options.first_epochs):
            _descend(
                self._viewers,
                self._parts,
                parts,
                triples.draw(rng),
                options.learning_rate,
                options.regularisation,
            )
        self._fitted = True


class Triples:
    """A viewer, an item that it clicked, and one that it did not, really or in the feedback."""

    def __init__(self, history: History, feedback: Feedback) -> None:
        self._history = history
        self._negatives = NegativeSampler(history.viewers, history.items)
        viewers, items, watched = feedback.viewers, feedback.items, feedback.watched
        self._watched = PairSet(viewers[watched], items[watched])
        skipped = ~self._watched.holds(viewers, items)
        skipped &= ~self._negatives.touched.holds(viewers, items)
        self._skips = items[skipped][np.argsort(viewers[skipped], kind="stable")]
        counts = np.bincount(viewers[skipped], minlength=history.viewer_count)
        paired = watched & (counts[viewers] > 0)
        self._viewers = np.concatenate([history.viewers, viewers[paired]])
        self._clicked = np.concatenate([history.items, items[paired]])
        self._first_skip = (counts.cumsum() - counts)[viewers[paired]]
        self._skip_count = counts[viewers[paired]]

    def draw(self, rng: np.random.Generator) -> Ints:
        """A row for each click that has a negative, shuffled."""
        real = self._history.viewers
        untouched, usable = self._negatives.draw(real, rng)
        usable &= ~self._watched.holds(real, untouched)
        skips = self._skips[self._first_skip + rng.integers(self._skip_count)]
        order = np.flatnonzero(np.concatenate([usable, np.ones(len(skips), bool)]))
        rng.shuffle(order)
        unclicked = np.concatenate([untouched, skips])
        return np.column_stack([self._viewers, self._clicked, unclicked]).take(order, axis=0)


@numba.njit(cache=True, fastmath=True)  # type: ignore[untyped-decorator]
def _descend(
    viewers: Vectors, table: Vectors, parts: Ints, triples: Ints, rate: float, regularisation: float
) -> None:
    """One pass of stochastic gradient descent, in order, so that it repeats exactly."""
    width = viewers.shape[1]
    keep = np.float32(1 - rate * regularisation)
    gap = np.empty(width, np.float32)
    for row in range(len(triples)):
        viewer, good, bad = triples[row, 0], triples[row, 1], triples[row, 2]
        creator, genre, own = parts[good, 0], parts[good, 1], parts[good, 2]
        bad_creator, bad_genre, bad_own = parts[bad, 0], parts[bad, 1], parts[bad, 2]
        margin = np.float32(0)
        for d in range(width):
            gap[d] = table[creator, d] + table[genre, d] + table[own, d]
            gap[d] -= table[bad_creator, d] + table[bad_genre, d] + table[bad_own, d]
            margin += viewers[viewer, d] * gap[d]
        step = np.float32(rate) / (np.float32(1) + np.exp(min(margin, np.float32(30))))
        for part in range(3):
            up, down = parts[good, part], parts[bad, part]
            if up != down:  # a creator or genre that both have cancels out of the loss
                for d in range(width):
                    table[up, d] = keep * table[up, d] + step * viewers[viewer, d]
                for d in range(width):
                    table[down, d] = keep * table[down, d] - step * viewers[viewer, d]
        for d in range(width - 1):
            viewers[viewer, d] = keep * viewers[viewer, d] + step * gap[d]
