"""Random streams."""

from dataclasses import dataclass
from zlib import crc32

import numpy as np


@dataclass(frozen=True)
class Streams:
    """Streams keyed by seed, purpose and step, never by scenario.

    Two scenarios with one seed therefore share their luck, and can be compared in pairs.
    """

    seed: int
    step: int = 0

    def stream(self, purpose: str, index: int = 0) -> np.random.Generator:
        return np.random.default_rng([self.seed, crc32(purpose.encode()), self.step, index])
