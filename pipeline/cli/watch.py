"""`run --watch`. Starting the libraries is half of a small run, and this process does so once."""

from contextlib import suppress
from pathlib import Path
from time import sleep

from pipeline.cli.run import run_once
from pipeline.cli.terminal import errors, show_error
from pipeline.errors import CreatorsimError, InputError
from pipeline.orchestration.inputs import Inputs
from pipeline.orchestration.watch import has_unpublished_data, unbudgeted_model, unfinished_delivery
from pipeline.simulation.runs.workers import prepare_workers
from pipeline.storage.project import Project

_DELIVERY_SECONDS = 0.5  # a delivery may end by the clock, with no event


def keep_running(data: Path, config: Path | None, until: str | None) -> None:
    changed_last_time = set[Path]()
    while True:
        inputs = Inputs(data, config)  # first, so that a change during the run starts the next
        _run(data, config, until)
        changed = inputs.changed()
        # A plug-in that writes a file which its options name would start runs without end.
        outputs = {f for f in changed & changed_last_time & inputs.named if f.suffix != ".py"}
        changed_last_time = changed
        errors().print("\nWatching the settings, plug-ins and raw/. Ctrl-C stops.", style="bold")
        if changed <= outputs:
            inputs.wait()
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
            sleep(_DELIVERY_SECONDS)
