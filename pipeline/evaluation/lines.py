"""Straight lines through the seeds' changes, along each assumption that seeds draw."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from pipeline.evaluation.pairs import LEVEL, Pair, critical
from pipeline.simulation.arrays import Floats

# The parameters of sim.world_draws that data cannot settle. Any may be absent, or fixed.
ASSUMPTIONS = (
    *("reward_response", "exit_response", "entry_response", "viewer_response", "churn_response"),
    *("feed_share", "appeal_share", "watch_length_power", "unlogged_penalty"),
)
FEWEST_SEEDS = 4
_LEAST_FREEDOM = 3


@dataclass(frozen=True)
class Line:
    """The change less its limit, averaged over the other assumptions."""

    low: float  # the least value drawn
    high: float
    centre: float
    height: float  # at the centre
    slope: float
    height_variance: float
    slope_variance: float
    freedom: int
    explained: float  # the variance of the changes that it accounts for
    level: float  # at which its slope is tested

    @property
    def crossing(self) -> float | None:
        """Where it meets the limit, if the seeds show that it does so within the range."""
        if abs(self.slope) <= critical(self.level, self.freedom) * self.slope_variance**0.5:
            return None
        value = self.centre - self.height / self.slope
        is_within = self.low <= value <= self.high
        return value if is_within and self.signs(np.array([self.low, self.high])).any() else None

    def signs(self, values: Floats) -> Floats:
        """At each value, 1 or -1 where the 95% band is above or below the limit, or else 0."""
        heights = self.height + self.slope * (values - self.centre)
        variances = self.height_variance + self.slope_variance * (values - self.centre) ** 2
        is_shown = np.abs(heights) > critical(LEVEL, self.freedom) * np.sqrt(variances)
        return np.asarray(np.sign(heights) * is_shown)


def lines_along_assumptions(
    pair: Pair, drawn: Mapping[str, Floats], limit: float
) -> dict[str, Line]:
    """For each assumption that varies. Their slopes share one 5% chance of a false finding.

    One regression on all of them is used only if it leaves as many degrees of freedom as it
    spends. Otherwise each is fitted alone, and the others count as noise: seeds draw them
    independently, so that costs power and adds no bias.
    """
    varied = {name: drawn[name] for name in ASSUMPTIONS if name in drawn and np.ptp(drawn[name])}
    if pair.count < FEWEST_SEEDS or not varied:
        return {}
    is_joint = pair.count - 1 - len(varied) >= max(len(varied), _LEAST_FREEDOM)
    heights = (pair.changes if pair.deviation else np.full(pair.count, pair.mean)) - limit
    groups = [varied] if is_joint else [{name: values} for name, values in varied.items()]
    return {
        name: line
        for group in groups
        for name, line in _regress(heights, group, LEVEL / len(varied)).items()
    }


def _regress(heights: Floats, drawn: Mapping[str, Floats], level: float) -> dict[str, Line]:
    design = np.column_stack([values - values.mean() for values in drawn.values()])
    inverse, centred = np.linalg.pinv(design), heights - heights.mean()
    slopes = inverse @ centred if np.ptp(heights) else np.zeros(len(drawn))
    residuals = centred - design @ slopes
    freedom = len(heights) - 1 - len(drawn)
    noise = float(residuals @ residuals) / freedom
    return {
        name: Line(
            low=float(values.min()),
            high=float(values.max()),
            centre=float(values.mean()),
            height=float(heights.mean()),
            slope=float(slope),
            height_variance=noise / len(heights),
            slope_variance=noise * float(weights @ weights),
            freedom=freedom,
            explained=float(slope**2 * values.var()),
            level=level,
        )
        for (name, values), slope, weights in zip(drawn.items(), slopes, inverse, strict=True)
    }
