"""The engine for a notebook: one run at a time, in this process, with no Dagster."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import pandas as pd
import pyarrow.parquet as pq
from pydantic import ValidationError
from threadpoolctl import threadpool_limits

from pipeline.core.components import COMPONENTS
from pipeline.core.creators.protocol import Profile
from pipeline.core.engine.phases import Phase, build_simulation
from pipeline.core.options import suggest
from pipeline.core.setup import Setup
from pipeline.core.world.rules import Rules
from pipeline.errors import InputError
from pipeline.evaluation.build import metrics_of_one_run
from pipeline.runs.plugins import load_plugin
from pipeline.settings.scenario import Scenario, as_text
from pipeline.storage.database import CONFIG, Connection, connect, literal, records, replace_table
from pipeline.storage.folder import DataFolder
from pipeline.storage.run_writer import RUN_TABLES, write_run
from pipeline.storage.sample import load_replies
from pipeline.storage.tables import store_rows
from pipeline.storage.tables import tables as described
from pipeline.storage.worlds import Worlds

__all__ = ["Run", "simulate"]

_NAME = "notebook"
_SAMPLE_TABLES = ("creators", "items", "interactions", "users")
_RUN_TABLES = (*RUN_TABLES, "contacts", "viewer_departures")
_KEYS = [*COMPONENTS, *(f"{role}_options" for role in COMPONENTS), *Rules.model_fields]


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


def simulate(data: str | Path = "data", *, seed: int = 0, **settings: Any) -> Run:
    """One run on the sample in a data folder's warehouse. It changes nothing in the folder.

    `settings` are a scenario's keys. A component may be a name, or your class itself.
    """
    folder = DataFolder(Path(data).expanduser())
    scenario, chosen, classes = _resolve(settings, folder.root)
    setup, profiles, tables = _read_warehouse(folder, scenario, seed)
    with TemporaryDirectory() as scratch, threadpool_limits(1, user_api="blas"):
        steps = build_simulation([Phase(1, chosen, profiles)], setup, classes)
        write_run(Path(scratch), _NAME, as_text(scenario.identity()), setup.world, steps)
        for name in _RUN_TABLES:
            path, schema = (
                Path(scratch) / f"{name}.parquet",
                described()[f"sim.{name}"].arrow_schema,
            )
            tables[f"sim.{name}"] = pq.read_table(path) if path.exists() else schema.empty_table()
    record = {"run_id": _NAME, "scenario": _NAME, "seed": seed, "status": "finished"}
    lengths = scenario.simulation.model_dump(include={"steps", "warmup_steps"})
    return Run(tables, record | lengths | {"is_current": True, "viewers": len(setup.world.viewers)})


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
        raise InputError("LLM agents need the cache and the limits of `creatorsim run`.")
    for name in set(scenario.plugins) - classes.keys():
        classes[name] = load_plugin(name, beside.resolve()).factory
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
        setup = Setup(world, seed)
        if scenario.has_contacts:
            try:
                setup = replace(setup, replies=load_replies(connection))
            except duckdb.CatalogException:  # an earlier release published it
                raise InputError(
                    f"{folder.warehouse} has no replies yet. Use `creatorsim run`."
                ) from None
        profiles = dict.fromkeys(world.creator_ids, Profile("", ""))
        for row in records(connection, "from profiles.creators") if "profiles" in schemas else []:
            texts = row["social_identity"], row["intrinsic_motivation"]
            profiles[row["creator_id"]] = Profile(*texts)
        names = [f"small_youtube.{name}" for name in _SAMPLE_TABLES]
        tables = {name: connection.sql(f"from {name}").to_arrow_table() for name in names}
    return setup, profiles, tables
