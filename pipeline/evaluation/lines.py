"""A straight line through the seeds' differences, along one of the values that seeds draw."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import stats

from pipeline.evaluation.pairs import LEVEL
from pipeline.simulation.arrays import Floats

FEWEST_SEEDS = 4
# Another drawn value is allowed for only while this many degrees of freedom are left.
_LEAST_FREEDOM = 3


@dataclass(frozen=True)
class Line:
    """With the other drawn values at their means."""

    centre: float
    height: float  # at the centre
    slope: float
    height_variance: float
    slope_variance: float
    freedom: int

    @classmethod
    def fit(cls, differences: Floats, drawn: Mapping[str, Floats], along: str) -> Self:
        count = len(differences)
        others = [own for name, own in drawn.items() if name != along and np.ptp(own)]
        columns = [drawn[along], *others[: max(count - 2 - _LEAST_FREEDOM, 0)]]
        design = np.column_stack([column - column.mean() for column in columns])
        inverse = np.linalg.pinv(design)
        slopes = inverse @ (differences - differences.mean())
        residuals = differences - differences.mean() - design @ slopes
        freedom = count - 1 - len(columns)
        noise = float(residuals @ residuals) / freedom
        centre, height = float(drawn[along].mean()), float(differences.mean())
        slope_variance = noise * float(inverse[0] @ inverse[0])
        return cls(centre, height, float(slopes[0]), noise / count, slope_variance, freedom)

    @property
    def crossing(self) -> float:
        return self.centre - self.height / self.slope

    def slopes(self, level: float = LEVEL) -> bool:
        """Whether the seeds show that it is not flat."""
        return abs(self.slope) > self._critical(level) * float(np.sqrt(self.slope_variance))

    def signs(self, values: Floats) -> Floats:
        """At each value, 1 or -1 where the 95% band is above or below 0, and otherwise 0."""
        heights = self.height + self.slope * (values - self.centre)
        variances = self.height_variance + self.slope_variance * (values - self.centre) ** 2
        return np.sign(heights) * (np.abs(heights) > self._critical(LEVEL) * np.sqrt(variances))

    def _critical(self, level: float) -> float:
        return float(stats.t.isf(level / 2, self.freedom))
