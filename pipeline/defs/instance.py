"""The Dagster instance in the data folder, which the command line and the UI share."""

import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

import dagster as dg
import yaml
from filelock import BaseFileLock, FileLock, Timeout

from pipeline.defs.alerts import post
from pipeline.storage.disk import lack_of_room
from pipeline.storage.folder import DataFolder, write_atomically

_SETTINGS = """\
telemetry:
  enabled: false
nux:
  enabled: false
# Capturing output would take the terminal from `creatorsim run`; its log is in the run's events.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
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
    if not (home / "dagster.yaml").exists():
        with folder.lock():
            _create(home)
    with _open(home) as instance:
        end_abandoned_runs(instance, folder)
        yield instance


def claim(instance: dg.DagsterInstance, folder: DataFolder, run_id: str) -> None:
    """Show that this run's process is alive, by a lock that the system frees when it dies."""
    if _is_own(instance, folder) and run_id not in _claims:
        _claims[run_id] = FileLock(_claim_file(folder, run_id), thread_local=False)
        _claims[run_id].acquire()


@contextmanager
def running(instance: dg.DagsterInstance, folder: DataFolder, run_id: str) -> Iterator[None]:
    """Around a run in this process, from before Dagster knows of it."""
    claim(instance, folder, run_id)
    _drop_events_without_room(instance, folder)
    history = folder.dagster_home / "history"
    with ExitStack() as stack:
        stack.callback(lambda: _claims.pop(run_id).release())
        # Dagster connects anew for each event, and SQLite syncs the disk whenever a file's last
        # connection closes. An idle one on each file spares that.
        instance.all_logs(run_id)  # makes the run's file
        for file in (history / "runs" / "index.db", history / "runs" / f"{run_id}.db"):
            stack.enter_context(closing(sqlite3.connect(file))).execute("pragma schema_version")
        yield


def end_abandoned_runs(instance: dg.DagsterInstance, folder: DataFolder) -> None:
    """Dagster would show a killed run as started for ever, and count it against its queue."""
    if not _is_own(instance, folder):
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


def _drop_events_without_room(instance: dg.DagsterInstance, folder: DataFolder) -> None:
    """Dagster would print each one that a full disk loses. The stage at work reports it once."""
    store = instance.handle_new_event

    def store_if_room(*event: Any, **options: Any) -> None:
        try:
            store(*event, **options)
        except Exception as error:
            if not lack_of_room(folder.work, error):
                raise

    instance.handle_new_event = store_if_room  # type: ignore[method-assign]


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


def _is_own(instance: dg.DagsterInstance, folder: DataFolder) -> bool:
    return not instance.is_ephemeral and Path(instance.root_directory) == folder.dagster_home


def _claim_file(folder: DataFolder, run_id: str) -> Path:
    return folder.dagster_home / "claims" / run_id


def _is_free(file: Path) -> bool:
    try:
        with FileLock(file, blocking=False):
            return True
    except Timeout:
        return False
