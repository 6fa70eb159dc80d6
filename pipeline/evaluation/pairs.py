"""A metric's values in a scenario and its baseline, seed by seed, and the paired t test on them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import stdtr, stdtrit

from pipeline.evaluation.scales import Scale, relative_scale
from pipeline.project_files import read_sql
from pipeline.simulation.arrays import Floats, Ints
from pipeline.storage.database import Connection, records

LEVEL = 0.05


class Change(NamedTuple):
    """A relative change with its 95% interval. A baseline of 0 leaves it undefined."""

    change: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None


@dataclass(frozen=True)
class Pair:
    """Its mean, deviation, interval and p-value are all of `changes`, and so on its scale."""

    scenario: str
    baseline: str
    metric: str
    seeds: Ints
    ours: Floats
    theirs: Floats
    is_relative: bool = True
    # The share of a true change by which the simulator may be off, however many seeds it has.
    model_error: float = 0
    doubt: float = 0  # a standard error that seeds do not lessen either: of what the candidate is

    def on(self, seeds: Collection[int]) -> Self:
        kept = np.isin(self.seeds, list(seeds))
        return replace(self, seeds=self.seeds[kept], ours=self.ours[kept], theirs=self.theirs[kept])

    @property
    def count(self) -> int:
        return len(self.seeds)

    @cached_property
    def scale(self) -> Scale:
        if self.is_relative:
            return relative_scale(self.ours, self.theirs)
        return Scale("absolute", self.ours - self.theirs)

    @property
    def changes(self) -> Floats:
        return self.scale.changes

    @cached_property
    def mean(self) -> float:
        return float(self.changes.mean())

    @cached_property
    def deviation(self) -> float:
        """Counts that differ by 1 on every seed have none, though their ratios differ a little."""
        if self.count < 2 or _are_equal(self.ours - self.theirs) or _are_equal(self.changes):
            return 0.0
        return float(self.changes.std(ddof=1))

    @cached_property
    def interval(self) -> tuple[float, float] | None:
        if self.count < 2:
            return None
        # The true changes c for which (mean - c)^2 <= margin^2 + (model_error x c)^2.
        margin = critical(LEVEL, self.count - 1) * self.error_on(self.count)
        kept = 1 - self.model_error**2
        reach = float(np.sqrt((self.model_error * self.mean) ** 2 + kept * margin**2))
        return (self.mean - reach) / kept, (self.mean + reach) / kept

    @property
    def relative(self) -> Change:
        if not self.count:
            return Change()
        return Change(*map(self.scale.relative, (self.mean, *(self.interval or ()))))

    @cached_property
    def p_value(self) -> float | None:
        return self.p_value_on(self.count) if self.count > 1 else None

    def error_on(self, seeds: int | Ints) -> Any:
        """Return the standard error of the mean, if that many seeds gave these figures."""
        return np.hypot(self.deviation / np.sqrt(seeds), self.doubt)

    def p_value_on(self, seeds: int, limit: float = 0) -> float:
        """Two-sided, of the mean against `limit`, if that many seeds gave these figures."""
        if self.mean == limit:
            return 1.0
        if not self.deviation:
            # Equal differences would give p = 0 on two seeds. All that they show is their sign.
            return 2.0 ** (1 - seeds)
        allowed = self.model_error * limit / critical(LEVEL, seeds - 1)
        error = np.hypot(self.error_on(seeds), allowed)
        return float(2 * stdtr(seeds - 1, -abs(self.mean - limit) / error))


def _are_equal(values: Floats) -> bool:
    """But for rounding."""
    return bool(values.std() <= 1e-9 * abs(values.mean()))


def critical(level: float, freedom: int) -> float:
    """The size of t whose two-sided p-value is `level`."""
    return float(-stdtrit(freedom, level / 2))


def t_margin(seeds: int | Ints, level: float = LEVEL) -> Floats:
    """Half the width of a t interval over that many seeds, in standard deviations."""
    return np.asarray(-stdtrit(seeds - 1, level / 2) / np.sqrt(seeds))


def load_pairs(connection: Connection, results: str, *, is_relative: bool = True) -> list[Pair]:
    """`results` is a query with the columns scenario, seed, metric and value."""
    rows = records(connection, read_sql("evaluation/pairs").format(results=results))
    lists = ("seeds", "ours", "theirs")
    return [
        Pair(**row | {column: np.array(row[column]) for column in lists}, is_relative=is_relative)
        for row in rows
    ]


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Each p-value, corrected over all that there are."""
    raw = np.array([p for p in p_values if p is not None])
    order = raw.argsort()
    rising = np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1)).clip(max=1)
    adjusted = iter(rising[order.argsort()].tolist())
    return [None if p is None else next(adjusted) for p in p_values]
