"""eval.comparison with a finding on each row, for the report, the terminal and Dagster alike."""

from dataclasses import dataclass
from itertools import groupby

from pipeline.project_files import read_sql
from pipeline.report.metrics import Metric, load_metrics, percent
from pipeline.storage.database import Connection, records


@dataclass(frozen=True)
class Difference:
    scenario: str
    baseline: str
    metric: str
    baseline_mean: float
    difference: float
    ci_low: float | None
    ci_high: float | None
    seeds: int
    p_value: float | None
    p_adjusted: float | None
    is_established: bool | None
    unit: Metric
    change: float | None = None  # relative, as in eval.changes
    change_low: float | None = None
    change_high: float | None = None

    @property
    def finding(self) -> str:
        if self.is_established:
            way = "higher" if (self.change or self.difference) > 0 else "lower"
            if not self.unit.direction:
                return way
            return "better" if way == self.unit.direction else "worse"
        if self.ci_low is None:
            return "one seed"
        return "identical" if self.ci_low == self.ci_high == 0 else "unclear"

    def in_words(self) -> dict[str, str]:
        """The interval is the change's, which is absolute where the baseline is 0."""
        change, low, high = map(percent, (self.change, self.change_low, self.change_high))
        if self.change is None:
            figures = (self.difference, self.ci_low, self.ci_high)
            change, low, high = (self.unit.format(figure, "+") for figure in figures)
        p = self.p_adjusted
        return {
            "Scenario": self.scenario,
            "Against": self.baseline,
            "Metric": self.unit.label,
            "Baseline": self.unit.format(self.baseline_mean),
            "Difference": self.unit.format(self.difference, "+"),
            "Change": change,
            "95% interval": "none" if self.ci_low is None else f"{low} to {high}",
            "Seeds": str(self.seeds),
            "Corrected p": "n/a" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}",
            "Finding": self.finding,
        }


def differences(connection: Connection) -> list[Difference]:
    metrics, rows = load_metrics(connection), records(connection, read_sql("report/comparison"))
    return [Difference(**row, unit=metrics[row["metric"]]) for row in rows]


def by_scenario(rows: list[Difference]) -> dict[str, list[Difference]]:
    return {name: list(own) for name, own in groupby(rows, lambda row: row.scenario)}
