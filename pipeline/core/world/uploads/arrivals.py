"""The recent rate at which creators upload for the first time."""

import numpy as np

from pipeline.core.arrays import Floats
from pipeline.core.world.uploads.estimate import Estimate
from pipeline.core.world.uploads.history import UploadHistory

# At the start of any data everyone looks new. Arrivals count from this day of it, or from its
# middle if that comes sooner.
SETTLING_DAYS = 365
SHORTEST_SPAN_DAYS = 120
WINDOWS = (180, 90, 365)  # the first is used where the past cannot choose
FORECAST_DAYS = 180
# The default: newcomers in 30 days, as a share of those who uploaded in the last 365.
DEFAULT_MONTHLY_SHARE = 0.03
DEFAULT_SPREAD = 0.5


def fit_arrivals(history: UploadHistory) -> Estimate:
    """The log of arrivals a day."""
    span = history.span_days
    if span < SHORTEST_SPAN_DAYS:
        return _default(history)
    settled = span - min(SETTLING_DAYS, span // 2)
    newest_first = np.bincount(-history.first_days, minlength=settled)[:settled].astype(float)
    window, drift = _best_window(newest_first)
    recent = newest_first[:window]
    count = recent.sum() + 0.5  # Jeffreys' prior, so that a closed platform has a finite log
    variance = max(min(1 / count, 1.0), drift)
    return Estimate(np.log([count / len(recent)]), np.array([[variance]]), np.array([True]))


def _default(history: UploadHistory) -> Estimate:
    active = len(np.unique(history.creators[history.days > -365])) or history.creator_count
    rate = DEFAULT_MONTHLY_SHARE * max(active, 1) / 30
    return Estimate.assumed(np.log([rate]), np.array([DEFAULT_SPREAD]))


def _best_window(newest_first: Floats) -> tuple[int, float]:
    """The window that best foretold two years of arrivals, and its mean squared log error."""
    origins = np.arange(FORECAST_DAYS, 731, 30)
    windows = [window for window in WINDOWS if FORECAST_DAYS + window <= len(newest_first)]
    if not windows:
        return WINDOWS[0], 0.0
    origins = origins[origins + max(windows) <= len(newest_first)]
    totals = np.concatenate([[0], np.cumsum(newest_first)])
    followed = (totals[origins] - totals[origins - FORECAST_DAYS] + 0.5) / FORECAST_DAYS
    errors = {}
    for window in windows:
        foretold = (totals[origins + window] - totals[origins] + 0.5) / window
        errors[window] = float(np.mean(np.log(foretold / followed) ** 2))
    best = min(errors, key=errors.__getitem__)
    return best, min(errors[best], 1.0)
