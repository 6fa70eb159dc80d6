"""The verdicts in words, for the report, the terminal and Dagster alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from pipeline.project_files import read_sql
from pipeline.report.blocks import Row
from pipeline.report.grouping import short_labels
from pipeline.report.wording import counted, listed
from pipeline.storage.database import Connection, records

MARKS = {"pass": "passes", "fail": "fails", "open": "open", None: ""}
_MOST_NAMED = 3


@dataclass(frozen=True)
class Verdicts:
    candidates: Sequence[Row] = ()  # eval.decision, the most promising first
    sweeps: Sequence[Row] = ()  # eval.sweep_choice
    swept: Sequence[Row] = ()  # sim.sweeps
    metrics: Sequence[Row] = ()  # eval.decision_metrics

    @classmethod
    def of(cls, connection: Connection) -> Self:
        queries = ("decision", "sweep_choice", "sweeps", "decision_metrics")
        return cls(*(records(connection, read_sql(f"report/{name}")) for name in queries))

    def label(self, scenario: str) -> str:
        own = [row for row in self.swept if row["scenario"] == scenario]
        return short_labels(own).get(scenario, scenario)

    @property
    def headline(self) -> str:
        if not self.candidates:
            return "No verdict: no scenario has a baseline to be compared with."
        sentences: list[str] = []
        for verdict in ("ship", "open", "hold"):
            names = [self.label(c["scenario"]) for c in self.candidates if c["verdict"] == verdict]
            is_short = len(names) <= (_MOST_NAMED if not sentences else 1)
            which = listed(names) if is_short else counted(len(names), "candidate")
            which = f"all {which}" if not is_short and len(names) == len(self.candidates) else which
            sentences += [f"{verdict.capitalize()}: {which}."] if names else []
        return " ".join(sentences)

    def against(self, row: Row) -> str:
        return f"{self.label(row['scenario'])} against {self.label(row['baseline'])}"

    def about_sweep(self, row: Row) -> tuple[str, str]:
        """Its opening words, and the rest."""
        lead = f"Sweep {row['sweep']} against {self.label(row['baseline'])}: {row['verdict']}."
        if not row["scenario"]:
            return lead, row["reason"]
        return lead, (
            f"Best of {row['candidates']} within the guardrails on "
            f"{counted(row['choosing_seeds'], 'seed')} is {self.label(row['scenario'])}. On "
            f"{counted(row['fresh_seeds'], 'fresh seed')}, which had no part in that choice: "
            f"{row['reason']}"
        )
