"""How long items last, where the data does not say."""

import numpy as np

from pipeline.simulation.arrays import Floats, Ints

ASSUMED_DURATION = 480.0  # in seconds


def filled_durations(known: Floats, creators: Ints) -> Floats:
    """Give an unknown duration its creator's mean, or else the platform's.

    Zero counts as unknown, since that is what a live stream reports.
    """
    is_known = np.isfinite(known) & (known > 0)
    usual = known[is_known].mean() if is_known.any() else ASSUMED_DURATION
    counts = np.bincount(creators, is_known)[creators]
    sums = np.bincount(creators, np.where(is_known, known, 0))[creators]
    return np.where(is_known, known, np.where(counts > 0, sums / np.maximum(counts, 1), usual))
