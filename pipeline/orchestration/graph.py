"""The stages that the registry names, and how they rest on one another."""

from importlib import import_module

from pipeline.ingest.listing import list_raw
from pipeline.orchestration.declaration import Stage
from pipeline.orchestration.registry import SUBJECTS
from pipeline.settings.model import Settings
from pipeline.storage.database import Connection, scalar
from pipeline.storage.project import Project
from pipeline.storage.tables import tables_of

_DECLARED: list[Stage] = [import_module(f"{subject}.stage").STAGE for subject in SUBJECTS]

STAGES = {stage.name: stage for stage in _DECLARED}
FIRST, LAST = "clean", "evaluate"


def clean_tables() -> set[str]:
    return {table.name for table in tables_of(FIRST)}


def filled_tables(connection: Connection) -> set[str]:
    """The clean tables that have rows, which decide with the settings which stages are idle."""
    found = (f"select '{name}' as name where exists (from {name})" for name in clean_tables())
    return set(scalar(connection, f"select list(name) from ({' union all '.join(found)})") or ())


def settings_read(stage: Stage, settings: Settings) -> object:
    """With whether they make it idle, which the mere presence of a table may decide."""
    return [stage.settings(settings), stage.is_idle(settings, clean_tables())]


def files_read(stage: Stage, project: Project) -> object:
    if stage.raw_folder is None:
        return stage.files(project)
    return [stage.files(project), list_raw(project.folder.raw / stage.raw_folder)]


def inputs_of(name: str, settings: Settings) -> list[str]:
    unread = STAGES[name].unread_inputs(settings)
    return [source for source in STAGES[name].inputs if source not in unread]


def upstream_of(name: str, settings: Settings) -> list[str]:
    """All that a stage rests on, in order."""
    direct = inputs_of(name, settings)
    found = {*direct, *(earlier for one in direct for earlier in upstream_of(one, settings))}
    return [stage for stage in STAGES if stage in found]


def stages_until(last: str, settings: Settings) -> list[str]:
    """What `run --until` works through. Up to the last stage, that is every branch too."""
    return list(STAGES) if last == LAST else [*upstream_of(last, settings), last]


def stopping_points(settings: Settings) -> list[str]:
    """Runs are never published without their evaluation."""
    return [name for name in STAGES if "simulate" not in stages_until(name, settings)]
