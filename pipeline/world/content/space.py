"""The space that items' vectors lie in: 32 dimensions, centred, and of unit length."""

from typing import Any

import numpy as np

from pipeline.simulation.arrays import Floats, Ints, Vectors

DIMENSIONS = 32
_MOST_FITTED = 50_000
_ROUNDING = 1e-5


def fitted_rows(count: int) -> Ints:
    """Return evenly spaced rows, as many as a fit needs."""
    return np.linspace(0, count - 1, min(count, _MOST_FITTED)).round().astype(np.int64)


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


def reduced(vectors: Any) -> Vectors:
    """Bring vectors of any width into the space by PCA, which keeps cosines as well as it can."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    units = vectors / np.where(lengths > 0, lengths, 1)
    fitted = units[fitted_rows(len(units))].astype(float)
    centre = fitted.mean(axis=0)
    axes = principal_axes(fitted - centre)
    return unit(units @ axes.astype(units.dtype) - centre @ axes)
