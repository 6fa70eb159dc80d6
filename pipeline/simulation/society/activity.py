"""How often each viewer comes, by a Pareto law fitted to the real users' interactions."""

import numpy as np
import scipy

from pipeline.simulation.arrays import Floats, Ints
from pipeline.simulation.platform.cohort import World


def pareto_shape(counts: Ints) -> float:
    """By maximum likelihood. Half a unit below the least count allows for whole numbers."""
    return float(len(counts) / np.log(counts / (counts.min() - 0.5)).sum())


def pareto_activity(world: World) -> Floats:
    """By user: the law's quantile at its real rank, scaled to a mean of `viewer_activity`."""
    from scipy.stats import rankdata  # slow to import

    sample, mean = world.sample, world.rules.viewer_activity
    counts = np.maximum(np.bincount(sample.interaction_users, minlength=len(sample.user_ids)), 1)
    levels: Floats = (1 - (rankdata(counts) - 0.5) / len(counts)) ** (-1 / pareto_shape(counts))
    # No level is below 1, so at a scale of 1 everyone comes at every step.
    scale = scipy.optimize.brentq(
        lambda s: np.minimum(s * levels[world.viewers], 1).mean() - mean, 0, 1
    )
    return np.minimum(float(scale) * levels, 1)
