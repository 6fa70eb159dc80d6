"""Random streams."""

from dataclasses import dataclass
from zlib import crc32

import numba
import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from pipeline.simulation.arrays import Floats


@dataclass(frozen=True)
class Streams:
    """Random numbers keyed by seed, purpose and step, and never by scenario.

    Two scenarios with one seed therefore share them, and can be compared in pairs.
    """

    seed: int
    step: int = 0

    def stream(self, purpose: str, index: int = 0) -> np.random.Generator:
        return np.random.default_rng([self.seed, crc32(purpose.encode()), self.step, index])

    def uniforms(self, purpose: str, *keys: ArrayLike) -> Floats:
        """Return a draw from (0, 1) for each combination of the keys, which broadcast.

        A draw depends on its own keys alone, whatever else is drawn beside it.
        """
        state = np.uint64(crc32(purpose.encode()))
        for key in (self.seed, self.step, *keys):
            state = _mixed(state, np.asarray(key).astype(np.uint64))
        draws: Floats = np.atleast_1d(((state >> np.uint64(12)) + 0.5) * 2.0**-52)
        return draws

    def normals(self, purpose: str, *keys: ArrayLike) -> Floats:
        """Return standard normal draws, keyed as in `uniforms`."""
        draws: Floats = ndtri(self.uniforms(purpose, *keys))
        return draws


@numba.vectorize(cache=True)  # type: ignore[untyped-decorator]
def _mixed(state: np.uint64, key: np.uint64) -> np.uint64:
    """Apply SplitMix64, in which each bit of the result depends on every bit of the sum."""
    state = state + key + np.uint64(0x9E3779B97F4A7C15)
    state = (state ^ state >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ state >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return state ^ state >> np.uint64(31)
