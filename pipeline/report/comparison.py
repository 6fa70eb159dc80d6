"""eval.comparison with a finding on each row, for the report, the terminal and Dagster alike."""

from dataclasses import dataclass
from itertools import groupby

from pipeline.project_files import read_sql
from pipeline.report.metrics import Metric, load_metrics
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
    decides: bool = False  # it is the primary metric, and the verdict's own test has settled it

    @property
    def change(self) -> float | None:
        return self.difference / abs(self.baseline_mean) if self.baseline_mean else None

    @property
    def finding(self) -> str:
        if self.is_established:
            return (
                "better" if (self.difference > 0) == (self.unit.direction == "higher") else "worse"
            )
        if self.ci_low is None:
            return "one seed"
        return "identical" if self.ci_low == self.ci_high == 0 else "unclear"

    def in_words(self) -> dict[str, str]:
        low, high = (self.unit.format(end, "+") for end in (self.ci_low, self.ci_high))
        p = self.p_adjusted
        return {
            "Scenario": self.scenario,
            "Against": self.baseline,
            "Metric": self.unit.label,
            "Baseline": self.unit.format(self.baseline_mean),
            "Difference": self.unit.format(self.difference, "+"),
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
