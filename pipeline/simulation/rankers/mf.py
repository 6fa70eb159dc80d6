"""Matrix factorisation with logistic loss."""

import numba
import numpy as np

from pipeline.simulation.arrays import Flags, Ints, Vectors
from pipeline.simulation.negatives import NegativeSampler
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.rankers.factors import Factors
from pipeline.simulation.rankers.options import FactorOptions
from pipeline.simulation.rankers.protocol import Feedback, History
from pipeline.simulation.streams import Streams


class MatrixFactorisation(Factors):
    def __init__(
        self,
        options: FactorOptions,
        history: History,
        rng: np.random.Generator,
        paired_seed: int | None = None,
    ) -> None:
        """With `paired_seed`, the examples that two scenarios share come in the same order."""
        super().__init__(options.dimensions, history, rng)
        self._options, self._paired_seed = options, paired_seed
        self._negatives = NegativeSampler(history.viewers, history.items)

    def fit(self, feedback: Feedback, catalog: Catalog, rng: np.random.Generator) -> None:
        history, options = self._history, self._options
        parts = self._parts_of(np.arange(len(catalog)), catalog)
        real = _pack(history.viewers, history.items, True)
        simulated = _pack(feedback.viewers, feedback.items, feedback.watched)
        others = np.repeat(history.viewers, options.negatives)
        for epoch in range(options.epochs if self._fitted else options.first_epochs):
            negatives, usable = self._negatives.draw(others, rng)
            examples = np.concatenate([real, _pack(others, negatives, False)[usable], simulated])
            if self._paired_seed is None:
                rng.shuffle(examples)
            else:
                examples = _in_keyed_order(examples, self._paired_seed, epoch, catalog)
            _descend(
                self._viewers,
                self._parts,
                parts,
                examples,
                options.learning_rate,
                options.regularisation,
            )
        self._fitted = True


def _in_keyed_order(examples: Ints, seed: int, epoch: int, catalog: Catalog) -> Ints:
    viewers, items = examples >> 32, (examples & 0xFFFFFFFF) >> 1
    draws = Streams(seed, catalog.step).uniforms("examples", epoch, viewers, catalog.keys[items])
    # Sorting draws that end in their own places is several times faster than argsort.
    order = np.sort((draws * 2**31).astype(np.int64) << 32 | np.arange(len(examples))) & 0xFFFFFFFF
    return examples.take(order)


def _pack(viewers: Ints, items: Ints, labels: Flags | bool) -> Ints:
    """One number an example, so that millions shuffle in place and are read in order."""
    return viewers << 32 | items << 1 | labels


@numba.njit(cache=True, fastmath=True)  # type: ignore[untyped-decorator]
def _descend(
    viewer_vectors: Vectors,
    part_vectors: Vectors,
    parts: Ints,
    examples: Ints,
    rate: float,
    regularisation: float,
) -> None:
    """One pass of stochastic gradient descent, in order, so that it repeats exactly."""
    width = viewer_vectors.shape[1]
    keep = np.float32(1 - rate * regularisation)
    item = np.empty(width, np.float32)
    for example in examples:
        number, label = (example & 0xFFFFFFFF) >> 1, example & 1
        viewer = viewer_vectors[example >> 32]
        creator = part_vectors[parts[number, 0]]
        genre = part_vectors[parts[number, 1]]
        own = part_vectors[parts[number, 2]]
        logit = np.float32(0)
        for d in range(width):
            item[d] = creator[d] + genre[d] + own[d]
            logit += viewer[d] * item[d]
        step = np.float32(rate * (label - (1 + np.tanh(logit / 2)) / 2))  # the sigmoid
        for part in (creator, genre, own):
            for d in range(width):
                part[d] = keep * part[d] + step * viewer[d]
        for d in range(width - 1):
            viewer[d] = keep * viewer[d] + step * item[d]
