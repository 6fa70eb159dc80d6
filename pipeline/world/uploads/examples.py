"""What the weights mean for two example creators, as the weights themselves are hard to read."""

import numpy as np
from scipy.special import expit

from pipeline.simulation.arrays import Floats, Ints
from pipeline.world.uploads import features, traces
from pipeline.world.uploads.estimate import Estimate
from pipeline.world.uploads.history import UploadHistory

NOTES = {
    "newcomer_return_chance": "From the weights: that a newcomer uploads again within 180 days",
    "regular_upload_chance": "From the weights: that one with 40 upload days in the last year "
    "uploads within 7 days",
}
# Each example's upload days, and the days ahead that it is asked about.
_EXAMPLES = [(np.array([0]), 180), (-np.cumsum(np.tile([3, 14, 1, 22, 5], 8)), 7)]
_MOST_ERROR = 0.5  # in the log of a hazard that counts as measured


def log_hazards(weights: Estimate) -> Estimate:
    """The log of each example's summed hazard. Its uncertainty is by the delta method."""
    logs, slopes = zip(*(_log_hazard(weights.values, *one) for one in _EXAMPLES), strict=True)
    gradient = np.array(slopes)
    covariance = gradient @ weights.covariance @ gradient.T
    measured = weights.measured.any() & (np.diag(covariance) < _MOST_ERROR**2)
    return Estimate(np.array(logs), covariance, measured)


def chance(log_hazard: Floats) -> Floats:
    return -np.expm1(-np.exp(np.minimum(log_hazard, 10)))


def _log_hazard(weights: Floats, days: Ints, ahead: int) -> tuple[float, Floats]:
    trace = traces.latest(UploadHistory(1, np.zeros(len(days), np.int64), days))
    described = features.describe(trace, np.zeros(ahead, np.int64), np.arange(1, ahead + 1))
    hazard = np.logaddexp(0, described @ weights).sum()
    return float(np.log(hazard)), expit(described @ weights) @ described / hazard
