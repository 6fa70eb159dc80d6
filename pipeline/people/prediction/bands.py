"""Numbers, such as ages, as a few subgroups of about one size."""

import re
from collections.abc import Collection

import numpy as np

_MOST_KEPT_APART = 10
_LEADING_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")


def bands(values: Collection[float], count: int = 3) -> dict[float, str]:
    """The label of each value's band, which gives its least and greatest value."""
    if not values:
        return {}
    edges = np.quantile(list(values), np.arange(1, count) / count, method="lower")
    members: dict[int, list[float]] = {}
    for value in sorted(set(values)):
        members.setdefault(int(np.searchsorted(edges, value)), []).append(value)
    return {
        value: " to ".join(dict.fromkeys(f"{end:.10g}" for end in (band[0], band[-1])))
        for band in members.values()
        for value in band
    }


def subgroups_of(answers: Collection[str]) -> dict[str, str]:
    """Each answer's subgroup: itself, or where there are many numbers, its quartile."""
    distinct = set(answers)
    if sum(bool(_LEADING_NUMBER.fullmatch(answer)) for answer in distinct) <= _MOST_KEPT_APART:
        return {answer: answer for answer in distinct}
    # "89 or older" goes with 89.
    numbers = {a: float(match[0]) for a in distinct if (match := _LEADING_NUMBER.match(a))}
    labels = bands([numbers[answer] for answer in answers if answer in numbers], 4)
    return {answer: labels[numbers[answer]] if answer in numbers else answer for answer in distinct}
