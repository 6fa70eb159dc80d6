"""The files that a user edits or delivers, and waiting for one of them to change.

This one list serves `run --watch` and the UI's reloading. watchfiles says when to compare sizes and
times. They are also compared every two seconds, since a network drive sends no events.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from watchfiles import watch

from pipeline.agents.prompts.wording import defaults
from pipeline.errors import CreatorsimError
from pipeline.ingest.listing import list_raw
from pipeline.simulation.runs.plugin_files import files_read
from pipeline.simulation.runs.sources import modules_beside, package_of
from pipeline.storage.folder import DataFolder
from pipeline.storage.project import Project

_BESIDE_THE_SETTINGS = ("inputs/[!.]*", "metrics/[!.]*", "checks/[!.]*", "prompts/*/[!.]*")
_SETTLE_MS = 200  # an editor saves in several steps
_LOOK_ANYWAY_MS = 2000  # a network drive sends no events


class Inputs:
    """The settings, raw/, forgotten.txt, users' SQL and prompts, and all that plug-ins read."""

    def __init__(self, data: Path, config: Path | None, also: Iterable[Path] = ()) -> None:
        self._folder = folder = DataFolder(data.expanduser().resolve())
        settings = (config or folder.config).resolve()
        self._beside = settings.parent
        self.named = _named_by_settings(data, config)
        self._fixed = {settings, folder.forgotten, *self.named, *also}
        self._seen = self._stamps()

    def changed(self) -> set[Path]:
        """The files that were added, edited or removed since the last look."""
        before, self._seen = self._seen, self._stamps()
        return {file for file, _ in before.items() ^ self._seen.items()}

    def wait(self) -> set[Path]:
        """The next change. No plug-in's code runs meanwhile."""
        places = {self._folder.raw, *(file.parent for file in (*self._fixed, *self._seen))}
        while True:
            # Events only say when to look, so none is lost while nothing listens.
            with suppress(FileNotFoundError):  # a folder went as the watch began
                for _ in watch(
                    *filter(Path.is_dir, places),
                    watch_filter=None,
                    recursive=False,  # work/ is large and busy
                    step=_SETTLE_MS,
                    rust_timeout=_LOOK_ANYWAY_MS,
                    yield_on_timeout=True,
                    ignore_permission_denied=True,
                ):
                    if changed := self.changed():
                        return changed

    def _stamps(self) -> dict[Path, tuple[int, int]]:
        folder, beside, stamps = self._folder, self._beside, {}
        files = {*self._fixed, *(folder.raw / file.path for file in list_raw(folder.raw))}
        files.update(file for pattern in _BESIDE_THE_SETTINGS for file in beside.glob(pattern))
        # Any module counts, since a plug-in that fails to load may be waiting for it.
        files.update(m for m in modules_beside(beside) if not m.is_relative_to(folder.work.parent))
        for file in files:
            with suppress(OSError):
                status = file.stat()
                stamps[file] = status.st_size, status.st_mtime_ns
        return stamps


def changes(data: Path, config: Path | None, also: Iterable[Path] = ()) -> Iterator[set[Path]]:
    """Each change to the inputs, or to the files in `also`, without end."""
    also = tuple(also)
    inputs = Inputs(data, config, also)
    while True:
        changed = inputs.wait()
        inputs = Inputs(data, config, also)  # first, so that a change made meanwhile is the next
        yield changed


def _named_by_settings(data: Path, config: Path | None) -> set[Path]:
    """Those of a plug-in that cannot be loaded are its package alone."""
    files = set[Path]()
    with suppress(CreatorsimError, OSError):  # a run will report it
        project = Project.open(data, config)
        for scenario in project.settings.scenarios.values():
            if scenario.prompts:
                folder = project.config_folder / scenario.prompts
                files.update(folder / f"{key}.txt" for key in defaults())
            for name in scenario.plugins:
                files.update(package_of(name.partition(":")[0], project.config_folder))
            with suppress(CreatorsimError):
                files.update(files_read(project, scenario))
    return files
