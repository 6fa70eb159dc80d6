"""What each stage and run should now be built from, and what Dagster was last told of that.

A version is known before anything runs, and Dagster takes it as an asset's code version. This
module imports no Dagster, so that a command with nothing to do need not either.
"""

import logging
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from pipeline.errors import CreatorsimError
from pipeline.orchestration.graph import STAGES, inputs_of, stages_until
from pipeline.orchestration.publish import is_published
from pipeline.orchestration.receipts import is_current, settings_key, status_of
from pipeline.simulation.runs.plan import plugin_fingerprints
from pipeline.simulation.runs.plugin_files import files_read, label
from pipeline.storage.fingerprints import fingerprint
from pipeline.storage.folder import DataFolder
from pipeline.storage.project import Project
from pipeline.storage.tables import PUBLISH

_log = logging.getLogger(__name__)


class Versions:
    def __init__(self, project: Project) -> None:
        self._project = project
        self.of, self.of_scenario = cache(self._of), cache(self._of_scenario)
        self._plugins = cache(partial(plugin_fingerprints, project))

    def of_runs(self) -> dict[str, str]:
        """By partition key."""
        partitions = self._project.settings.partitions()
        return {key: self.of_scenario(name) for key, (name, _) in partitions.items()}

    def _of(self, name: str) -> str:
        settings = self._project.settings
        if name == PUBLISH:
            return fingerprint([self.of(stage) for stage in STAGES])
        return fingerprint(
            settings_key(STAGES[name], settings),
            _or_its_fault(partial(STAGES[name].files, self._project)),
            [self.of(source) for source in inputs_of(name, settings)],
            name == "simulate" and self.of_runs(),
        )

    def _of_scenario(self, name: str) -> str:
        project, scenario = self._project, self._project.settings.scenarios[name]

        def plugins() -> object:
            files = {label(project, f): f.stat().st_mtime_ns for f in files_read(project, scenario)}
            return [[self._plugins()[plugin] for plugin in sorted(scenario.plugins)], files]

        return fingerprint(
            [self.of(source) for source in inputs_of("simulate", project.settings)],
            scenario.deciding_settings(),
            scenario.plugins and _or_its_fault(plugins),
            scenario.fork_from and self.of_scenario(scenario.fork_from),
        )


def due_steps(project: Project, until: str) -> list[str]:
    """The stages that have work or news for Dagster, and then publishing. Empty if none has."""
    now, versions, due = status_of(project), Versions(project), list[str]()
    for name in stages_until(until, project.settings):
        if (
            set(inputs_of(name, project.settings)) & set(due)
            or not is_current(project, name, now)
            or reported(project.folder, name) != versions.of(name)
        ):
            due.append(name)
        elif name in now.passed:
            if name == "simulate":
                runs = len(project.settings.partitions())
                _log.info("runs: %d of %d were already finished", runs, runs)
            _log.info("%s: up to date", name)
    if due or not is_published(project):
        return [*due, PUBLISH]
    _log.info("publish: up to date")
    return []


def reported(folder: DataFolder, stage: str) -> str:
    note = _note(folder, stage)
    return note.read_text(encoding="utf-8", errors="replace") if note.exists() else ""


def note_reported(folder: DataFolder, stage: str, version: str) -> None:
    _note(folder, stage).parent.mkdir(exist_ok=True)
    _note(folder, stage).write_text(version, encoding="utf-8")


def _note(folder: DataFolder, stage: str) -> Path:
    return folder.dagster_home / "reported" / stage


def _or_its_fault(read: Callable[[], object]) -> object:
    """A plug-in that cannot be loaded stops its own stage, and not the definitions."""
    try:
        return read()
    except CreatorsimError as error:
        return str(error)
