"""How far rewards differ between creators, and among one creator's items."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy

from pipeline.simulation.arrays import Floats, Ints

_FEWEST_REPEATS = 20  # items beyond each creator's first
_FEWEST_CREATORS = 5
_LEAST, _MOST = 0.01, 20


@dataclass(frozen=True)
class Spreads:
    """Standard deviations of log reward, each with the standard error of its own log."""

    mean: float = 0
    between: float = 1
    within: float = 1
    between_error: float = 0.3
    within_error: float = 0.3

    @classmethod
    def fit(cls, creators: Ints, values: Floats) -> Self | None:
        """One-way random effects, by restricted likelihood. None if the values are too few."""
        known = ~np.isnan(values)
        _, rows, counts = np.unique(creators[known], return_inverse=True, return_counts=True)
        repeats = len(rows) - len(counts)
        if repeats < _FEWEST_REPEATS or len(counts) < _FEWEST_CREATORS:
            return None
        means = np.bincount(rows, values[known]) / counts
        within = max(((values[known] - means[rows]) ** 2).sum() / repeats, _LEAST**2)

        def deviance(between: float) -> float:
            weights = 1 / (between**2 + within / counts)
            gaps = means - np.average(means, weights=weights)
            return float(np.log(weights.sum()) + (weights * gaps**2 - np.log(weights)).sum())

        between = scipy.optimize.minimize_scalar(
            deviance, bounds=(_LEAST, _MOST), method="bounded"
        ).x
        weights = 1 / (between**2 + within / counts)
        return cls(
            mean=float(np.average(means, weights=weights)),
            between=float(between),
            within=float(np.sqrt(within)),
            between_error=min(float(np.sqrt(0.5 / (weights**2).sum()) / between**2), 1.0),
            within_error=float(np.sqrt(0.5 / repeats)),
        )

    @staticmethod
    def is_on_a_bound(spread: float) -> bool:
        return not 1.1 * _LEAST < spread < _MOST / 1.1

    def standings(self, creators: Ints, values: Floats, count: int) -> tuple[Floats, Floats]:
        """Each creator's own effect and the doubt in it, both in units of `between`."""
        known = ~np.isnan(values)
        sums = np.bincount(creators[known], values[known] - self.mean, count)
        shrinkage = np.bincount(creators[known], None, count) + (self.within / self.between) ** 2
        return sums / shrinkage / self.between, self.within / self.between / np.sqrt(shrinkage)
