"""How interest in an item falls with its age.

It is moved until runs match real interactions by age, for up to 180 days. An age counts only over
the days that the data covers.
"""

import numpy as np

from pipeline.simulation.arrays import Floats, Ints

BAND_STARTS = np.array([0, 1, 2, 4, 11, 31, 91])  # in days
# Without dates: a power law that leaves about a quarter of half a year's reward for after day 10.
_ASSUMED_POWER = -1.2
LEAST = -12.0


def bands_of(ages: Ints) -> Ints:
    return np.searchsorted(BAND_STARTS, ages, side="right") - 1


def assumed_by_age(days: int) -> Floats:
    return np.arange(1.0, days + 1) ** _ASSUMED_POWER


def by_band(by_age: Floats) -> Floats:
    """Sums over each band's ages."""
    return np.bincount(bands_of(np.arange(len(by_age))), by_age, len(BAND_STARTS)).astype(float)


def falling(log_interest: Floats) -> tuple[float, ...]:
    """From 0 on an item's first day, and never rising."""
    levels = np.minimum.accumulate(log_interest - log_interest[0])
    return tuple(np.maximum(levels, LEAST).tolist())


def first_guess(by_age: Floats) -> tuple[float, ...]:
    """Gentler than the real fall, since a ranker that prefers new items adds to it."""
    daily = by_band(by_age) / np.maximum(by_band(np.ones(len(by_age))), 1)
    return falling(0.55 * np.log(daily + daily.max() * np.exp(LEAST)))
