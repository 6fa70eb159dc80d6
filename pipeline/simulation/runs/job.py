"""Makes one run, from its last checkpoint on. It may happen in any process, on any machine."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from time import monotonic
from traceback import format_exc
from typing import Any

from pipeline.credentials import remember, without_credentials
from pipeline.errors import CreatorsimError, RunError
from pipeline.llm.client import open_model
from pipeline.llm.embeddings import open_embedder
from pipeline.progress import Progress
from pipeline.settings.scenario import as_text
from pipeline.simulation.engine.events import Step
from pipeline.simulation.engine.journal import WitnessedModel
from pipeline.simulation.engine.phases import build_simulation
from pipeline.simulation.engine.simulation import Agents, Simulation
from pipeline.simulation.runs.draft import Draft
from pipeline.simulation.runs.plan import PlannedRun
from pipeline.simulation.runs.plugins import load_plugin
from pipeline.simulation.runs.supplied import supplied
from pipeline.simulation.setup import Setup
from pipeline.simulation.threads import one_thread
from pipeline.storage.fingerprints import code_fingerprint
from pipeline.storage.project import Project

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    project: Project
    partition: str
    run: PlannedRun
    release: str  # the fingerprint of the code that planned it


@dataclass(frozen=True)
class Result:
    seconds: float = 0
    resumed_after: int = 0  # the step of the checkpoint that it started from
    fault: str | None = None  # why the run failed


def perform(job: Job) -> Result:
    """Leave the run's tables in its draft. What would stop every other run too is raised."""
    store, run_id, started = job.project.runs, job.run.run_id, monotonic()
    draft = store.draft(run_id)
    for scenario in job.project.settings.scenarios.values():  # a worker has not read the settings
        for _, options in scenario.components.values():
            remember(options)
    if job.release != code_fingerprint() or not draft.folder.is_dir():
        raise CreatorsimError(
            f"A worker must have this same release of creatorsim, and see {store.folder} under "
            "that same path. Share the data folder, and restart the workers after an upgrade."
        )
    try:
        # With more threads, BLAS sums in another order, and results would depend on the cores.
        with draft.lock(), one_thread("blas"):
            resumed_after = 0 if draft.whole.is_dir() else _simulate(job, draft)
    except RunError as error:
        _log.debug("%s failed\n%s", job.partition, without_credentials(format_exc()))
        return Result(fault=str(error))
    except (CreatorsimError, OSError):  # a lost model, a spent budget or a full disk
        raise
    except Exception as error:  # noqa: BLE001 (the other runs go on)
        _log.debug("%s raised\n%s", job.partition, without_credentials(format_exc()))
        return Result(fault=without_credentials(f"It raised {error!r}."))
    return Result(monotonic() - started, resumed_after)


def simulation_of(
    project: Project,
    run: PlannedRun,
    substitute: Callable[[Agents], Agents] = lambda agents: agents,
    on_reply: Callable[[int], None] | None = None,
) -> Simulation:
    scenario, classes = run.scenario, {}
    setup = Setup(
        run.world,
        run.seed,
        distilled=run.distilled,
        replies=run.replies,
        creator_records=run.creator_records,
        wording=project.wording_of(run.launch.name if run.launch else run.name),
    )
    if scenario.needs_llm:
        asker: dict[str, Any] = {"run_id": run.run_id, "invocation": project.invocation}
        adapter = run.adapter.folder if run.adapter else None
        model = open_model(scenario.llm, project.calls, **asker, progress=on_reply, adapter=adapter)
        unanswered = {}
        if run.parent and scenario.fork_at:
            unanswered = project.runs.unanswered(run.parent.run_id, before=scenario.fork_at)
        setup = replace(
            setup,
            language_model=WitnessedModel(model, setup.journal, unanswered),
            embedding_model=open_embedder(scenario.llm, project.calls, **asker),
        )
    for name, planned in run.plugins.items():
        plugin = load_plugin(name, project.config_folder)  # afresh, so that runs share no state
        if plugin.fingerprint != planned:
            raise RunError(f"{name} changed after the run was planned, or differs on a worker.")
        is_lent = scenario.creator_llm and name == scenario.creator
        classes[name] = supplied(project, plugin.factory, setup.model if is_lent else None)
    return build_simulation(
        run.phases, setup, classes, scenario.study, scenario.study_options, substitute, run.today
    )


def _simulate(job: Job, draft: Draft) -> int:
    run = job.run
    simulation = simulation_of(job.project, run, on_reply=lambda _: draft.note_progress())
    if state := draft.resume(job.release):
        simulation.restore(state)
    resumed_after, last = simulation.steps_done, run.world.rules.steps
    progress = Progress(job.partition, last, "steps", done=resumed_after)
    interval = job.project.settings.execution.checkpoint_seconds

    sizes = run.world.rules.model_dump(include={"slate_size", "max_item_age"})  # perhaps a log's
    used = run.scenario.deciding_settings() | {f"simulation.{k}": v for k, v in sizes.items()}
    if run.scenario.needs_llm and run.scenario.llm.label in job.project.calls.without_temperature():
        used["llm.temperature"] = None

    def until_a_checkpoint_is_due() -> Iterator[Step]:
        due = monotonic() + interval
        for step in simulation:
            yield step
            progress.advance()
            draft.note_progress()
            # Bad replies are not cached, so a step that met one would be paid for again.
            if simulation.can_save and (monotonic() >= due or step.fell_back):
                return

    while simulation.steps_done < last:
        draft.add_part(as_text(used), run.world, until_a_checkpoint_is_due())
        if simulation.steps_done < last:
            draft.save(job.release, simulation.save())
    draft.join_parts()
    return resumed_after
