"""A metric's values in a scenario and its baseline, seed by seed, and the paired t test on them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import stats

from pipeline.project_files import read_sql
from pipeline.simulation.arrays import Floats, Ints
from pipeline.storage.database import Connection, records

LEVEL = 0.05


@dataclass(frozen=True)
class Pair:
    scenario: str
    baseline: str
    metric: str
    seeds: Ints
    ours: Floats
    theirs: Floats

    def on(self, seeds: Collection[int]) -> Self:
        kept = np.isin(self.seeds, list(seeds))
        return replace(self, seeds=self.seeds[kept], ours=self.ours[kept], theirs=self.theirs[kept])

    @property
    def count(self) -> int:
        return len(self.seeds)

    @property
    def differences(self) -> Floats:
        return self.ours - self.theirs

    @cached_property
    def mean(self) -> float:
        return float(self.differences.mean())

    @cached_property
    def deviation(self) -> float:
        """Of the differences. Those that are equal but for rounding have none."""
        deviation = float(self.differences.std(ddof=1)) if self.count > 1 else 0.0
        return deviation if deviation > 1e-9 * abs(self.mean) else 0.0

    @cached_property
    def interval(self) -> tuple[float, float] | None:
        if self.count < 2:
            return None
        margin = stats.t.isf(LEVEL / 2, self.count - 1) * self.deviation / self.count**0.5
        return self.mean - float(margin), self.mean + float(margin)

    @cached_property
    def p_value(self) -> float | None:
        return self.p_value_on(self.count) if self.count > 1 else None

    def p_value_on(self, seeds: int) -> float:
        """Two-sided, if that many seeds gave this mean and deviation."""
        if self.mean == 0:
            return 1.0
        if not self.deviation:
            # Equal differences would give p = 0 on two seeds. All that they show is their sign.
            return 2.0 ** (1 - seeds)
        return float(2 * stats.t.sf(abs(self.mean) / self.deviation * seeds**0.5, seeds - 1))


def load_pairs(connection: Connection, results: str) -> list[Pair]:
    """`results` is a query with the columns scenario, seed, metric and value."""
    rows = records(connection, read_sql("evaluation/pairs").format(results=results))
    return [
        Pair(**row | {column: np.array(row[column]) for column in ("seeds", "ours", "theirs")})
        for row in rows
    ]


def holm(family: Sequence[Pair]) -> list[float | None]:
    """Each p-value, corrected over those of the family that have one."""
    raw = np.array([pair.p_value for pair in family if pair.p_value is not None])
    order = raw.argsort()
    rising = np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1)).clip(max=1)
    adjusted = iter(rising[order.argsort()].tolist())
    return [None if pair.p_value is None else next(adjusted) for pair in family]
