"""The scenarios of a warehouse, arranged so that many of them can still be read."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from operator import itemgetter

from pipeline.project_files import read_sql
from pipeline.report.blocks import Number, Row
from pipeline.report.comparison import comparisons
from pipeline.report.grouping import Group, Sweep, chart_groups, short_labels, sweeps_along
from pipeline.report.metrics import Metric, load_metrics
from pipeline.report.verdicts import Verdicts
from pipeline.report.wording import counted, listed, span
from pipeline.storage.database import Connection, records


@dataclass(frozen=True)
class Published:
    connection: Connection
    is_synthetic: bool
    has_times: bool
    planned: list[Row]  # every scenario, finished or not

    def rows(self, query: str, *parameters: object) -> list[Row]:
        """From a file in sql/report/."""
        return records(self.connection, read_sql(f"report/{query}"), *parameters)

    def rows_of(self, table: str, scenario: str) -> list[Row]:
        """One scenario's rows of a table in eval."""
        return records(
            self.connection, f"from eval.{table} where scenario = ? order by all", scenario
        )

    @cached_property
    def scenarios(self) -> dict[str, Row]:
        """Those with a finished run."""
        return {row["scenario"]: row for row in self.planned if row["finished"]}

    @cached_property
    def settings(self) -> dict[str, dict[str, str]]:
        """sim.run_settings, by scenario and key."""
        by_scenario = groupby(self.rows("run_settings"), itemgetter("scenario"))
        return {name: {row["key"]: row["value"] for row in own} for name, own in by_scenario}

    def is_fitted(self, scenario: str) -> bool:
        return self.settings.get(scenario, {}).get("simulation.world") == "fitted"

    @cached_property
    def verdicts(self) -> Verdicts:
        return Verdicts.of(self.connection)

    @property
    def judged(self) -> Sequence[Row]:
        return self.verdicts.metrics

    @cached_property
    def impacts(self) -> dict[str, list[Row]]:
        """eval.creator_impact by scenario, from the greatest loss to the greatest gain."""
        return {n: list(own) for n, own in groupby(self.rows("impact"), itemgetter("scenario"))}

    @cached_property
    def metrics(self) -> dict[str, Metric]:
        return load_metrics(self.connection)

    @cached_property
    def comparisons(self) -> list[Row]:
        return comparisons(self.connection)

    @cached_property
    def levels(self) -> dict[tuple[str, str], Row]:
        """eval.summary, by scenario and metric."""
        return {(row["scenario"], row["metric"]): row for row in self.rows("levels")}

    def level(self, scenario: str, metric: str) -> Number:
        return self.metrics[metric].cell(self.levels.get((scenario, metric)), "mean")

    @cached_property
    def swept(self) -> list[Row]:
        return self.rows("sweeps")

    @cached_property
    def sweeps(self) -> list[Sweep]:
        return sweeps_along(self.swept, self.scenarios)

    @cached_property
    def groups(self) -> list[Group]:
        return chart_groups(self.scenarios, self.sweeps)

    @cached_property
    def _labels(self) -> dict[str, str]:
        return short_labels(self.swept)

    def label(self, scenario: str) -> str:
        return self._labels.get(scenario, scenario)

    def labels(self, scenarios: Sequence[str]) -> dict[str, str]:
        return {scenario: self.label(scenario) for scenario in scenarios}

    @property
    def chart_note(self) -> str:
        """A chart travels without the report, so each says this itself."""
        return "Synthetic demo data" if self.is_synthetic else ""

    def runs_behind(self, scenarios: Sequence[str]) -> str:
        """What a table of these scenarios rests on."""
        rows = [self.scenarios[name] for name in scenarios if name in self.scenarios]
        if not rows:
            return ""
        sizes = [
            span([row[column] for row in rows], noun)
            for column, noun in {
                "viewers": "viewer",
                "creators": "creator",
                "steps": "step",
            }.items()
        ]
        creators, viewers, models = (
            listed(list(dict.fromkeys(row[column] for row in rows if row[column])))
            for column in ("creator", "viewer", "model")
        )
        text = (
            f"Simulated with {listed(sizes)}, on {span([r['finished'] for r in rows], 'seed')}. "
            f"Creators: {creators}; viewers: {viewers}; language model: {models or 'none'}."
        )
        if missing := sum(row["seeds"] - row["finished"] for row in self.planned):
            text += f" Left out as failed or missing: {counted(missing, 'run')} of the study."
        return text
