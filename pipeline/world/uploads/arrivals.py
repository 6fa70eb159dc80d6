"""The rate at which creators upload for the first time, as the data ends.

It is where a trend through recent first uploads ends, and the trend is not carried forward. The
data's first year, or its first half if that is less, does not count. The uncertainty is at least
this rule's own error over the last two years.
"""

import numpy as np
import scipy
from scipy.special import softmax

from pipeline.simulation.arrays import Floats
from pipeline.world.uploads.estimate import Estimate
from pipeline.world.uploads.history import UploadHistory, recency

# At the start of any data everyone looks new. Arrivals count from this day of it, or from its
# middle if that comes sooner.
SETTLING_DAYS = 365
# How far the log rate may move in a year, or over all the days counted if those are fewer: in a
# short extract, first sightings of old creators fall off fast.
GROWTH_SPREAD = 0.5
FORECAST_DAYS = 180


def fit_arrivals(history: UploadHistory) -> Estimate:
    """The log of arrivals a day. It is as uncertain as counting, or as it proved in the past."""
    settled = history.span_days - min(SETTLING_DAYS, history.span_days // 2)
    newest_first = np.bincount(-history.arrival_days, minlength=settled)[:settled].astype(float)
    log_rate, variance = _latest_rate(newest_first)
    variance = min(max(variance, _past_error(newest_first)), 1.0)
    return Estimate(np.array([log_rate]), np.array([[variance]]), np.array([True]))


def _latest_rate(newest_first: Floats) -> tuple[float, float]:
    """Where a trend through the daily counts ends, and the variance of that.

    A plain mean lags behind a growing platform. The trend is not carried into the future.
    """
    days = -np.arange(len(newest_first))
    times, importance = days / min(365, len(days)), recency(days)
    count = importance @ newest_first + 0.5  # so that a closed platform has a finite log

    def shares(growth: float) -> Floats:
        return np.asarray(softmax(np.log(importance) + growth * times))

    def slope(growth: float) -> float:
        unexplained = (importance * newest_first - (count - 0.5) * shares(growth)) @ times
        return float(unexplained - growth / GROWTH_SPREAD**2)

    growth = scipy.optimize.minimize_scalar(lambda g: slope(g) ** 2, bounds=(-5, 5)).x
    rate = count / (importance @ np.exp(growth * times))
    design, expected = np.array([np.ones(len(days)), times]), count * shares(growth)
    prior = np.diag([0, GROWTH_SPREAD**-2])
    inverse = np.linalg.inv((design * expected) @ design.T + prior)
    covariance = inverse @ ((design * expected * importance) @ design.T + prior) @ inverse
    return float(np.log(rate)), float(covariance[0, 0])


def _past_error(newest_first: Floats) -> float:
    """The mean squared log error of this rule over two years, less the noise in what followed."""
    errors = []
    for origin in range(FORECAST_DAYS, min(731, len(newest_first) - FORECAST_DAYS), 30):
        followed = newest_first[origin - FORECAST_DAYS : origin].sum() + 0.5
        foretold, _ = _latest_rate(newest_first[origin:])
        errors.append((foretold - np.log(followed / FORECAST_DAYS)) ** 2 - 1 / followed)
    return float(np.mean(errors)) if errors else 0.0
