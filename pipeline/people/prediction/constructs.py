"""How well predictions of one number follow people's own, with intervals from resampling people."""

import numpy as np

from pipeline.people.prediction.intervals import interval, ratio, resampled_means
from pipeline.simulation.arrays import Floats
from pipeline.simulation.streams import Streams

Figures = dict[str, float | int | str | None]

_FEWEST = 3  # for a correlation: that of two people is always 1 or -1
_NEGLIGIBLE = 1e-9  # a variance, as a share of the mean square


def construct_scores(predicted: Floats, first: Floats, second: Floats, seed: int) -> Figures:
    """`second` is NaN for a person with no second answer."""
    people = len(first)
    values = np.column_stack([_moments(predicted, first), abs(predicted - first)])
    mean, resampled = values.mean(axis=0, keepdims=True), _resampled(values, seed)
    figures = _estimate("mean_absolute_error", "error", mean[:, -1], resampled[:, -1], people)
    if reason := _why_undefined(predicted, first):
        figures["undefined_reason"] = reason
    else:
        figures |= _estimate("correlation", "ci", _r(mean), _r(resampled), people)
    again = ~np.isnan(second)
    if _why_undefined(second[again], first[again]):
        return figures
    values = np.column_stack([_moments(own[again], first[again]) for own in (predicted, second)])
    mean, resampled = values.mean(axis=0, keepdims=True), _resampled(values, seed)
    retests, people = [_r(rows[:, 5:]) for rows in (mean, resampled)], len(values)
    figures |= _estimate("retest_correlation", "retest", retests[0], retests[1], people)
    point, spread = ratio(_r(mean), retests[0]), ratio(_r(resampled), retests[1])
    return figures | _estimate("normalised_correlation", "normalised", point, spread, people)


def mean_with_interval(values: Floats, seed: int) -> tuple[float, float | None, float | None]:
    return float(values.mean()), *interval(_resampled(values[:, None], seed)[:, 0], len(values))


def _why_undefined(predicted: Floats, real: Floats) -> str | None:
    if len(real) < _FEWEST:
        return f"fewer than {_FEWEST} people have an answer"
    if not np.ptp(real):
        return "people's answers have no variance"
    return None if np.ptp(predicted) else "the predictions have no variance"


def _resampled(values: Floats, seed: int) -> Floats:
    return resampled_means(values, Streams(seed).stream("bootstrap"))


def _moments(one: Floats, other: Floats) -> Floats:
    x, y = one - one.mean(), other - other.mean()
    return np.column_stack([x, y, x * x, y * y, x * y])


def _r(means: Floats) -> Floats:
    """Pearson's correlation from each row of mean moments. NaN where a side does not vary."""
    x, y, xx, yy, xy = means.T[:5]
    across, up = (
        np.where(s - m * m > _NEGLIGIBLE * s, s - m * m, 0) for m, s in ((x, xx), (y, yy))
    )
    return np.clip(ratio(xy - x * y, np.sqrt(across * up)), -1, 1)


def _estimate(name: str, ends: str, point: Floats, resampled: Floats, people: int) -> Figures:
    if np.isnan(point[0]):
        return {}
    low, high = interval(resampled, people)
    return {name: round(float(point[0]), 12), f"{ends}_low": low, f"{ends}_high": high}
