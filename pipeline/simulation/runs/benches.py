"""Does work on a `Bench` that has the project's plug-ins, as safely as a run would."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from pipeline.sample.creator_records import load_creator_records
from pipeline.sample.loading import load_replies
from pipeline.settings.scenario import Scenario
from pipeline.simulation.arrays import Ints
from pipeline.simulation.runs.plugins import has_notebook_class, load_plugin
from pipeline.simulation.runs.processes import Supervision, in_subprocess
from pipeline.simulation.runs.supplied import supplied
from pipeline.simulation.setup import NO_REPLIES, CreatorRecords, Setup
from pipeline.simulation.threads import one_thread
from pipeline.storage.database import Connection
from pipeline.storage.project import Project
from pipeline.world.fitted.bench import Bench
from pipeline.world.fitted.data import RealPlatform
from pipeline.world.fitted.world import FittedWorld

T = TypeVar("T")


def on_bench(
    name: str,
    work: Callable[[Bench], T],
    scenarios: Sequence[Scenario],
    project: Project,
    connection: Connection,
    data: RealPlatform,
) -> T:
    """`work` runs `scenarios`. With a plug-in it gets a process of its own, so it must pickle."""
    plugins = sorted({plugin for scenario in scenarios for plugin in scenario.plugins})
    replies = NO_REPLIES
    if any(scenario.has_contacts for scenario in scenarios):
        replies = load_replies(connection, data.sample.user_ids)
    known = load_creator_records(connection, project.settings.backtest.cutoff)
    task = partial(_perform, work, project, plugins, replies, known)
    if not plugins or has_notebook_class(plugins):
        return task(lambda: None)
    draft = project.runs.draft(name)
    draft.folder.mkdir(parents=True, exist_ok=True)
    try:
        supervision = Supervision(name, plugins, draft, project.settings.execution)
        return in_subprocess(partial(task, draft.note_progress), supervision)
    finally:
        draft.remove()


def _perform(
    work: Callable[[Bench], T],
    project: Project,
    plugins: Sequence[str],
    replies: Ints,
    known: CreatorRecords,
    after_step: Callable[[], None],
) -> T:
    def setup_for(world: FittedWorld) -> Setup:
        return Setup(world, world.seed, replies=replies, creator_records=known)

    with one_thread("blas"):
        classes = {
            name: supplied(project, load_plugin(name, project.config_folder).factory)
            for name in plugins
        }
        return work(Bench(setup_for, classes, after_step))
