"""`run --watch`. Starting the libraries is half of a small run, and this process does so once."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from time import sleep

from pipeline.cli.run import run_once
from pipeline.cli.terminal import errors, show_error
from pipeline.errors import CreatorsimError, InputError
from pipeline.ingest.listing import list_raw
from pipeline.orchestration.watch import has_unpublished_data, unbudgeted_model, unfinished_delivery
from pipeline.simulation.runs.plugin_files import files_read
from pipeline.simulation.runs.sources import modules_beside, package_of
from pipeline.simulation.runs.workers import prepare_workers
from pipeline.storage.folder import DataFolder
from pipeline.storage.project import Project

Stamps = dict[Path, tuple[int, int]]

_POLL_SECONDS = 0.3
# Beside the settings. Any module counts, since a plug-in that fails to load may be waiting for it.
_PATTERNS = ("[!.]*.py", "prompts/*/[!.]*", "metrics/[!.]*", "checks/[!.]*")


def keep_running(data: Path, config: Path | None, until: str | None) -> None:
    folder, changed_last_time = DataFolder(data), set[Path]()
    settings_file = config or folder.config

    def inputs() -> object:
        beside = settings_file.resolve().parent
        files = (file for pattern in _PATTERNS for file in beside.glob(pattern))
        return list_raw(folder.raw), _stamps([settings_file, folder.forgotten, *files])

    while True:
        # Before the run reads them, so that a change made meanwhile starts the next.
        seen, named = inputs(), _plugin_files(data, config)
        before = _stamps(named)
        _run(data, config, until)
        after = _stamps(named)
        changed = {file for file, _ in before.items() ^ after.items()}
        # A plug-in may write a file unseen, as from C, and would then start runs without end.
        outputs = {file for file in changed & changed_last_time if file.suffix != ".py"}
        changed_last_time = changed
        errors().print("\nWatching the settings, plug-ins and raw/. Ctrl-C stops.", style="bold")
        while changed <= outputs and (inputs(), _stamps(named)) == (seen, after):
            sleep(_POLL_SECONDS)
        sleep(_POLL_SECONDS)  # an editor saves in several steps
        _wait_for_delivery(data, config)


def _run(data: Path, config: Path | None, until: str | None) -> None:
    try:
        project = Project.open(data, config)
        if reason := unbudgeted_model(project.settings):
            raise InputError(reason)
        try:
            run_once(data, config, until)
        finally:
            prepare_workers(project.settings)
    except (CreatorsimError, OSError) as error:
        show_error(error)


def _wait_for_delivery(data: Path, config: Path | None) -> None:
    told = None
    with suppress(CreatorsimError, OSError):  # the run will report it
        while has_unpublished_data(project := Project.open(data, config)) and (
            reason := unfinished_delivery(project)
        ):
            if reason != told:
                errors().print(told := reason)
            sleep(_POLL_SECONDS)


def _plugin_files(data: Path, config: Path | None) -> set[Path]:
    """Up to the first fault, which the run will report, and with the source that holds it."""
    files = set[Path]()
    with suppress(CreatorsimError, OSError):
        project = Project.open(data, config)
        for scenario in project.settings.scenarios.values():
            for name in scenario.plugins:
                files.update(package_of(name.partition(":")[0], project.config_folder))
                files.update(modules_beside(project.config_folder))
            files.update(files_read(project, scenario))
    return files


def _stamps(files: Iterable[Path]) -> Stamps:
    stamps = {}
    for file in files:
        with suppress(OSError):
            status = file.stat()
            stamps[file] = status.st_size, status.st_mtime_ns
    return stamps
