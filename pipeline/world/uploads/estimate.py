"""Fitted values with their uncertainty, and how much of it the data removed."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from pipeline.simulation.arrays import Flags, Floats

Z_95 = 1.959964


@dataclass(frozen=True, eq=False)
class Estimate:
    """A normal distribution. A value is `measured` if the data outweighs its default."""

    values: Floats
    covariance: Floats
    measured: Flags

    @classmethod
    def assumed(cls, values: Floats, spreads: Floats) -> Self:
        return cls(values, np.diag(spreads**2), np.zeros(len(values), dtype=bool))

    def interval(self) -> tuple[Floats, Floats]:
        margin = Z_95 * np.sqrt(np.diag(self.covariance))
        return self.values - margin, self.values + margin

    def draw(self, rng: np.random.Generator) -> Self:
        drawn = rng.multivariate_normal(self.values, self.covariance, method="cholesky")
        return replace(self, values=drawn)

    def as_dict(self) -> dict[str, Any]:
        return {name: array.tolist() for name, array in vars(self).items()}

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self:
        return cls(**{name: np.array(array) for name, array in saved.items()})
