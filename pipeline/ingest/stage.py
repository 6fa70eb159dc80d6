"""The files under raw/ become the clean tables."""

import logging
import shutil
from collections.abc import Iterable

from pipeline.errors import InputError
from pipeline.gates.check import Check, failures
from pipeline.ingest.exclusions import YOUTUBE_ROLES
from pipeline.ingest.interview_files import respondent_of
from pipeline.ingest.listing import RawFile
from pipeline.ingest.queries import Query, find_queries, query_texts
from pipeline.ingest.rows import KINDS
from pipeline.orchestration.declaration import Stage
from pipeline.privacy.forgotten import Forgotten
from pipeline.privacy.secret import salts_of
from pipeline.settings.model import Settings
from pipeline.storage.database import Connection, records
from pipeline.storage.fingerprints import code_fingerprint, fingerprint
from pipeline.storage.project import Project, holds_no_data

_log = logging.getLogger(__name__)


def settings_read(settings: Settings) -> object:
    panel = settings.panel.model_dump(include={"demographics", "ignore", "waves", "scoring_keys"})
    needed = ["panel" in settings.model_fields_set, settings.individuals.reads_youtube]
    needed += [settings.needs_comments]
    return [settings.clean, settings.columns, settings.demo, panel, needed]


def files_read(project: Project) -> list[object]:
    """The demo's are not among them, as the settings alone decide those."""
    forgotten = Forgotten.read(project.folder).fingerprint(*YOUTUBE_ROLES, "respondent")
    own = (
        []
        if project.folder.is_demo
        else [*_own_files(project), *query_texts(project.config_folder).items()]
    )
    return [*own, *filter(None, [forgotten])]


def queries_of(project: Project) -> list[Query]:
    if project.folder.is_demo:
        return []
    return find_queries(project.config_folder, project.folder.raw, _own_files(project))


def _own_files(project: Project) -> list[RawFile]:
    """All of raw/ but the folders that other stages read themselves."""
    others = tuple(f"{stage.raw_folder}/" for stage in _stages() if stage.raw_folder)
    return [file for file in project.raw_files() if not file.path.startswith(others)]


def _stages() -> Iterable[Stage]:
    from pipeline.orchestration.graph import STAGES  # which imports this module

    return STAGES.values()


def build(project: Project) -> list[Check]:
    from pipeline.ingest.clean import build_clean
    from pipeline.ingest.failed_files import list_failed_files

    folder, settings = project.folder, project.settings
    if folder.is_demo:
        _generate_demo(project)
    if holds_no_data(files := _own_files(project)):
        raise InputError(
            f"There are no data files in {folder.raw}. Put your comments and videos there, or "
            'set source = "demo" on the first line of the settings to use synthetic data.'
        )
    _log.info("clean: reading %s", "synthetic demo data" if folder.is_demo else folder.raw)
    with project.database() as connection:
        forgotten = Forgotten.read(folder)
        tables = [file for file in files if not respondent_of(file.path)]
        options = settings.clean, settings.columns, forgotten, salts_of(project)
        build_clean(connection, folder.raw, tables, project.staging, *options, queries_of(project))
        list_failed_files(connection, settings.clean.max_reject_share)
        added = [check for s in _stages() for check in s.clean(project, connection)]
        if failures(added):
            return added
        return _check(connection, settings, has_interviews=len(tables) < len(files)) + added


def _check(connection: Connection, settings: Settings, *, has_interviews: bool) -> list[Check]:
    from pipeline.ingest.checks import check_clean, check_files

    kinds = {row["kind"] for row in records(connection, "select distinct kind from ops.files")}
    has_people = has_interviews or "panel" in kinds
    if "panel" in settings.model_fields_set and not has_people:
        if failures(checks := check_files(connection)):
            return checks
        raise InputError(
            "The settings have a [panel] table, but no file in raw/ is a panel. Add one with the "
            "column respondent_id, or remove that table."
        )
    if kinds & {*KINDS} and not settings.scenarios and settings.needs_comments:
        _log.info("clean: the settings name no scenario, so none is simulated")
    if not has_people or kinds & {*KINDS} or settings.individuals.reads_youtube:
        checks = check_clean(connection, settings.clean.max_reject_share, settings.needs_comments)
    else:
        checks = check_files(connection)
        if settings.scenarios:
            _log.info("clean: raw/ holds no comments or videos, so no scenario is simulated")
    return checks


def _generate_demo(project: Project) -> None:
    raw, stamp = project.folder.raw, project.folder.work / "raw.stamp"
    wanted = fingerprint(code_fingerprint(), project.settings.demo)
    if raw.is_dir() and stamp.exists() and stamp.read_text() == wanted:
        return
    from pipeline.ingest.demo.tables import write_demo

    stamp.unlink(missing_ok=True)
    shutil.rmtree(raw, ignore_errors=True)
    raw.mkdir()
    write_demo(raw, project.settings.demo)
    stamp.write_text(wanted)


STAGE = Stage(
    name="clean",
    build=build,
    gate_on="clean.comments",
    exit_code=2,
    settings=settings_read,
    files=files_read,
)
