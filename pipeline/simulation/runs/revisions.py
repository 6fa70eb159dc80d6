"""A scenario's revision enters its runs' ids, so that a new one has them made again.

It changes with any file that its plug-ins read, with the edited prompts that it uses, and with
`run --force`.
"""

import logging
from collections.abc import Sequence
from hashlib import file_digest
from pathlib import Path

from pydantic import BaseModel, ValidationError

from pipeline.agents.prompts.editing import in_force
from pipeline.errors import CreatorsimError, InputError
from pipeline.settings.options import suggest
from pipeline.settings.scenario import Scenario
from pipeline.simulation.runs.plugin_files import files_read, label
from pipeline.storage.fingerprints import fingerprint
from pipeline.storage.folder import write_atomically
from pipeline.storage.project import Project

_log = logging.getLogger(__name__)


class _Watch(BaseModel):
    digests: dict[str, str] = {}
    of_files: str = ""


class _Record(BaseModel):
    invocation: str = ""  # that last looked at the files
    watches: dict[str, _Watch] = {}
    forced: dict[str, int] = {}


def current_revisions(project: Project) -> dict[str, str]:
    """Of each scenario that has one. An invocation looks once, so that its ids hold to its end."""
    with project.folder.lock():
        record = _read(project)
        watched = [name for name, own in project.settings.scenarios.items() if own.plugins]
        is_due = record.invocation != project.invocation or set(watched) - record.watches.keys()
        if watched and is_due:
            record.watches |= {name: _look(project, name, record) for name in watched}
            record.invocation = project.invocation
            _write(project, record)
    revisions = {}
    for name, scenario in project.settings.scenarios.items():
        watch = record.watches[name] if name in watched else _Watch()
        if any(parts := (watch.of_files, record.forced.get(name), _edited_prompts(scenario))):
            revisions[name] = fingerprint(*parts)
    return revisions


def outdate(project: Project, names: Sequence[str]) -> None:
    """A sweep's name stands for all of its scenarios."""
    tables = {name: getattr(s, "sweep", name) for name, s in project.settings.scenarios.items()}
    known = list(dict.fromkeys([*tables.values(), *tables]))
    for name in set(names) - set(known):
        hint = suggest(name, known) if known else "the settings have none"
        raise InputError(f"--force: '{name}' is not a scenario; {hint}")
    if chosen := [name for name, table in tables.items() if name in names or table in names]:
        with project.folder.lock():
            record = _read(project)
            record.forced |= {name: record.forced.get(name, 0) + 1 for name in chosen}
            _write(project, record)


def _edited_prompts(scenario: Scenario) -> dict[str, str]:
    """Those that write a creator's profile enter the id through its text."""
    uses = {
        "creagent": scenario.creator == "creagent",
        "creator_memory": scenario.creator == "creagent" and scenario.has_memories,
        "viewer": scenario.viewer == "llm",
        "recagent": scenario.viewer == "recagent",
        "memory": scenario.has_memories,
        "studies": scenario.viewer == "recagent" and scenario.study,
    }
    return {key: text for key, text in in_force().items() if uses.get(key.partition("/")[0])}


def _look(project: Project, name: str, record: _Record) -> _Watch:
    files = sorted(files_read(project, project.settings.scenarios[name]))
    digests = {label(project, file): _digest(file) for file in files}
    if (before := record.watches.get(name)) is None:
        is_same = _runs_came_after(project, name, files)
        before = _Watch()
    else:
        # A file that is still there and is no longer watched has turned out to be an output.
        gone = [f for f in before.digests if not (project.config_folder / f).exists()]
        changed = gone + [file for file in digests if digests[file] != before.digests.get(file)]
        is_same = not changed
        if changed:
            _log.info("runs: %s has changed, which '%s' may read", changed[0], name)
    of_files = fingerprint(digests) if digests else ""
    return _Watch(digests=digests, of_files=before.of_files if is_same else of_files)


def _runs_came_after(project: Project, name: str, files: Sequence[Path]) -> bool:
    """Release 1 watched no such file. Its runs stand if none was touched since they were made."""
    runs = [run["run_id"] for run in project.runs.finished() if run["scenario"] == name]
    made = [(project.runs.folder / run / "steps.parquet").stat().st_mtime for run in runs]
    return bool(made) and all(file.stat().st_mtime <= min(made) for file in files)


def _digest(file: Path) -> str:
    try:
        with file.open("rb") as content:
            return file_digest(content, "sha256").hexdigest()[:16]
    except PermissionError:  # then the plug-in cannot read it either
        return ""


def _path(project: Project) -> Path:
    return project.runs.folder / "revisions.json"


def _read(project: Project) -> _Record:
    path = _path(project)
    try:
        return _Record.model_validate_json(path.read_bytes()) if path.exists() else _Record()
    except ValidationError:
        raise CreatorsimError(
            f"{path} is damaged. Delete it, and give `run --force` each scenario that has a "
            "plug-in or was forced before."
        ) from None


def _write(project: Project, record: _Record) -> None:
    project.runs.folder.mkdir(parents=True, exist_ok=True)
    write_atomically(_path(project), record.model_dump_json())
