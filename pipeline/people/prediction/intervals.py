"""Intervals from resampling people, and the parity difference beside what chance alone gives."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pipeline.simulation.arrays import Floats

RESAMPLES = 1000

_CELLS_AT_ONCE = 2_000_000
_NORMAL_REACH = 1.959964  # of a 95% interval, in standard errors


@dataclass(frozen=True)
class Parity:
    ci_low: float
    ci_high: float
    chance_difference: float
    p_value: float


def resampled_means(values: Floats, rng: np.random.Generator) -> Floats:
    """`values` has a row for each person. The result has one for each resample."""
    people, columns = len(values), np.ascontiguousarray(values.T)
    rounds = -(-RESAMPLES * people // _CELLS_AT_ONCE)
    means = []
    for part in np.array_split(np.arange(RESAMPLES), rounds):
        drawn = rng.integers(people, size=(len(part), people))
        means.append(np.column_stack([column[drawn].mean(axis=1) for column in columns]))
    return np.concatenate(means)


def ratio(above: Floats, below: Floats) -> Floats:
    """NaN where there is none."""
    return above / np.where(below > 0, below, np.nan)


def interval(resampled: Floats, people: int) -> tuple[float | None, float | None]:
    """A 95% percentile interval, widened as a t interval is for few people. One gives none."""
    from scipy.special import ndtr  # slow to import

    defined = resampled[~np.isnan(resampled)]
    if people < 2 or not len(defined):
        return None, None
    tail = ndtr(-_NORMAL_REACH * _widening(people))
    low, high = np.quantile(defined, [tail, 1 - tail]).round(12)  # so that 0 is not just above 0
    return float(low), float(high)


def _widening(people: int) -> float:
    """Resamples spread less than new samples would, and their spread is itself uncertain."""
    from scipy.special import stdtrit

    return float(stdtrit(people - 1, 0.975) * np.sqrt(people / (people - 1)) / _NORMAL_REACH)


def parity(
    groups: Sequence[Floats], resampled: Sequence[Floats], rng: np.random.Generator
) -> Parity:
    """For scores that are a ratio of means: each group has a column above and one below the line.

    The best score minus the worst is above zero even where groups do not differ, and so is every
    resample of it. The interval therefore comes from intervals that hold for all pairs of groups
    at once, and chance is measured by dealing the people out to the groups at random.
    """
    scores = np.array([group[:, 0].sum() / group[:, 1].sum() for group in groups])
    errors = np.nan_to_num(np.column_stack(resampled) - scores)
    errors *= [_widening(len(group)) for group in groups]
    one, other = np.triu_indices(len(groups), 1)
    gaps, gap_errors = np.abs(scores[one] - scores[other]), errors[:, one] - errors[:, other]
    spreads = np.maximum(gap_errors.std(axis=0), 1e-9)
    margins = spreads * np.quantile(np.abs(gap_errors / spreads).max(axis=1), 0.95)

    everyone = np.concatenate(groups)
    starts = np.cumsum([0, *map(len, groups[:-1])])
    sums = np.array(
        [np.add.reduceat(everyone[rng.permutation(len(everyone))], starts) for _ in errors]
    )
    dealt = ratio(sums[..., 0], sums[..., 1])
    by_chance = np.nanmax(dealt, axis=1) - np.nanmin(dealt, axis=1)
    return Parity(
        ci_low=max(0.0, float((gaps - margins).max())),
        ci_high=float((gaps + margins).max()),
        chance_difference=float(by_chance.mean()),
        p_value=float((1 + (by_chance >= gaps.max() - 1e-12).sum()) / (1 + len(by_chance))),
    )
