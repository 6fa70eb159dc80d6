"""For a notebook: whole comparisons or single runs, with no Dagster."""

import logging
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import pandas as pd
from pydantic import ValidationError

from pipeline.errors import InputError
from pipeline.evaluation.build import metrics_of_one_run
from pipeline.orchestration.notebook import evaluated, one_run, run_table
from pipeline.sample.creator_records import load_creator_records
from pipeline.sample.loading import load_replies
from pipeline.settings.model import Settings
from pipeline.settings.options import suggest
from pipeline.settings.scenario import Scenario, as_text
from pipeline.simulation.components import COMPONENTS
from pipeline.simulation.creators.protocol import Profile
from pipeline.simulation.engine.phases import Phase, build_simulation
from pipeline.simulation.platform.rules import Rules
from pipeline.simulation.runs.plugins import load_plugin
from pipeline.simulation.runs.run_writer import RUN_TABLES, write_run
from pipeline.simulation.runs.supplied import supplied
from pipeline.simulation.runs.worlds import Worlds
from pipeline.simulation.setup import Setup
from pipeline.simulation.threads import one_thread
from pipeline.storage.database import CONFIG, Connection, connect, literal, records, replace_table
from pipeline.storage.folder import DataFolder
from pipeline.storage.project import Project
from pipeline.storage.tables import store_rows

__all__ = ["Results", "Run", "compare", "simulate"]

_NAME = "notebook"
_SAMPLE_TABLES = [f"small_youtube.{n}" for n in ("creators", "items", "interactions", "users")]
_RUN_TABLES = (*RUN_TABLES, "contacts", "viewer_departures")
_KEYS = [*COMPONENTS, *(f"{role}_options" for role in COMPONENTS), *Rules.model_fields]

_log = logging.getLogger(__name__)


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
        line = "{scenario} against {baseline}: {verdict}. {reason}"
        verdicts = [line.format(**row) for row in self._tables["eval.decision"].to_pylist()]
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

    They are laid over the `scenario` of the settings file. With none named, they stand alone: the
    run is on the sample in the warehouse, and changes nothing in the folder.
    """
    if scenario is None:
        if config is not None:
            raise InputError("With config, name one of its scenarios as scenario=.")
        return _stand_alone(DataFolder(Path(data).expanduser()), seed, settings)
    wanted = [*_SAMPLE_TABLES, *(f"sim.{name}" for name in _RUN_TABLES)]
    tables, record = one_run(data, config, scenario, seed, settings, wanted)
    return Run(tables, record | {"status": "finished", "is_current": True})


def _stand_alone(folder: DataFolder, seed: int, settings: dict[str, Any]) -> Run:
    scenario, chosen, classes = _resolve(settings, folder.root)
    if folder.config.exists():
        _note_unread(folder.config)
    setup, profiles, tables = _read_warehouse(folder, scenario, seed)
    with TemporaryDirectory() as scratch, one_thread("blas"):
        steps = build_simulation([Phase(1, chosen, profiles)], setup, classes)
        write_run(Path(scratch), _NAME, as_text(scenario.deciding_settings()), setup.world, steps)
        tables |= {f"sim.{name}": run_table(Path(scratch), name) for name in _RUN_TABLES}
    record = {"run_id": _NAME, "scenario": _NAME, "seed": seed, "status": "finished"}
    lengths = scenario.simulation.model_dump(include={"steps", "warmup_steps"})
    return Run(tables, record | lengths | {"is_current": True, "viewers": len(setup.world.viewers)})


@cache
def _note_unread(config: Path) -> None:
    _log.warning("%s is not read. Name one of its scenarios as scenario=, or use compare.", config)


def _resolve(
    settings: dict[str, Any], beside: Path
) -> tuple[Scenario, dict[str, tuple[str, Any]], dict[str, type]]:
    for key in settings.keys() - set(_KEYS):
        raise InputError(f"simulate takes no '{key}'; {suggest(key, _KEYS)}")
    given, classes, own_options = {"creator": "history", **settings}, {}, {}
    for role in COMPONENTS:
        if isinstance(component := given.get(role), type):
            given[role] = f"{role}:{component.__name__}"
            classes[given[role]] = component
            own_options[role] = given.pop(f"{role}_options", {})  # these may be any objects
    rules = {key: given.pop(key) for key in Rules.model_fields if key in given}
    try:
        scenario = Scenario.model_validate(given | {"simulation": rules})
    except ValidationError as error:
        first = error.errors()[0]
        place = "".join(f"{part}: " for part in first["loc"] if part != "simulation")
        raise InputError(place + first["msg"].removeprefix("Value error, ")) from None
    if scenario.needs_llm:
        raise InputError("LLM agents need a cache and limits: name a scenario of the settings.")
    for name in set(scenario.plugins) - classes.keys():
        project = Project(DataFolder(beside), Settings(), beside.resolve())
        classes[name] = supplied(project, load_plugin(name, project.config_folder).factory)
    chosen = {
        role: (name, own_options.get(role, options))
        for role, (name, options) in scenario.components.items()
    }
    return scenario, chosen, classes


def _worlds(connection: Connection, scenario: Scenario) -> Worlds:
    try:
        return Worlds.load(connection, with_fitted=scenario.is_fitted)
    except (duckdb.CatalogException, ValueError):  # no table, or no row
        raise InputError(
            'The warehouse has no fitted world yet. Set world = "fitted" under [simulation], and '
            "use `creatorsim run --until world`."
        ) from None


def _read_warehouse(
    folder: DataFolder, scenario: Scenario, seed: int
) -> tuple[Setup, dict[str, Profile], dict[str, Any]]:
    missing = InputError(f"{folder.root} has no sample yet. Use `creatorsim run --until sample`.")
    if not folder.warehouse.exists():
        raise missing
    # Attached, since DuckDB refuses other options on a file that the notebook has open already.
    with duckdb.connect(config=CONFIG) as connection:
        connection.execute(f"attach {literal(str(folder.warehouse))} as w (read_only); use w")
        schemas = {row["schema_name"] for row in records(connection, "from duckdb_schemas()")}
        if "small_youtube" not in schemas:
            raise missing
        world = _worlds(connection, scenario).draw(scenario.simulation, seed)
        setup = Setup(world, seed, creator_records=load_creator_records(connection, None))
        if scenario.has_contacts:
            try:
                setup = replace(setup, replies=load_replies(connection, world.sample.user_ids))
            except duckdb.CatalogException:  # an earlier release published it
                raise InputError(
                    f"{folder.warehouse} has no replies yet. Use `creatorsim run`."
                ) from None
        profiles = dict.fromkeys(world.creator_ids, Profile("", ""))
        for row in records(connection, "from profiles.creators") if "profiles" in schemas else []:
            texts = row["social_identity"], row["intrinsic_motivation"]
            profiles[row["creator_id"]] = Profile(*texts)
        tables = {name: connection.sql(f"from {name}").to_arrow_table() for name in _SAMPLE_TABLES}
    return setup, profiles, tables
