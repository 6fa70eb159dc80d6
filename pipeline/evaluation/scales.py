"""The scale on which two sides of a comparison differ, seed by seed.

On each scale, swapping the sides changes only the sign of every seed's figure.
"""

from dataclasses import dataclass
from math import expm1, inf, log, log1p
from typing import Literal

import numpy as np

from pipeline.simulation.arrays import Floats

_LARGEST_LOG = 700  # e to any greater power is no float


@dataclass(frozen=True)
class Scale:
    kind: Literal["log", "linear", "absolute"]
    changes: Floats  # one for each seed
    floor: float = -inf  # the least relative change that there can be

    def of(self, relative: float) -> float:
        """A relative change on this scale. Any share of a baseline of 0 is 0."""
        if self.kind == "absolute":
            return 0.0
        return log1p(relative) if self.kind == "log" else relative

    def relative(self, change: float) -> float | None:
        if self.kind == "absolute":
            return None
        return expm1(min(change, _LARGEST_LOG)) if self.kind == "log" else max(change, self.floor)


def relative_scale(ours: Floats, theirs: Floats) -> Scale:
    """Each seed's log ratio, or the nearest thing to it that the values allow."""
    differences = ours - theirs
    if not theirs.any():
        return Scale("absolute", differences)
    least = min(ours.min(), theirs.min())
    if least > 0:
        return Scale("log", np.log(ours) - np.log(theirs))
    our_size, their_size = float(np.abs(ours).mean()), float(np.abs(theirs).mean())
    if not our_size:
        return Scale("linear", differences / their_size, -1.0 if least == 0 else -inf)
    if least < 0:
        return Scale("linear", differences / ((our_size + their_size) / 2))
    # A seed with a 0 has no log ratio. Over the logarithmic mean of the two levels, the
    # differences average to the log of the ratio of the levels.
    return Scale("log", differences / _logarithmic_mean(our_size, their_size))


def _logarithmic_mean(first: float, second: float) -> float:
    if np.isclose(first, second, rtol=1e-6, atol=0):
        return (first + second) / 2
    return (first - second) / (log(first) - log(second))
