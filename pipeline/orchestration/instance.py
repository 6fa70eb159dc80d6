"""The Dagster instance in the data folder, which the command line and the UI share."""

import shutil
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import dagster as dg
import yaml
from dagster._core.execution.backfill import BulkActionStatus  # `get_backfills` takes it
from filelock import BaseFileLock, FileLock, Timeout
from sqlalchemy.exc import DatabaseError

from pipeline.errors import CreatorsimError
from pipeline.orchestration.alerts import post
from pipeline.storage.disk import lack_of_room
from pipeline.storage.folder import DataFolder, write_atomically

OURS = {"creatorsim/job": "refresh"}  # a tag of the jobs that write to the data folder

_SETTINGS = """\
telemetry:
  enabled: false
nux:
  enabled: false
# Capturing output would take the terminal from `creatorsim run`; its log is in the run's events.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
python_logs:
  python_log_level: INFO
"""
_UNDER_WAY = [
    dg.DagsterRunStatus.NOT_STARTED,
    dg.DagsterRunStatus.STARTING,
    dg.DagsterRunStatus.STARTED,
    dg.DagsterRunStatus.CANCELING,
]
_START_SECONDS = 600  # by then a run that the UI launched has reached its first step

_claims: dict[str, BaseFileLock] = {}


@contextmanager
def open_instance(folder: DataFolder) -> Iterator[dg.DagsterInstance]:
    home = folder.dagster_home
    written = home / "dagster.yaml"
    # An earlier release wrote fewer lines. A file that someone has edited stays.
    if not written.exists() or _SETTINGS[:-1].startswith(written.read_text(encoding="utf-8")):
        with folder.lock():
            _create(home)
    try:
        with _open(home) as instance:
            end_abandoned_runs(instance, folder)
            yield instance
    except DatabaseError as error:
        if lack_of_room(folder.work, error):
            raise
        raise CreatorsimError(
            f"Dagster cannot use its files: {error.orig}. Stop `creatorsim ui`, and delete {home}, "
            "which holds only Dagster's own history."
        ) from None


def claim(instance: dg.DagsterInstance, folder: DataFolder, run_id: str) -> None:
    """Show that this run's process is alive, by a lock that the system frees when it dies."""
    if is_own(instance, folder) and run_id not in _claims:
        _claims[run_id] = FileLock(_claim_file(folder, run_id), thread_local=False)
        _claims[run_id].acquire()


@contextmanager
def running(instance: dg.DagsterInstance, folder: DataFolder, run_id: str) -> Iterator[None]:
    """Around a run in this process, from before Dagster knows of it."""
    claim(instance, folder, run_id)
    try:
        yield
    finally:
        _claims.pop(run_id).release()


def is_busy(
    instance: dg.DagsterInstance | None, folder: DataFolder, keys: Collection[dg.AssetKey]
) -> bool:
    """Whether a run or backfill of these assets is under way. Other teams' do not count.

    A run from the UI frees the lock between its steps, and a backfill between its runs.
    """
    if folder.is_locked() or not all(map(_is_free, _claim_file(folder, "*").parent.glob("*"))):
        return True
    if instance is None:
        return False
    runs = instance.get_runs(dg.RunsFilter(statuses=[dg.DagsterRunStatus.QUEUED, *_UNDER_WAY]))
    backfills = instance.get_backfills(status=BulkActionStatus.REQUESTED)
    selections = [*(r.asset_selection for r in runs), *(b.asset_selection for b in backfills)]
    return any(OURS.items() <= run.tags.items() for run in runs) or any(
        key in keys for selection in selections for key in selection or ()
    )


def end_abandoned_runs(instance: dg.DagsterInstance, folder: DataFolder) -> None:
    """Dagster would show a killed run as started for ever, and count it against its queue."""
    if not is_own(instance, folder):
        return  # another deployment watches its own runs
    files = list(_claim_file(folder, "*").parent.glob("*"))
    dead = {file.name: file for file in files if _is_free(file)}
    claimed = {file.name for file in files}
    for record in instance.get_run_records(dg.RunsFilter(statuses=_UNDER_WAY)):
        run, idle = record.dagster_run, time.time() - record.update_timestamp.timestamp()
        if run.run_id in dead or (run.run_id not in claimed and idle > _START_SECONDS):
            instance.report_run_canceled(run, "Its process was stopped. The next run goes on.")
            post(folder.root, f"The run {run.run_id[:8]} did not end: its process was stopped.")
    for file in dead.values():
        file.unlink(missing_ok=True)


def _create(home: Path) -> None:
    if not home.exists():
        # Dagster takes half-made tables for those of an old release, and cannot use them.
        draft = home.with_name(f".{home.name}.draft")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        _open(draft).dispose()
        draft.replace(home)
    write_atomically(home / "dagster.yaml", _SETTINGS)


def _open(home: Path) -> dg.DagsterInstance:
    # Given again, since Dagster finds its settings by a pattern that a bracket in the path breaks.
    return dg.DagsterInstance.local_temp(str(home), yaml.safe_load(_SETTINGS))


def is_own(instance: dg.DagsterInstance, folder: DataFolder) -> bool:
    return not instance.is_ephemeral and Path(instance.root_directory) == folder.dagster_home


def _claim_file(folder: DataFolder, run_id: str) -> Path:
    return folder.dagster_home / "claims" / run_id


def _is_free(file: Path) -> bool:
    try:
        with FileLock(file, blocking=False):
            return True
    except Timeout:
        return False
