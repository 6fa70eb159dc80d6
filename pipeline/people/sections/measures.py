"""A panel's numbers and experiments in words, for the report and the terminal alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Self

from pipeline.people.prediction.conditions import CONDITIONS, FITTED_TO_ANSWERS, PEOPLE
from pipeline.people.sections.fidelity import is_established, people
from pipeline.project_files import read_sql
from pipeline.report.blocks import Row
from pipeline.report.metrics import Metric
from pipeline.report.wording import counted
from pipeline.storage.database import Connection, records

EFFECT = Metric(decimals=2)

_ORDER = (PEOPLE, *CONDITIONS)
_FEW_EXPERIMENTS = 10


@dataclass(frozen=True)
class Measures:
    constructs: dict[str, list[Row]]  # by question
    comparisons: list[Row]
    effects: dict[str, list[Row]]  # by experiment
    replication: dict[str, Row]  # by condition
    predicted: dict[str, list[Row]]  # by experiment

    @classmethod
    def read(cls, connection: Connection) -> Self:
        """Within each list, the most grounded condition comes first."""
        effects, comparisons, replication = (
            records(connection, f"from eval.{name} order by all")
            for name in ("experiment_effects", "construct_comparison", "experiment_replication")
        )
        return cls(
            _by("question", records(connection, read_sql("report/constructs"))),
            _in_order(comparisons),
            _by("experiment", effects),
            {row["condition"]: row for row in _in_order(replication)},
            _by("experiment", records(connection, read_sql("report/predicted_effects"))),
        )

    @property
    def main_table(self) -> str | None:
        tables = {
            "eval.predicted_effects": self.predicted,
            "eval.experiment_effects": self.effects,
            "eval.construct_fidelity": self.constructs,
        }
        return next((name for name, rows in tables.items() if rows), None)

    def on_constructs(self) -> str:
        said = []
        against = [row for row in self.comparisons if row["baseline"] == "majority"]
        if lead := next((row for row in against if row["condition"] != "other_person"), None):
            outcome = "cannot be told from"
            if is_established(lead, "ci"):
                outcome = "beats" if lead["difference"] < 0 else "does worse than"
            said.append(
                f"On numbers, the condition {lead['condition']} {outcome} the mean: it is off by "
                f"{lead['error']:.3f} standard deviations against {lead['baseline_error']:.3f}, on "
                f"the same {counted(lead['answers'], 'answer')} of {people(lead['people'])}."
            )
        rows = [row for own in self.constructs.values() for row in own]
        own = [row["correlation"] for row in rows if lead and row["condition"] == lead["condition"]]
        if correlations := [each for each in own if each is not None]:
            said.append(
                f"Its median correlation with people's own answers is {median(correlations):.2f}."
            )
        if not any(row["retest_people"] for row in rows):
            said.append("With answers from one wave, there is no retest and no normalised figure.")
        return " ".join(said)

    def on_experiments(self) -> str:
        if lead := next((c for c in self.replication if c not in FITTED_TO_ANSWERS), None):
            return self.record_of(lead)
        return "No language model was put these experiments, so nothing here is a replication."

    def record_of(self, condition: str) -> str:
        """How far to trust this condition's effects."""
        if (row := self.replication.get(condition)) is None:
            return (
                f"The condition {condition} has no record on experiments that these people took "
                "part in, so nothing says how far to trust it."
            )
        said = [
            f"In {counted(row['experiments'], 'experiment')} that these people took part in, the "
            f"effect under {condition} has people's sign in {row['same_sign']}, and in "
            f"{row['replicated']} its interval also excludes zero."
        ]
        if row["undefined"]:
            said.append(f"In {row['undefined']} it is undefined.")
        if row["exaggeration"] is not None:
            said.append(
                f"Its effects are {row['exaggeration']:.2f} times the size of people's, and miss "
                f"them by {row['mean_absolute_error']:.2f} on average."
            )
        if row["correlation"] is not None:
            is_weak = row["experiments"] - row["undefined"] < _FEW_EXPERIMENTS
            said.append(
                f"The two correlate at {row['correlation']:.2f}"
                + (", though so few experiments make that uncertain." if is_weak else ".")
            )
        return " ".join(said)

    def on_prediction(self, experiment: str) -> str:
        row = self.predicted[experiment][0]
        start = f"For the new question {experiment}, the condition {row['condition']} predicts"
        if row["effect_size"] is None:
            found = f"{start} no effect size, as {row['undefined_reason']}."
        else:
            agents = counted(row["control_people"] + row["treatment_people"], "agent")
            found = (
                f"{start} d = {EFFECT.format(row['effect_size'], '+')} ({effect_span(row)}): a "
                f"mean answer of {row['treatment_mean']:.2f} under the treatment against "
                f"{row['control_mean']:.2f}, from {agents}. No person has answered it."
            )
        return f"{found} {self.record_of(row['condition'])}"


def effect_span(row: Row) -> str:
    if row["effect_size"] is None:
        return str(row["undefined_reason"])
    return f"{row['ci_low']:+.2f} to {row['ci_high']:+.2f}"


def leading(rows: Sequence[Row]) -> Row:
    """Fixed by the order of the conditions, since picking the best would flatter it."""
    return next((r for r in rows if r["condition"] not in (PEOPLE, "other_person")), rows[0])


def _in_order(rows: Sequence[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: _ORDER.index(row["condition"]))


def _by(key: str, rows: Sequence[Row]) -> dict[str, list[Row]]:
    names = dict.fromkeys(row[key] for row in rows)
    return {name: _in_order([row for row in rows if row[key] == name]) for name in names}
