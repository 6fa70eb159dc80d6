"""The chance of a click in each slot, against the first.

It comes from a randomised arm if that has 100 clicks. Otherwise it comes from a Poisson model with
a factor for each slot, video, viewer and genre, and viewer and creator, which is still confounded
by whatever else the ranker knew. A slot with few clicks is shrunk toward a power of the slot, with
a prior worth 10 clicks. Intervals come from eight sets of viewers.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import scipy
from numpy.typing import NDArray

from pipeline.simulation.arrays import Flags, Floats, Ints

PARTS = 8  # viewers are split into this many sets, whose disagreement gives the intervals

_WITHIN = {"video": "creator", "viewer and genre": "viewer"}  # the first makes the second needless
_MOST_OF_ITS_GROUP = 0.35  # that a click is on average; groups of one or two bias the curve
_ENOUGH_CLICKS, _ENOUGH_SHARE = 1_000, 0.1  # in groups that were seen in other slots too
_PRIOR_CLICKS = 10  # a slot with few clicks leans on a power of the slot, as if it had this many
_ROUNDS, _SETTLED = 300, 1e-4


@dataclass(frozen=True)
class Cells:
    """Counts of impressions that agree in slot, part and every group."""

    slots: Ints  # from 0
    parts: Ints
    shown: Floats
    clicks: Floats
    groups: Mapping[str, Ints]

    def where(self, kept: Flags) -> Self:
        groups = {name: own[kept] for name, own in self.groups.items()}
        return type(self)(
            self.slots[kept], self.parts[kept], self.shown[kept], self.clicks[kept], groups
        )


@dataclass(frozen=True)
class PositionCurve:
    factors: Floats
    low: Floats
    high: Floats
    controls: Sequence[str]


def fit_position(cells: Cells, slots: int) -> PositionCurve:
    """A Poisson model in which each slot and each group has a factor of its own.

    The groups' factors are not shrunk: a ranker places items by them, so whatever was shrunk away
    would be taken for position.
    """
    controls = _controls(cells)
    cells = replace(cells, groups={name: cells.groups[name] for name in controls})
    for name in controls:  # a group with no click says nothing of position
        cells = cells.where((np.bincount(cells.groups[name], cells.clicks) > 0)[cells.groups[name]])
    factors = _factors(cells, slots)
    by_part = np.log([_factors(cells.where(cells.parts == part), slots) for part in range(PARTS)])
    clicks = np.bincount(cells.slots, cells.clicks, slots) + 1
    # With few clicks the parts all lean on one curve, and agree more than they should.
    margin = np.maximum(
        scipy.stats.t.ppf(0.975, PARTS - 1) * by_part.std(axis=0, ddof=1) / np.sqrt(PARTS),
        1.96 * np.sqrt(1 / clicks + 1 / clicks[0]),
    )
    margin[0] = 0
    return PositionCurve(factors, factors * np.exp(-margin), factors * np.exp(margin), controls)


def _controls(cells: Cells) -> list[str]:
    """As many of the groupings as leave enough clicks to compare between slots."""
    total, elsewhere = cells.clicks.sum(), {}
    for name, group in cells.groups.items():
        sizes = np.bincount(group, cells.shown)[group]
        _, place = np.unique(group * (cells.slots.max() + 1) + cells.slots, return_inverse=True)
        if cells.clicks @ (1 / sizes) <= _MOST_OF_ITS_GROUP * total:
            elsewhere[name] = 1 - np.bincount(place, cells.shown)[place] / sizes
    enough = min(_ENOUGH_CLICKS, _ENOUGH_SHARE * total)
    while elsewhere and cells.clicks @ np.min(list(elsewhere.values()), axis=0) < enough:
        del elsewhere[min(elsewhere, key=lambda name: float(cells.clicks @ elsewhere[name]))]
    return [name for name in elsewhere if name not in map(_WITHIN.get, elsewhere)]


def _factors(cells: Cells, slots: int) -> Floats:
    """By iterative proportional fitting."""
    clicks, factors = np.bincount(cells.slots, cells.clicks, slots), np.ones(slots)
    if not clicks.any():
        return factors
    groups = [np.unique(group, return_inverse=True)[1] for group in cells.groups.values()]
    totals = [np.bincount(group, cells.clicks) for group in groups]
    expected = cells.shown.astype(np.float64)
    for _ in range(_ROUNDS):
        change = _ratio(clicks + 0.01, np.bincount(cells.slots, expected, slots) + 0.01)
        factors *= change
        expected *= change[cells.slots]
        if np.abs(change - 1).max() < _SETTLED:
            break
        for group, total in zip(groups, totals, strict=True):
            expected *= _ratio(total, np.bincount(group, expected))[group]
    return _steadied(factors, clicks)


def _steadied(factors: Floats, clicks: NDArray[Any]) -> Floats:
    logs, places = np.log(factors), np.log1p(np.arange(len(factors)))
    line = np.polyval(np.polyfit(places, logs, 1, w=np.sqrt(clicks + 0.01)), places)
    logs = (clicks * logs + _PRIOR_CLICKS * line) / (clicks + _PRIOR_CLICKS)
    steadied: Floats = np.exp(logs - logs[0])
    return steadied


def _ratio(wanted: NDArray[Any], found: NDArray[Any]) -> Floats:
    ratio: Floats = wanted / np.maximum(found, 1e-300)
    return ratio
