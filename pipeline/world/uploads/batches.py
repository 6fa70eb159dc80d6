"""How many videos a day with an upload holds: one, and a geometric number of extras.

A creator's mean of extras blends its own recent mean with the platform's.
"""

import numpy as np
import scipy

from pipeline.simulation.arrays import Floats, Ints
from pipeline.world.uploads import traces as at
from pipeline.world.uploads.estimate import Estimate
from pipeline.world.uploads.history import UploadHistory, recency


def mean_extras(traces: Floats, logs: Floats) -> Floats:
    """`logs` are of the platform's mean, and of the number of upload days that it counts as."""
    platform_mean, platform_days = np.exp(logs)
    own_days = (1 - at.MEMORY ** traces[:, at.TOTAL]) / (1 - at.MEMORY)
    blended: Floats = traces[:, at.EXTRA_VIDEOS] + platform_mean * platform_days
    return blended / (own_days + float(platform_days))


def draw_videos(means: Floats, uniforms: Floats) -> Ints:
    extras = np.log1p(-uniforms) / -np.log1p(1 / means)
    return 1 + extras.astype(np.int64)


def fit_batches(history: UploadHistory, default: Estimate) -> Estimate:
    _, days, videos = history.upload_days
    after = at.after_each_upload(history)
    before = np.roll(after, 1, axis=0) * (after[:, [at.TOTAL]] > 1)
    extras, importance = videos - 1, recency(days)
    prior = np.linalg.inv(default.covariance)

    # Poisson's loss gets the mean right whatever the distribution, and the mean is what adds up.
    def loss(logs: Floats) -> float:
        means = mean_extras(before, logs)
        offset = logs - default.values
        return float(importance @ (means - extras * np.log(means)) + offset @ prior @ offset / 2)

    logs = scipy.optimize.minimize(
        loss, default.values, method="L-BFGS-B", bounds=[(-12, 12)] * 2
    ).x
    means = mean_extras(before, logs)
    slopes = np.array([mean_extras(before, logs + nudge) - means for nudge in np.eye(2) * 1e-5])
    slopes /= 1e-5
    inverse = np.linalg.inv((slopes * importance / means) @ slopes.T + prior)
    scores = slopes * importance * (extras / means - 1)
    covariance = inverse @ (scores @ scores.T + prior) @ inverse
    return Estimate(logs, covariance, np.diag(inverse @ prior) < 0.5)
