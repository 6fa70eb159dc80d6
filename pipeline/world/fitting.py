"""Fits the world to the data, under the first scenario that is in it."""

import logging
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from hashlib import sha256

from pipeline.errors import RunError
from pipeline.sample.creator_records import load_creator_records
from pipeline.sample.loading import content_version, data_version, load_replies
from pipeline.settings.scenario import Scenario
from pipeline.simulation.arrays import Ints
from pipeline.simulation.components import COMPONENTS
from pipeline.simulation.runs.plugins import has_notebook_class, load_plugin
from pipeline.simulation.runs.processes import Supervision, in_subprocess
from pipeline.simulation.runs.supplied import supplied
from pipeline.simulation.setup import NO_REPLIES, CreatorRecords, Setup
from pipeline.simulation.threads import one_thread
from pipeline.storage.database import Connection
from pipeline.storage.fingerprints import fingerprint
from pipeline.storage.project import Project
from pipeline.storage.tables import store_rows
from pipeline.world.fitted.calibration import Calibration, calibrate
from pipeline.world.fitted.data import RealPlatform
from pipeline.world.fitted.fit import FITTED_WORLD_VERSION, WorldFit
from pipeline.world.fitted.listing import list_parameters
from pipeline.world.fitted.measures import measure
from pipeline.world.fitted.status_quo import StatusQuo
from pipeline.world.fitted.world import FittedWorld
from pipeline.world.loading import load_platform
from pipeline.world.log.tables import load_logged, with_log_details
from pipeline.world.uploads.model import UPLOAD_MODEL_VERSION

_PLAIN = {"creator": "history", "viewer": "calibrated", "ranker": "mf", "reranker": "none"}

_log = logging.getLogger(__name__)


def store_world(project: Project, connection: Connection) -> None:
    settings = project.settings
    name = settings.fitted_scenarios[0]
    scenario, cutoff = settings.scenarios[name], settings.backtest.cutoff
    remembered = settings.sample.in_force().items_per_creator
    data, titles = load_platform(connection, cutoff, remembered)
    _log.info("world: fitting to %s videos, under the scenario %s", f"{len(titles):,}", name)
    with one_thread("blas"):
        fit = measure(data, titles, scenario.simulation.max_item_age, load_logged(connection))
        tuned = _tune(project, connection, data, fit, scenario.without_models())
        world = FittedWorld.of(data, tuned.fit, scenario.simulation)
        listed = list_parameters(world, settings.targets, tuned.real, tuned.simulated)
    listed = with_log_details(connection, listed)
    stored = tuned.fit.model_dump_json()
    key = fingerprint(FITTED_WORLD_VERSION, UPLOAD_MODEL_VERSION, stored, _digest(data))
    row = {"key": key, "scenario": name, "cutoff": cutoff, "items_per_creator": remembered}
    store_rows(connection, "models.world", list(map(asdict, listed)))
    store_rows(connection, "models.world_fit", [row | {"fit": stored}])


def _tune(
    project: Project, connection: Connection, data: RealPlatform, fit: WorldFit, today: Scenario
) -> Calibration:
    def under(scenario: Scenario) -> Calibration:
        replies = load_replies(connection) if scenario.has_contacts else NO_REPLIES
        known = load_creator_records(connection, project.settings.backtest.cutoff)
        work = partial(_calibrate, project, data, fit, scenario, replies, known)
        if not scenario.plugins or has_notebook_class(scenario.plugins):
            return work(lambda: None)
        draft = project.runs.draft("world")
        draft.folder.mkdir(parents=True, exist_ok=True)
        try:
            supervision = Supervision("world", scenario.plugins, draft, project.settings.execution)
            return in_subprocess(partial(work, draft.note_progress), supervision)
        finally:
            draft.remove()

    if today.needs_torch:
        _log.info("world: mf stands in for %s, which is too slow to tune under", today.ranker)
        today = today.with_components(ranker="mf")
    try:
        return under(today)
    except RunError as error:  # its own runs will fail too, and must not take the others along
        _log.warning("world: tuned under plain mf, as the first scenario failed. %s", error)
        return under(today.with_components(**dict.fromkeys(COMPONENTS, "none") | _PLAIN))


def _calibrate(
    project: Project,
    data: RealPlatform,
    fit: WorldFit,
    scenario: Scenario,
    replies: Ints,
    known: CreatorRecords,
    after_step: Callable[[], None],
) -> Calibration:
    def setup_for(world: FittedWorld) -> Setup:
        return Setup(world, world.seed, replies=replies, creator_records=known)

    today = StatusQuo(scenario.components, scenario.simulation)
    with one_thread("blas"):
        classes = {
            name: supplied(project, load_plugin(name, project.config_folder).factory)
            for name in scenario.plugins
        }
        return calibrate(data, fit, today, project.settings.targets, setup_for, classes, after_step)


def _digest(data: RealPlatform) -> str:
    arrays = [*vars(data.videos).values(), data.item_videos, data.durations, data.by_age]
    numbers = sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()
    return f"{data_version(data.sample)} {content_version(data.sample)} {data.is_dated} {numbers}"
