"""Creators and viewers respond to how they fare, against how the status quo would treat them."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from pipeline.simulation.arrays import Floats, Ints

HALF_LIFE_DAYS = 30  # of anyone's memory of how they fared


class Levels(NamedTuple):
    """Log reward at the end of a step."""

    creators: NDArray[np.float32]  # watches an upload
    viewers: NDArray[np.float32]  # watches a visit


@dataclass
class Reception:
    """Each one's fading sums of what it tried, and of what that earned."""

    tries: Floats
    earned: Floats

    @classmethod
    def of(cls, count: int) -> Self:
        return cls(np.zeros(count), np.zeros(count))

    def add(self, tried: Ints, earned: Ints) -> None:
        """Who, once for each try, and once for each watch."""
        kept = 0.5 ** (1 / HALF_LIFE_DAYS)
        self.tries = kept * self.tries + np.bincount(tried, minlength=len(self.tries))
        self.earned = kept * self.earned + np.bincount(earned, minlength=len(self.tries))

    @property
    def levels(self) -> NDArray[np.float32]:
        return np.log((self.earned + 1) / np.maximum(self.tries, 1)).astype(np.float32)


def odds_factors(responses: Floats | float, gaps: NDArray[np.float32]) -> Floats:
    """For small gaps, exp(response x gap).

    The exponential itself is convex, so that mere noise around the status quo would raise the mean.
    """
    factors: Floats = 1 + np.tanh(responses * gaps.astype(np.float64))
    return np.maximum(factors, 1e-9)
