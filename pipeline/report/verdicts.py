"""The verdicts in words, for the report, the terminal and Dagster alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from pipeline.project_files import read_sql
from pipeline.report.blocks import Row
from pipeline.report.grouping import short_labels
from pipeline.report.metrics import percent
from pipeline.report.wording import counted, listed
from pipeline.storage.database import Connection, records

FINDINGS = {  # by role and outcome; a guardrail is within or past its margin
    ("primary", "pass"): "better",
    ("primary", "fail"): "worse",
    ("primary", "open"): "open",
    ("guardrail", "pass"): "within",
    ("guardrail", "fail"): "past",
    ("guardrail", "open"): "open",
}
_MOST_NAMED = 2


@dataclass(frozen=True)
class Verdicts:
    candidates: Sequence[Row] = ()  # eval.decision, the most promising first and controls last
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
        """What to do."""
        if not self.candidates:
            return "No verdict: no scenario has a baseline to be compared with."
        real = [row for row in self.candidates if not row["is_control"]]
        if not real:
            return "Nothing to ship: no scenario's results differ from its baseline's."
        names: dict[str, list[str]] = {"ship": [], "hold": [], "open": [], "not judged": []}
        for row in real:
            names[row["verdict"] if row["is_judged"] else "not judged"].append(
                self.label(row["scenario"])
            )
        if len(names["not judged"]) == len(real):
            return f"No verdict: {_named(names['not judged'])} cannot be judged."
        ships = names.pop("ship")
        lead = "Ship nothing." if len(names["hold"]) == len(real) else "Ship nothing yet."
        groups = {"also fit to ship": ships[1:]} | names
        rest = [f"{kind.capitalize()}: {_named(own)}." for kind, own in groups.items() if own]
        return " ".join([f"Ship {ships[0]}." if ships else lead, *rest])

    def against(self, row: Row) -> str:
        return f"{self.label(row['scenario'])} against {self.label(row['baseline'])}"

    def about(self, row: Row) -> tuple[str, str]:
        """Return the opening words on a candidate, and the rest."""
        lead = f"{self.against(row)}: {row['verdict']}."
        return lead, f"{row['reason']} {other_costs(row)}".strip()

    def about_sweep(self, row: Row) -> tuple[str, str]:
        """The same of a sweep. Its choice has the reason, and any advice on seeds."""
        lead = f"Sweep {row['sweep']} against {self.label(row['baseline'])}: {row['verdict']}."
        if not row["scenario"]:
            return lead, f"Doing nothing is best. {row['reason']}"
        text = f"The best of its {row['candidates']} values is {self.label(row['scenario'])}."
        if row["change"] is not None:
            text += (
                " The best of several figures tends to be too high: the value that half of the "
                f"seeds choose gives {percent(row['change'])} on the other half."
            )
        return lead, text


def other_costs(row: Row) -> str:
    """From a row of eval.decision."""
    costs = row["other_costs"]
    return f"Large costs outside the guardrails (exploratory): {costs}." if costs else ""


def _named(names: Sequence[str]) -> str:
    return listed(names) if len(names) <= _MOST_NAMED else counted(len(names), "candidate")
