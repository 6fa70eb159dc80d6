"""One run for each scenario and seed."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import count
from time import monotonic

from pipeline.errors import CreatorsimError, InputError
from pipeline.gates.check import Check, failures
from pipeline.simulation.runs.ab_tests import with_ab_tests
from pipeline.simulation.runs.footprint import Footprint, require_disk, require_memory
from pipeline.simulation.runs.gating import gate_new, gate_stored
from pipeline.simulation.runs.job import Job, Result
from pipeline.simulation.runs.plan import PlannedRun, plan_runs
from pipeline.simulation.runs.workers import perform_all
from pipeline.simulation.runs.worlds import Worlds
from pipeline.storage.fingerprints import code_fingerprint
from pipeline.storage.project import Project

_BATCH_SECONDS = 3

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RunOutcome:
    partition: str
    run_id: str
    was_reused: bool
    checks: list[Check]


def simulate(project: Project, partitions: Sequence[str] | None = None) -> list[RunOutcome]:
    project.settings.require_models()
    with project.folder.lock():
        with project.database() as connection:
            planned = plan_runs(connection, project)
        if unknown := set(partitions or ()) - planned.keys():
            raise InputError(
                f"The settings no longer have {min(unknown)}. Reload the definitions in Dagster."
            )
        run_ids = [run.run_id for run in with_ab_tests(planned).values()]
        project.runs.keep_drafts_of(set(run_ids))
        for file in project.runs.remove_damaged(but=run_ids):
            _log.warning("%s is damaged. No setting asks for that run now, so it is dropped.", file)
        wanted = {key: planned[key] for key in partitions or planned}
        outcomes = bring_up_to_date(project, with_ab_tests(wanted, planned))
    if reused := sum(outcome.was_reused for outcome in outcomes):
        _log.info("runs: %d of %d were already finished", reused, len(outcomes))
    return outcomes


def footprints(project: Project) -> list[Footprint]:
    """Return one for each run of the settings, made or not."""
    settings = project.settings
    if not settings.scenarios:
        return []
    with project.database() as connection:
        worlds = Worlds.load(connection, with_fitted=bool(settings.fitted_scenarios))
    each = [scenario.simulation for scenario in settings.scenarios.values()]
    return [one for rules in each for one in [Footprint.of(worlds.draw(rules, 0))] * rules.seeds]


def bring_up_to_date(project: Project, runs: Mapping[str, PlannedRun]) -> list[RunOutcome]:
    """Make those of the runs that are not stored. One that fails does not stop the others."""
    store = project.runs
    parents = {
        parent.partition: parent
        for run in runs.values()
        if (parent := run.parent) and not store.is_stored(parent.run_id)
    }
    # First, since a fork is held to its parent's tables.
    outcomes = {o.partition: o for o in bring_up_to_date(project, parents)} if parents else {}
    left = [run for partition, run in runs.items() if partition not in outcomes]
    stored = gate_stored(project, [run for run in left if store.is_stored(run.run_id)])
    jobs, orphans = [], []
    for run in left:
        job = Job(project, run.partition, run, code_fingerprint())
        if run.run_id in stored:
            outcomes[run.partition] = RunOutcome(
                run.partition, run.run_id, True, stored[run.run_id]
            )
        elif run.parent and not store.is_finished(run.parent.run_id):
            orphans.append((job, Result(fault=f"Its parent, {run.parent.partition}, failed.")))
        else:
            if file := store.damaged_file(run.run_id):
                _log.warning("%s is damaged or gone, so %s is made again.", file, run.partition)
            store.draft(run.run_id).folder.mkdir(parents=True, exist_ok=True)
            jobs.append(job)
    outcomes |= {outcome.partition: outcome for outcome in _gated(project, orphans)}
    require_disk({job.partition: job.run.world for job in jobs}, project.folder.root)
    for job in () if project.settings.execution.dask_scheduler else jobs:
        require_memory(job.run.name, job.run.world)
    counts = count(1)
    with closing(perform_all(jobs, project.settings.execution)) as results:
        for batch in _batches(results):
            for (job, result), outcome in zip(batch, _gated(project, batch), strict=True):
                outcomes[job.partition], ending = outcome, _ending(outcome, result)
                _log.info("%s: %s (%d of %d)", job.partition, ending, next(counts), len(jobs))
    return [outcomes[partition] for partition in runs]


def _batches(results: Iterable[tuple[Job, Result]]) -> Iterator[list[tuple[Job, Result]]]:
    """Quick runs are gated together, since a suite costs as much on one run as on fifty."""
    batch, due = [], monotonic() + _BATCH_SECONDS
    try:
        for made in results:
            batch.append(made)
            if monotonic() >= due:
                yield batch
                batch, due = [], monotonic() + _BATCH_SECONDS
    except CreatorsimError:  # what stops the rest, such as a spent budget, leaves these finished
        yield batch
        raise
    yield batch


def _gated(project: Project, made: Sequence[tuple[Job, Result]]) -> list[RunOutcome]:
    checks = gate_new(project, made)
    return [RunOutcome(j.partition, j.run.run_id, False, checks[j.run.run_id]) for j, _ in made]


def _ending(outcome: RunOutcome, result: Result) -> str:
    if failures(outcome.checks):
        return "failed"
    made = f"made in {result.seconds:.0f} s"
    return f"{made}, resumed after step {result.resumed_after}" if result.resumed_after else made
