"""The gate on runs: on each new one, and on those that are stored once the gate has changed."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from pipeline.gates.check import Check, failures
from pipeline.gates.check_log import latest_run_checks, record_run_checks
from pipeline.simulation.runs.job import Job, Result
from pipeline.simulation.runs.plan import PlannedRun
from pipeline.storage.database import records
from pipeline.storage.fingerprints import code_fingerprint, fingerprint
from pipeline.storage.project import Project

_KEPT = "The run is kept: loosen the gate to use it, or make it again with `run --force`."


def gate_new(project: Project, made: Sequence[tuple[Job, Result]]) -> dict[str, list[Check]]:
    """By run id. A draft that passes is renamed into place, and one that fails is discarded."""
    store = project.runs
    whole = [(job.run, store.draft(job.run.run_id).whole) for job, r in made if not r.fault]
    checks = _check(project, whole) | {
        job.run.run_id: [Check("the run reaches its last step", "error", False, result.fault)]
        for job, result in made
        if result.fault
    }
    _record(project, checks)
    for job, _ in made:
        draft = store.draft(job.run.run_id)
        if failed := failures(checks[draft.run_id]):
            store.note_failure(draft.run_id, str(failed[0].message))
        else:
            store.keep(draft.whole, job.run.record())
        draft.remove()
    return checks


def gate_stored(project: Project, runs: Sequence[PlannedRun]) -> dict[str, list[Check]]:
    """By run id. One that fails is left out but kept, so that no change of a gate costs a run."""
    store = project.runs
    with project.database() as connection:
        rows = records(connection, "from private.gated_runs where gate = ?", _gate_key(project))
        logged = latest_run_checks(connection)
    known = {row["run_id"] for row in rows}
    checks = _check(project, [(r, store.folder / r.run_id) for r in runs if r.run_id not in known])
    for run_id, own in checks.items():
        failed = failures(own)
        store.note_failure(run_id, f"{failed[0].message} {_KEPT}" if failed else None)
    _record(project, checks)
    return {run.run_id: checks.get(run.run_id) or logged[run.run_id] for run in runs}


def _check(project: Project, runs: Sequence[tuple[PlannedRun, Path]]) -> dict[str, list[Check]]:
    if not runs:
        return {}
    from pipeline.simulation.runs.fork_checks import check_fork
    from pipeline.simulation.runs.run_checks import check_runs

    most = project.settings.gates.max_fallback_share
    found = check_runs([(folder, run.world) for run, folder in runs], most)
    for (run, folder), checks in zip(runs, found, strict=True):
        if run.parent and run.scenario.fork_at and project.runs.is_stored(run.parent.run_id):
            parent = project.runs.folder / run.parent.run_id
            checks += check_fork(folder, parent, run.scenario.fork_at)
    return {run.run_id: checks for (run, _), checks in zip(runs, found, strict=True)}


def _record(project: Project, checks: Mapping[str, list[Check]]) -> None:
    if checks:
        with project.database() as connection:
            record_run_checks(connection, checks)
            connection.execute(
                "insert or replace into private.gated_runs select unnest(?), ?",
                [list(checks), _gate_key(project)],
            )


def _gate_key(project: Project) -> str:
    return fingerprint(code_fingerprint(), project.settings.gates)
