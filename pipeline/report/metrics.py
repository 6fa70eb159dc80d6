"""Metrics as eval.metrics describes them, and how their numbers are written."""

from dataclasses import dataclass, replace
from math import floor, isfinite, log10

from pipeline.project_files import read_sql
from pipeline.report.blocks import Number, Row
from pipeline.storage.database import Connection, records

_ROUNDING_ERROR = 1e-12  # what is left of differences that cancel over seeds
_LEAST_BASE = {"count": 10, "share": 0.001}  # by unit
_MOST_GROWTH = 10  # +1,000%
PERIODS = {
    "all": "over the whole run",
    "first": "in the first two weeks",
    "middle": "in the middle",
    "end": "in the last quarter",
}


@dataclass(frozen=True)
class Metric:
    label: str = ""
    meaning: str = ""
    side: str = ""
    unit: str = "number"
    direction: str | None = "higher"
    decimals: int = 3

    @property
    def in_sentence(self) -> str:
        return in_sentence(self.label)

    @property
    def better(self) -> str:
        return f"{self.direction} is better" if self.direction else "it has no direction"

    def format(self, value: float | None, sign: str = "") -> str:
        if value is None:
            return "n/a"
        if abs(value) < _ROUNDING_ERROR:
            return f"{0:.{self.decimals}f}"
        if round(value, self.decimals) == 0:  # it must not read as no difference at all
            return f"{value:{sign}.{-floor(log10(abs(value)))}f}"
        return f"{value:{sign},.{self.decimals}f}"

    def from_to(self, before: float, after: float) -> str:
        """Two levels with their unit, and enough decimals to tell them apart."""
        kind, fewest = ("%", 1) if self.unit == "share" else ("f", self.decimals)
        for decimals in range(fewest, fewest + 3):
            first, second = (f"{level:,.{decimals}{kind}}" for level in (before, after))
            if first != second or before == after:
                break
        return f"{first} to {second}{f' {self.unit}' if self.unit in ('bits', 'hours') else ''}"

    def cell(self, row: Row | None, column: str, interval: str = "ci", sign: str = "") -> Number:
        """A column of a row, with the margin of the interval in `interval`_low and _high."""
        row = row or {}
        low, high = row.get(f"{interval}_low"), row.get(f"{interval}_high")
        margin = "" if low is None or high is None else self.format((high - low) / 2)
        return Number(self.format(row.get(column), sign), margin)


def load_metrics(connection: Connection) -> dict[str, Metric]:
    """In the order in which they are shown."""
    rows = records(connection, read_sql("report/metrics"))
    return {row.pop("metric"): Metric(**row) for row in rows}


def in_sentence(label: str) -> str:
    """An abbreviation keeps its capitals."""
    return label if label[:2].isupper() else label[:1].lower() + label[1:]


def percent(change: float | None) -> str:
    """A relative change, which never reads as none unless it is."""
    if change is None or not isfinite(change):
        return "n/a"
    if abs(change) < _ROUNDING_ERROR:
        return "0%"
    return f"{Metric(decimals=0 if abs(change) >= 1 else 1).format(100 * change, '+')}%"


def is_base_too_small(unit: str, row: Row) -> bool:
    """Say whether a percentage would mislead, for a row like those of eval.changes."""
    if row["change"] is None or abs(row["baseline_mean"]) < _LEAST_BASE.get(unit, 0):
        return True
    return bool(row["change"] > _MOST_GROWTH or (row["ci_high"] or 0) > 10 * _MOST_GROWTH)


def relative_cell(metric: Metric, row: Row | None) -> Number:
    """From a row like those of eval.changes. Too small a base gives the two levels."""
    if not row or not row["seeds"]:
        return Number("n/a")
    change, low, high = row["change"], row["ci_low"], row["ci_high"]
    if row["mean"] == row["baseline_mean"] and not (change or low):
        return Number(percent(0))
    if is_base_too_small(metric.unit, row):
        written = replace(metric, decimals=1) if metric.unit == "count" else metric
        return Number(f"from {written.from_to(row['baseline_mean'], row['mean'])}")
    if low is None or low == high:
        return Number(percent(change))
    return Number(percent(change), interval=f"{percent(low)} to {percent(high)}")


PLAIN = Metric()
FINE = Metric(decimals=4)
WHOLE = Metric(decimals=0)
