"""Fits the world to the data, under the first scenario that is in it."""

import logging
from dataclasses import asdict, replace
from functools import partial
from hashlib import sha256
from typing import Any

import numpy as np

from pipeline.errors import RunError
from pipeline.past_tests.responses import Trials, fit_responses
from pipeline.sample.loading import data_version
from pipeline.settings.model import Settings
from pipeline.settings.scenario import Scenario
from pipeline.simulation.components import Chosen
from pipeline.simulation.runs.benches import on_bench
from pipeline.simulation.runs.footprint import require_memory
from pipeline.simulation.threads import one_thread
from pipeline.storage.database import Connection
from pipeline.storage.fingerprints import fingerprint
from pipeline.storage.project import Project
from pipeline.storage.tables import store_rows
from pipeline.world.fitted.bench import Bench
from pipeline.world.fitted.calibration import Calibration, affordable, calibrate
from pipeline.world.fitted.data import RealPlatform
from pipeline.world.fitted.fit import FITTED_WORLD_VERSION, WorldFit
from pipeline.world.fitted.listing import list_parameters
from pipeline.world.fitted.measures import measure
from pipeline.world.fitted.world import FittedWorld, as_logged
from pipeline.world.loading import load_with_log
from pipeline.world.log.tables import with_log_details
from pipeline.world.settings import FittedRules
from pipeline.world.uploads.model import UPLOAD_MODEL_VERSION

_log = logging.getLogger(__name__)


def store_world(project: Project, connection: Connection) -> None:
    settings = project.settings
    name = settings.fitted_scenarios[0]
    scenario, cutoff = settings.scenarios[name], settings.backtest.cutoff
    remembered = settings.sample.in_force().items_per_creator
    rules = scenario.simulation
    assert isinstance(rules, FittedRules)
    data, titles = load_with_log(connection, cutoff, remembered)
    _log.info("world: fitting to %s videos, under the scenario %s", f"{len(titles):,}", name)
    with one_thread("blas"):
        fit = measure(data, titles, as_logged(rules, data).max_item_age)
        require_memory(name, FittedWorld.of(data, fit, affordable(rules, data)))
        try:
            tuned, tests = _tune(project, connection, data, fit, scenario.without_models(), rules)
        except RunError as error:
            raise RunError(f"The world is fitted under '{name}', which failed. {error}") from error
        world = FittedWorld.of(data, tuned.fit, rules)
        listed = list_parameters(world, rules, settings.targets, tuned)
    listed = with_log_details(connection, listed)
    stored = tuned.fit.model_dump_json()
    key = fingerprint(FITTED_WORLD_VERSION, UPLOAD_MODEL_VERSION, stored, _digest(data))
    row = {"key": key, "scenario": name, "cutoff": cutoff, "items_per_creator": remembered}
    store_rows(connection, "models.world", list(map(asdict, listed)))
    store_rows(connection, "models.simulated_tests", tests)
    store_rows(connection, "models.world_fit", [row | {"fit": stored}])


def _tune(
    project: Project,
    connection: Connection,
    data: RealPlatform,
    fit: WorldFit,
    today: Scenario,
    rules: FittedRules,
) -> tuple[Calibration, list[dict[str, Any]]]:
    """Return the rows of models.simulated_tests too."""
    if today.needs_torch:
        _log.info("world: mf stands in for %s, which is too slow to tune under", today.ranker)
        today = today.with_components(ranker="mf")
    work = partial(_calibrate, project.settings, data, fit, today.components, rules)
    return on_bench("world", work, [today], project, connection, data)


def _calibrate(
    settings: Settings,
    data: RealPlatform,
    fit: WorldFit,
    today: Chosen,
    rules: FittedRules,
    bench: Bench,
) -> tuple[Calibration, list[dict[str, Any]]]:
    tuned = calibrate(data, fit, today, rules, settings.targets, bench)
    tested, rows = fit_responses(Trials(bench, data, tuned.fit, today, rules), settings.past_tests)
    return replace(tuned, fit=tuned.fit.model_copy(update={"tested": tested})), rows


def _digest(data: RealPlatform) -> str:
    arrays = [*vars(data.videos).values(), data.item_videos, data.by_age, data.partial]
    arrays += map(np.asarray, data.log.as_arrays().values()) if data.log else []
    numbers = sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()
    return f"{data_version(data.sample)} {data.is_dated} {numbers}"
