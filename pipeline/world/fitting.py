"""Fits the world to the data, under the first scenario that is in it."""

import logging
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from hashlib import sha256

import numpy as np

from pipeline.errors import RunError
from pipeline.sample.creator_records import load_creator_records
from pipeline.sample.loading import data_version, load_replies
from pipeline.settings.scenario import Scenario
from pipeline.simulation.arrays import Ints
from pipeline.simulation.runs.footprint import require_memory
from pipeline.simulation.runs.plugins import has_notebook_class, load_plugin
from pipeline.simulation.runs.processes import Supervision, in_subprocess
from pipeline.simulation.runs.supplied import supplied
from pipeline.simulation.setup import NO_REPLIES, CreatorRecords, Setup
from pipeline.simulation.threads import one_thread
from pipeline.storage.database import Connection
from pipeline.storage.fingerprints import fingerprint
from pipeline.storage.project import Project
from pipeline.storage.tables import store_rows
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
            tuned = _tune(project, connection, data, fit, scenario.without_models(), rules)
        except RunError as error:
            raise RunError(f"The world is fitted under '{name}', which failed. {error}") from error
        world = FittedWorld.of(data, tuned.fit, rules)
        listed = list_parameters(world, rules, settings.targets, tuned)
    listed = with_log_details(connection, listed)
    stored = tuned.fit.model_dump_json()
    key = fingerprint(FITTED_WORLD_VERSION, UPLOAD_MODEL_VERSION, stored, _digest(data))
    row = {"key": key, "scenario": name, "cutoff": cutoff, "items_per_creator": remembered}
    store_rows(connection, "models.world", list(map(asdict, listed)))
    store_rows(connection, "models.world_fit", [row | {"fit": stored}])


def _tune(
    project: Project,
    connection: Connection,
    data: RealPlatform,
    fit: WorldFit,
    today: Scenario,
    rules: FittedRules,
) -> Calibration:
    if today.needs_torch:
        _log.info("world: mf stands in for %s, which is too slow to tune under", today.ranker)
        today = today.with_components(ranker="mf")
    replies = load_replies(connection, data.sample.user_ids) if today.has_contacts else NO_REPLIES
    known = load_creator_records(connection, project.settings.backtest.cutoff)
    work = partial(_calibrate, project, data, fit, today, rules, replies, known)
    if not today.plugins or has_notebook_class(today.plugins):
        return work(lambda: None)
    draft = project.runs.draft("world")
    draft.folder.mkdir(parents=True, exist_ok=True)
    try:
        supervision = Supervision("world", today.plugins, draft, project.settings.execution)
        return in_subprocess(partial(work, draft.note_progress), supervision)
    finally:
        draft.remove()


def _calibrate(
    project: Project,
    data: RealPlatform,
    fit: WorldFit,
    today: Scenario,
    rules: FittedRules,
    replies: Ints,
    known: CreatorRecords,
    after_step: Callable[[], None],
) -> Calibration:
    def setup_for(world: FittedWorld) -> Setup:
        return Setup(world, world.seed, replies=replies, creator_records=known)

    with one_thread("blas"):
        classes = {
            name: supplied(project, load_plugin(name, project.config_folder).factory)
            for name in today.plugins
        }
        chosen, targets = today.components, project.settings.targets
        return calibrate(data, fit, chosen, rules, targets, setup_for, classes, after_step)


def _digest(data: RealPlatform) -> str:
    arrays = [*vars(data.videos).values(), data.item_videos, data.by_age, data.partial]
    arrays += map(np.asarray, data.log.as_arrays().values()) if data.log else []
    numbers = sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()
    return f"{data_version(data.sample)} {data.is_dated} {numbers}"
