"""For a notebook: whole comparisons or single runs, with no Dagster."""

from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from pipeline.errors import InputError
from pipeline.evaluation.build import metrics_of_one_run
from pipeline.orchestration.notebook import evaluated, one_run
from pipeline.report.verdicts import other_costs
from pipeline.settings.options import suggest
from pipeline.simulation.runs.run_writer import RUN_TABLES
from pipeline.storage.database import connect, replace_table
from pipeline.storage.tables import store_rows

__all__ = ["Results", "Run", "compare", "simulate"]

_SAMPLE_TABLES = [f"small_youtube.{n}" for n in ("creators", "items", "interactions", "users")]
_RUN_TABLES = (*RUN_TABLES, "contacts", "viewer_departures")


class Results:
    """What the pipeline would publish, held in memory."""

    def __init__(self, tables: dict[str, Any]) -> None:
        self._tables = tables

    @property
    def decision(self) -> pd.DataFrame:
        return self.table("decision")

    @property
    def comparison(self) -> pd.DataFrame:
        return self.table("comparison")

    def table(self, name: str) -> pd.DataFrame:
        """Any `eval` table, such as "ab_test"; or "runs", "scenarios", "steps" or "ab_arms"."""
        known = {full.partition(".")[2]: rows for full, rows in self._tables.items()} | self._tables
        if name not in known:
            raise InputError(f"The results have no table '{name}'; {suggest(name, list(known))}")
        frame: pd.DataFrame = known[name].to_pandas()
        return frame

    def __repr__(self) -> str:
        line = "{scenario} against {baseline}: {verdict}. {reason} {costs}"
        rows = self._tables["eval.decision"].to_pylist()
        verdicts = [line.format(**row, costs=other_costs(row)).strip() for row in rows]
        return "\n".join(verdicts) or "No scenario has a baseline. See table('summary')."


def compare(
    data: str | Path = "data", *, config: str | Path | None = None, **changes: Any
) -> Results:
    """Every scenario and seed of the settings file, as `creatorsim run` would judge them.

    `changes` are laid over the file's tables, as in `simulation={"seeds": 5}`. None takes a key
    out. A component may be your class itself. Runs and replies are shared with the pipeline, but
    nothing is published.
    """
    return Results(evaluated(data, config, changes))


class Run:
    """A finished run, held in memory."""

    def __init__(self, tables: dict[str, Any], record: dict[str, Any]) -> None:
        self._tables, self._record = tables, record

    def table(self, name: str) -> pd.DataFrame:
        """The run's rows of a `sim` table, such as "steps" or "impressions"."""
        if name not in _RUN_TABLES:
            raise InputError(f"A run has no table '{name}'. It has: {', '.join(_RUN_TABLES)}.")
        frame: pd.DataFrame = self._tables[f"sim.{name}"].drop_columns("run_id").to_pandas()
        return frame

    @cached_property
    def metrics(self) -> dict[str, float | None]:
        """Those of `eval.long_term`, from the same SQL."""
        with TemporaryDirectory() as folder:
            database = Path(folder) / "build.duckdb"
            with connect(database) as connection:
                for name, rows in self._tables.items():
                    replace_table(connection, name, rows)
                store_rows(connection, "sim.runs", [self._record])
            return metrics_of_one_run(database)


def simulate(
    data: str | Path = "data",
    *,
    seed: int = 0,
    scenario: str | None = None,
    config: str | Path | None = None,
    **settings: Any,
) -> Run:
    """One run. `settings` are a scenario's keys; a component may be a name, or your class itself.

    They are laid over the `scenario` of the settings file. With none named, they are a new scenario
    at the end of that file.
    """
    wanted = [*_SAMPLE_TABLES, *(f"sim.{name}" for name in _RUN_TABLES)]
    tables, record = one_run(data, config, scenario, seed, settings, wanted)
    return Run(tables, record | {"status": "finished", "is_current": True})
