"""Works out whom an id means, and all else that they go by. It changes nothing."""

import re
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import duckdb

from pipeline.errors import InputError
from pipeline.ingest.listing import is_stray, list_raw
from pipeline.ingest.rows import Source
from pipeline.ingest.staging import define_macros
from pipeline.people.interviews.transcripts import respondent_of
from pipeline.privacy.erasure.calls import has_subject
from pipeline.privacy.erasure.person import Person
from pipeline.privacy.forgotten import Forgotten
from pipeline.privacy.tracing import Trace, has_respondent, mentioning, trace
from pipeline.storage.database import Connection, connect, scalar
from pipeline.storage.project import Project
from pipeline.storage.rewriting import identifier, qualified, text_columns

_HASH = re.compile(r"[0-9a-f]{20}")


def identify(projects: list[Project], given: str, source: str | None) -> tuple[Person, list[Path]]:
    """The person, and the raw files that hold them. `source` is "youtube", "panel" or either."""
    with ExitStack() as stack:
        databases = list(_databases(projects, stack))
        found = {}
        if source != "panel":
            found["youtube"] = _on_youtube(projects, given, databases)
        if source != "youtube":
            found["panel"] = _in_panel(projects, given, databases)
    known = [each for each in found.values() if each.person.ids]
    if len(known) > 1:
        raise InputError(
            f"'{given}' is both a panel respondent and a commenter or creator. Say which with "
            "--source panel or --source youtube. Nothing was changed."
        )
    if not known and any(has_subject(project.calls, given) for project in projects):
        known = [Trace(_by_shape(given, source))]
    if not known:
        raise InputError(
            f"Nobody in {projects[0].folder.root} has the id '{given}', so nothing was changed. "
            "Give a commenter's id as it is in raw/ or its hash in the tables, a channel_id, or "
            "a respondent_id. Case matters."
        )
    person, paths = known[0].person, known[0].paths
    others = [each for each in _sources(projects, is_data=False) if each.path not in paths]
    return person, sorted(paths | set(mentioning(others, person.names(in_logs=True))))


def _on_youtube(projects: list[Project], given: str, databases: list[Connection]) -> Trace:
    salt, forgotten = projects[0].settings.clean.salt, Forgotten.read(projects[0].folder)
    tables = [each for each in databases if "clean.comments" in text_columns(each)]
    found = trace(given, salt, _sources(projects, is_data=True), tables)
    # Someone who has left raw/ may still be in an earlier run, in the history or in the call log.
    with duckdb.connect() as scratch:
        define_macros(scratch, salt)
        hashed = scalar(scratch, "select salted(?)", given)
    person = found.person
    if forgotten.holds("creator", given) or _is_in(databases, "creator_id", given):
        person.channels.add(given)
        person.hashes.add(hashed)
    for each in (given, hashed):
        is_logged = any(has_subject(project.calls, each) for project in projects)
        is_known = is_logged or _is_in(databases, "viewer_id", each)
        if _HASH.fullmatch(each) and (is_known or forgotten.holds("commenter", each)):
            person.hashes.add(each)
            person.authors |= {given} - {each}
    return found


def _in_panel(projects: list[Project], given: str, databases: list[Connection]) -> Trace:
    found = Trace()
    for project in projects:
        for file in list_raw(project.folder.raw):
            if respondent_of(file.path) == given:
                found.person.files.add(file.path)
                found.paths.add(project.folder.raw / file.path)
    found.paths |= {s.path for s in _sources(projects, is_data=True) if has_respondent(s, given)}
    is_listed = Forgotten.read(projects[0].folder).holds("respondent", given)
    if found.paths or is_listed or _is_in(databases, "respondent_id", given):
        found.person.respondents.add(given)
    return found


def _by_shape(given: str, source: str | None) -> Person:
    """Only the call log knows them, and it does not say as what."""
    if source == "youtube" or (source is None and given.startswith("UC")):
        return Person(channels={given})
    return Person(respondents={given})


def _sources(projects: list[Project], is_data: bool) -> list[Source]:
    return [
        Source(project.folder.raw / file.path, project.settings.clean, project.settings.columns)
        for project in projects
        for file in list_raw(project.folder.raw)
        if not (is_data and is_stray(file))
    ]


def _databases(projects: list[Project], stack: ExitStack) -> Iterator[Connection]:
    for path in [projects[0].folder.warehouse, *(p.folder.build_database for p in projects)]:
        try:
            connection = stack.enter_context(connect(path, read_only=True))
        except duckdb.Error:  # it is missing, or damaged and so will be deleted
            continue
        define_macros(connection, projects[0].settings.clean.salt)
        yield connection


def _is_in(databases: list[Connection], column: str, value: str) -> bool:
    query = "select exists (from {} where {} = ?)"
    return any(
        scalar(connection, query.format(qualified(table), identifier(column)), value)
        for connection in databases
        for table, columns in text_columns(connection).items()
        if column in columns
    )
