"""Random streams."""

from dataclasses import dataclass
from zlib import crc32

import numpy as np
from numpy.typing import ArrayLike, NDArray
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
        state = np.array([crc32(purpose.encode())], np.uint64)
        for key in (self.seed, self.step, *keys):
            state = _mixed(state + np.asarray(key).astype(np.uint64))
        draws: Floats = ((state >> np.uint64(12)) + 0.5) * 2.0**-52
        return draws

    def normals(self, purpose: str, *keys: ArrayLike) -> Floats:
        """Return standard normal draws, keyed as in `uniforms`."""
        draws: Floats = ndtri(self.uniforms(purpose, *keys))
        return draws


def _mixed(state: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Apply SplitMix64, in which each bit of the result depends on every bit of the state."""
    state = state + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        state ^= state >> np.uint64(shift)
        state *= np.uint64(factor)
    return state ^ (state >> np.uint64(31))
