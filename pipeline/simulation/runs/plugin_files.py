"""The files that a scenario's plug-ins may read: their helpers, and any that they name."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from pipeline.settings.scenario import Scenario, is_plugin
from pipeline.simulation.runs.plugins import load_plugin
from pipeline.simulation.runs.sources import own_sources, texts_in
from pipeline.storage.project import Project

_MOST_IN_A_FOLDER = 10_000
_WRITING = os.O_WRONLY | os.O_TRUNC | os.O_APPEND

_log = logging.getLogger(__name__)
_listeners: list[set[str]] = []


def files_read(project: Project, scenario: Scenario) -> set[Path]:
    """Less those that a plug-in's fingerprint covers, and those that one was seen to write."""
    return _files_named(project, scenario) - _outputs(project)


def scenarios_that_mention(project: Project, *words: str) -> list[str]:
    """Those with a plug-in whose source holds one, so that only their ids rest on what it names."""

    @cache
    def mentions(name: str) -> bool:
        plugin, module = load_plugin(name, project.config_folder), name.partition(":")[0]
        files = {*plugin.files, *own_sources(module, project.config_folder)}
        sources = b"".join(file.read_bytes() for file in files if file.suffix == ".py")
        return not sources or any(word.encode() in sources for word in words)

    scenarios = project.settings.scenarios
    return [name for name, scenario in scenarios.items() if any(map(mentions, scenario.plugins))]


def label(project: Project, file: Path) -> str:
    """A name for the file that holds when the data folder moves."""
    beside = project.config_folder
    return str(file.relative_to(beside) if file.is_relative_to(beside) else file)


@contextmanager
def noting_outputs(project: Project) -> Iterator[None]:
    """Remembers the files that plug-ins write, or a log would outdate the run that wrote it."""
    if not (scenarios := [s for s in project.settings.scenarios.values() if s.plugins]):
        yield
        return
    _listen()
    _listeners.append(opened := set[str]())
    try:
        yield
    finally:
        _listeners.pop()
        written = {Path(path).resolve() for path in opened} - _outputs(project)
        if any(file.exists() and not _is_ours(project, file) for file in written):
            named = {file for scenario in scenarios for file in _files_named(project, scenario)}
            with _output_list(project).open("a", encoding="utf-8") as notes:
                notes.writelines(f"{label(project, file)}\n" for file in written & named)


def _files_named(project: Project, scenario: Scenario) -> set[Path]:
    files: set[Path] = set()
    for name, options in scenario.components.values():
        if not is_plugin(name):
            continue
        plugin = load_plugin(name, project.config_folder)
        sources = own_sources(name.partition(":")[0], project.config_folder)
        given = set(_texts(options))
        found = set(sources)
        # An option may name a helper too, or a folder. In the source, too many words would.
        for text in given:
            found |= own_sources(text.partition(":")[0], project.config_folder).keys()
        for text in given.union(*map(texts_in, sources)):
            for base in (project.config_folder, plugin.home, Path.cwd()):
                # Unlike pathlib's, these answer for a text that could be no path at all.
                path = os.path.join(base, os.path.expanduser(text.replace("\0", "")))  # noqa: PTH111, PTH118
                if os.path.isfile(path):  # noqa: PTH113
                    # An empty file that only the source names is a lock or a marker.
                    if text in given or Path(path).stat().st_size:
                        found.add(Path(path))
                elif text in given and os.path.isdir(path):  # noqa: PTH112
                    found.update(_files_under(project, Path(path).resolve()))
        files |= set(map(Path.resolve, found)) - set(map(Path.resolve, plugin.files))
    return {file for file in files if not _is_ours(project, file)}


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _texts(part)


def _files_under(project: Project, folder: Path) -> list[Path]:
    places = (project.config_folder, project.folder.root, Path.cwd())
    if any(place.is_relative_to(folder) for place in places) or _is_ours(project, folder):
        return []  # such as "/" or ".", which is more likely a separator
    entries = list(islice(folder.rglob("*"), _MOST_IN_A_FOLDER + 1))
    if len(entries) > _MOST_IN_A_FOLDER:
        _log.warning("%s has too many files to watch. After a change, use `run --force`.", folder)
        return []
    return [file for file in entries if file.is_file() and file.suffix != ".pyc"]


def _is_ours(project: Project, path: Path) -> bool:
    """Whether the product writes it."""
    folder = project.folder
    written = (folder.work.parent, folder.warehouse, folder.report, folder.root / "paper")
    return any(map(path.is_relative_to, written))


def _output_list(project: Project) -> Path:
    return project.folder.work / "plugin_outputs.txt"


def _outputs(project: Project) -> set[Path]:
    notes = _output_list(project)
    lines = notes.read_text(encoding="utf-8").splitlines() if notes.exists() else []
    return {project.config_folder / line for line in lines}


@cache  # a hook cannot be removed
def _listen() -> None:
    def hear(event: str, given: tuple[Any, ...]) -> None:
        if _listeners and (event == "os.rename" or (event == "open" and given[2] & _WRITING)):
            path = given[1] if event == "os.rename" else given[0]
            if not isinstance(path, int):
                _listeners[-1].add(os.fsdecode(path))

    sys.addaudithook(hear)
