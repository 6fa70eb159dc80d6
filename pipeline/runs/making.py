"""One run for each scenario and seed, gated one by one."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass

from pipeline.errors import InputError
from pipeline.project.fingerprints import code_fingerprint
from pipeline.project.project import Project
from pipeline.quality.check_log import latest_checks, record_checks
from pipeline.quality.checks import Check, failures
from pipeline.runs.job import Job, Result
from pipeline.runs.plan import PlannedRun, plan_runs
from pipeline.runs.workers import perform_all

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
        run_ids = [run.run_id for run in planned.values()]
        project.runs.keep_drafts_of([one for one in run_ids if not project.runs.is_finished(one)])
        outcomes = bring_up_to_date(project, {key: planned[key] for key in partitions or planned})
    if reused := sum(outcome.was_reused for outcome in outcomes):
        _log.info("runs: %d of %d were already finished", reused, len(outcomes))
    return outcomes


def bring_up_to_date(project: Project, runs: Mapping[str, PlannedRun]) -> list[RunOutcome]:
    """Make those of the runs that are not finished. One that fails does not stop the others."""
    parents = {
        parent.partition: parent
        for run in runs.values()
        if (parent := run.parent) and not project.runs.is_finished(parent.run_id)
    }
    # First, since a fork is held to its parent's tables.
    outcomes = {o.partition: o for o in bring_up_to_date(project, parents)} if parents else {}
    jobs, orphans = [], []
    with project.database() as connection:
        for partition, run in runs.items():
            job = Job(project, partition, run, code_fingerprint())
            if partition in outcomes:
                continue
            if project.runs.is_finished(run.run_id):
                checks = latest_checks(connection, "run", run.run_id)
                outcomes[partition] = RunOutcome(partition, run.run_id, True, checks)
            elif run.parent and not project.runs.is_finished(run.parent.run_id):
                orphans.append((job, Result(fault=f"Its parent, {run.parent.partition}, failed.")))
            else:
                project.runs.draft(run.run_id).folder.mkdir(parents=True, exist_ok=True)
                jobs.append(job)
    outcomes |= {job.partition: _gate(job, result) for job, result in orphans}
    with closing(perform_all(jobs, project.settings.execution)) as results:
        for count, (job, result) in enumerate(results, start=1):
            outcome = outcomes[job.partition] = _gate(job, result)
            ending = _ending(outcome, result)
            _log.info("%s: %s (%d of %d)", job.partition, ending, count, len(jobs))
    return [outcomes[partition] for partition in runs]


def _gate(job: Job, result: Result) -> RunOutcome:
    from pipeline.quality.fork import check_fork
    from pipeline.quality.run import check_run

    project, run = job.project, job.run
    draft = project.runs.draft(run.run_id)
    if result.fault:
        checks = [Check("the run reaches its last step", "error", False, result.fault)]
    else:
        checks = check_run(draft.whole, run.world, project.settings.gates.max_fallback_share)
        if run.parent and run.scenario.fork_at:
            parent = project.runs.folder / run.parent.run_id
            checks += check_fork(draft.whole, parent, run.scenario.fork_at)
    with project.database() as connection:
        record_checks(connection, "run", checks, run.run_id)
    if failed := failures(checks):
        project.runs.note_failure(run.run_id, str(failed[0].message))
    else:
        project.runs.keep(draft.whole, run.record())
    draft.remove()
    return RunOutcome(job.partition, run.run_id, False, checks)


def _ending(outcome: RunOutcome, result: Result) -> str:
    if failures(outcome.checks):
        return "failed"
    made = f"made in {result.seconds:.0f} s"
    return f"{made}, resumed after step {result.resumed_after}" if result.resumed_after else made
