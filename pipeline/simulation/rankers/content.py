"""The viewers' side of a dot product with items' vectors.

Each viewer has two vectors: the mean of its real items, and an online logistic regression on its
impressions. It weighs them by how well they predict the next step. That tells one creator's new
items apart, and comes close to `mf` where content does not matter.
"""

import numpy as np
from scipy import sparse

from pipeline.simulation.arrays import Floats, Ints, Vectors
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.rankers.protocol import History
from pipeline.world.content.space import DIMENSIONS

_PRIOR_INTERACTIONS = 5  # of no content, which shrink a short history's mean


class ContentTastes:
    """Two vectors for each viewer: one from its real interactions, and one from its impressions.

    The first is the mean of what it touched, less the mean viewer's. The second is an online
    logistic regression on what the rest of the ranker leaves unexplained.
    """

    carries = ("_recent", "_precisions")

    def __init__(self, history: History) -> None:
        self._history = history
        self._past: Vectors | None = None  # the history's vectors come only with the catalog
        self._recent = np.zeros((history.viewer_count, DIMENSIONS), np.float32)
        self._precisions = np.ones(history.viewer_count)  # alike in every direction

    def of(self, viewers: Ints, catalog: Catalog) -> Vectors:
        """Return both kinds, each with a row for each viewer."""
        if self._past is None:
            history, count = self._history, self._history.viewer_count
            sizes = np.bincount(history.viewers, minlength=count)[:, None]
            touched = (
                _sums(history.viewers, history.items, 1, (count, len(catalog))) @ catalog.vectors
            )
            usual = touched.sum(axis=0) / max(len(history.items), 1)
            self._past = ((touched - sizes * usual) / (sizes + _PRIOR_INTERACTIONS)).astype(
                np.float32
            )
        return np.stack([self._past[viewers], self._recent[viewers]])

    def learn(self, viewers: Ints, vectors: Vectors, residuals: Floats, curvatures: Floats) -> None:
        """Take a Newton step along each viewer's gradient, from watched - p and p (1 - p)."""
        distinct, rows = np.unique(viewers, return_inverse=True)
        shape = len(distinct), len(rows)
        gradients = _sums(rows, np.arange(len(rows)), residuals, shape) @ vectors
        along = np.bincount(rows, curvatures * np.vecdot(gradients[rows], vectors) ** 2)
        along = along / np.maximum(np.vecdot(gradients, gradients), 1e-12)
        self._recent[distinct] += gradients / (self._precisions[distinct] + along)[:, None]
        told = np.bincount(rows, curvatures * np.vecdot(vectors, vectors))
        self._precisions[distinct] += told / DIMENSIONS


def _sums(
    rows: Ints, columns: Ints, weights: Floats | int, shape: tuple[int, int]
) -> sparse.csr_array:
    values = np.broadcast_to(weights, len(rows)).astype(np.float32)
    return sparse.csr_array((values, (rows, columns)), shape=shape)
