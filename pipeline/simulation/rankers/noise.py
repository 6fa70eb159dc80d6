"""Draws for a matrix of viewers by items, each of which depends on its viewer and item alone.

Two scenarios on one seed thus draw alike for a pair, however far their catalogs have drifted apart.
`Streams.uniforms` would do the same, at ten times the cost.
"""

import numba
import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from pipeline.simulation.arrays import Floats, Ints, Vectors
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.streams import Streams

Hashes = NDArray[np.uint64]

_BITS = 12
_QUANTILES = ndtri((np.arange(2**_BITS) + 0.5) / 2**_BITS).astype(np.float32)


def uniforms(seed: int, viewers: Ints, items: Ints, catalog: Catalog) -> Floats:
    draws: Floats = _uniforms(*_hashes(seed, viewers, items, catalog))
    return draws


def add_normals(
    scores: Vectors, deviations: Floats, seed: int, viewers: Ints, items: Ints, catalog: Catalog
) -> None:
    """`deviations` are by item."""
    _add(scores, deviations.astype(np.float32), _QUANTILES, *_hashes(seed, viewers, items, catalog))


def _hashes(seed: int, viewers: Ints, items: Ints, catalog: Catalog) -> list[Hashes]:
    streams = Streams(seed, catalog.step)
    draws = (
        streams.uniforms("viewer noise", viewers),
        streams.uniforms("item noise", catalog.keys[items]),
    )
    return [(each * 2.0**64).astype(np.uint64) for each in draws]


@numba.njit(cache=True, inline="always")  # type: ignore[untyped-decorator]
def _mixed(viewer: np.uint64, item: np.uint64) -> np.uint64:
    state = viewer + item
    return (state ^ state >> np.uint64(32)) * np.uint64(0xBF58476D1CE4E5B9)


@numba.njit(cache=True)  # type: ignore[untyped-decorator]
def _uniforms(viewers: Hashes, items: Hashes) -> Floats:
    draws = np.empty((len(viewers), len(items)))
    for row in range(len(viewers)):
        for column in range(len(items)):
            bits = _mixed(viewers[row], items[column]) >> np.uint64(11)
            draws[row, column] = np.int64(bits) * 2.0**-53
    return draws


@numba.njit(cache=True)  # type: ignore[untyped-decorator]
def _add(
    scores: Vectors, deviations: Vectors, quantiles: Vectors, viewers: Hashes, items: Hashes
) -> None:
    for row in range(len(viewers)):
        for column in range(len(items)):
            place = _mixed(viewers[row], items[column]) >> np.uint64(64 - _BITS)
            scores[row, column] += deviations[column] * quantiles[place]
