"""eval.comparison with a verdict on each row, for the report, the terminal and Dagster alike."""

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
    seeds_to_settle: int | None
    unit: Metric

    @property
    def verdict(self) -> str:
        if self.is_established:
            return "higher" if self.difference > 0 else "lower"
        if self.ci_low is None:
            return "one seed"
        return "identical" if self.ci_low == self.ci_high == 0 else "open"

    def in_words(self) -> dict[str, str]:
        low, high = (self.unit.format(end, "+") for end in (self.ci_low, self.ci_high))
        p, settle = self.p_adjusted, self.seeds_to_settle if self.verdict == "open" else None
        return {
            "Scenario": self.scenario,
            "Against": self.baseline,
            "Metric": self.unit.label,
            "Baseline": self.unit.format(self.baseline_mean),
            "Difference": self.unit.format(self.difference, "+"),
            "95% interval": "none" if self.ci_low is None else f"{low} to {high}",
            "Seeds": str(self.seeds),
            "Corrected p": "n/a" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}",
            "Verdict": self.verdict,
            "Seeds to settle": f"{settle:,}" if settle else "",
        }


def differences(connection: Connection) -> list[Difference]:
    metrics, rows = load_metrics(connection), records(connection, read_sql("report/comparison"))
    return [Difference(**row, unit=metrics[row["metric"]]) for row in rows]


def by_scenario(rows: list[Difference]) -> dict[str, list[Difference]]:
    return {name: list(own) for name, own in groupby(rows, lambda row: row.scenario)}
