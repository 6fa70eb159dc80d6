"""The space that items' vectors lie in: 32 dimensions, centred, and of unit length."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from pipeline.simulation.arrays import Floats, Ints, Vectors

DIMENSIONS = 32
_ROUNDING = 1e-5


def fitted_rows(count: int, most: int) -> Ints:
    """Return evenly spaced rows, for a fit that needs no more than `most`."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)


def unit(rows: Any) -> Vectors:
    """Scale each row to unit length. One that is zero but for rounding becomes zero."""
    lengths = np.linalg.norm(rows, axis=-1, keepdims=True)
    return np.asarray(rows * (lengths > _ROUNDING) / np.maximum(lengths, _ROUNDING), np.float32)


def principal_axes(rows: Any) -> Floats:
    """Return a matrix's first right singular vectors as columns, and zeros beyond its rank.

    This is the randomised SVD of Halko et al. scikit-learn's would take longer to import in each
    worker than this takes to run.
    """
    axes = np.zeros((rows.shape[1], DIMENSIONS))
    if not min(rows.shape):
        return axes
    basis = np.random.default_rng(0).standard_normal((rows.shape[1], DIMENSIONS + 16))
    for _ in range(5):
        basis = np.linalg.qr(rows.T @ (rows @ basis))[0]
    projected = rows @ basis
    variances, rotation = np.linalg.eigh(projected.T @ projected)
    rank = min(int((variances > _ROUNDING**2 * max(variances[-1], 1)).sum()), DIMENSIONS)
    axes[:, :rank] = basis @ rotation[:, ::-1][:, :rank]
    # An axis has no sign of its own, and the solver's may differ between processors.
    signed: Floats = axes * np.where(np.cos(np.arange(len(axes))) @ axes < 0, -1, 1)
    return signed


@dataclass(frozen=True)
class Reduction:
    """Brings vectors of any width into the space by PCA, which keeps cosines as well as it can."""

    centre: Floats
    axes: Floats

    @classmethod
    def fit(cls, vectors: Any) -> Self:
        directions = _directions(vectors)
        centre = directions.mean(axis=0)
        return cls(centre, principal_axes(directions - centre))

    def apply(self, vectors: Any) -> Vectors:
        return unit((_directions(vectors) - self.centre) @ self.axes)


def reduced(vectors: Any) -> Vectors:
    return Reduction.fit(vectors).apply(vectors)


def _directions(vectors: Any) -> Floats:
    """Scale by the largest entry first, since a length may overflow or vanish."""
    largest = np.abs(vectors).max(axis=1, keepdims=True)
    return unit(vectors / np.where(largest > 0, largest, 1)).astype(float)
