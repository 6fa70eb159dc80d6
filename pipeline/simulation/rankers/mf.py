"""Matrix factorisation with logistic loss."""

import numba
import numpy as np
from pydantic import Field

from pipeline.settings import options
from pipeline.simulation.arrays import Flags, Ints
from pipeline.simulation.negatives import NegativeSampler
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.rankers.factors import Factors, Vectors
from pipeline.simulation.rankers.protocol import Feedback, History


class MatrixFactorisation(Factors):
    class Options(options.Options):
        dimensions: int = Field(default=64, ge=1, description="The length of each vector.")
        learning_rate: float = Field(
            default=0.02, gt=0, le=1, description="The size of a gradient step."
        )
        regularisation: float = Field(
            default=0.02,
            ge=0,
            description="A vector shrinks by this times the learning rate at each use.",
        )
        negatives: int = Field(
            default=4, ge=1, description="Negatives for each real interaction in a pass."
        )
        first_epochs: int = Field(default=10, ge=1, description="Passes over the data at step 1.")
        epochs: int = Field(default=1, ge=1, description="Passes at each later fit.")
        cold_start: bool = Field(
            default=False,
            description="Also learn each item's pull and the effect of age, after every step.",
        )
        exploration: float = Field(
            default=0.25,
            ge=0,
            le=10,
            description="With `cold_start`, how much of its doubt about an item is drawn into a "
            "score. 0 always ranks by its best guess.",
        )

    def __init__(self, options: Options, history: History, rng: np.random.Generator) -> None:
        super().__init__(options.dimensions, history, rng)
        self._options = options
        self._negatives = NegativeSampler(history.viewers, history.items)

    def fit(self, feedback: Feedback, catalog: Catalog, rng: np.random.Generator) -> None:
        history, options = self._history, self._options
        parts = self._parts_of(np.arange(len(catalog)), catalog)
        real = _pack(history.viewers, history.items, True)
        simulated = _pack(feedback.viewers, feedback.items, feedback.watched)
        others = np.repeat(history.viewers, options.negatives)
        for _ in range(options.epochs if self._fitted else options.first_epochs):
            negatives, usable = self._negatives.draw(others, rng)
            examples = np.concatenate([real, _pack(others, negatives, False)[usable], simulated])
            rng.shuffle(examples)
            _descend(
                self._viewers,
                self._parts,
                parts,
                examples,
                options.learning_rate,
                options.regularisation,
            )
        self._fitted = True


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
