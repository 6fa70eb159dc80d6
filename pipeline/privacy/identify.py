"""Works out whom an id means, and all else that they go by. It changes nothing."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import duckdb
import pyarrow as pa

from pipeline.errors import InputError
from pipeline.ingest.interview_files import respondent_of
from pipeline.ingest.listing import list_raw
from pipeline.ingest.salts import Salts
from pipeline.ingest.staging import define_macros
from pipeline.ingest.values.ids import as_ids
from pipeline.privacy.erasure.calls import has_subject
from pipeline.privacy.erasure.person import Person
from pipeline.privacy.forgotten import Forgotten
from pipeline.privacy.ids import is_universal
from pipeline.privacy.secret import require_secret
from pipeline.privacy.tracing import (
    Side,
    Trace,
    has_respondent,
    hashes_of,
    mentioning,
    raw_sources,
    trace,
)
from pipeline.storage.database import Connection, connect, scalar
from pipeline.storage.project import Project
from pipeline.storage.rewriting import identifier, qualified, text_columns

_SIDES: dict[str | None, set[Side]] = {"viewer": {"viewer"}, "creator": {"creator"}}
_CALLED = {"viewer": "a viewer", "creator": "a creator", "panel": "a panel respondent"}


def identify(projects: list[Project], given: str, source: str | None) -> tuple[Person, list[Path]]:
    """Return the person, and the raw files that hold them.

    `source` is "viewer", "creator", "youtube" for either of those, "panel", or None for any.
    """
    salts = require_secret(projects[0])
    with ExitStack() as stack:
        databases = list(_databases(projects, salts, stack))
        found: dict[str, Trace] = {}
        if source != "panel":
            as_read = as_ids(pa.array([given]))[0].as_py() or given  # 11 for 11.0
            sides: set[Side] = _SIDES.get(source, {"viewer", "creator"})
            found |= _on_youtube(projects, as_read, sides, salts, databases)
        if source in (None, "panel"):
            found["panel"] = _in_panel(projects, given, databases)
    roles = [role for role, each in found.items() if each.person.ids]
    if len(roles) > 1:
        raise InputError(
            f"'{given}' is the id of {' and of '.join(_CALLED[role] for role in roles)}. Say which "
            f"with {' or '.join(f'--source {role}' for role in roles)}. Nothing was changed."
        )
    known = [found[role] for role in roles]
    if (
        not known
        and source != "viewer"
        and any(has_subject(project.calls, given) for project in projects)
    ):
        known = [Trace(_by_shape(given, source))]
    if not known:
        raise InputError(
            f"Nobody in {projects[0].folder.root} has the id '{given}', so nothing was changed. "
            "Give a commenter's id as it is in raw/ or its hash in the tables, a channel_id, or "
            "a respondent_id. Case matters."
        )
    person, paths = known[0].person, known[0].paths
    others = [each for each in raw_sources(projects, is_data=False) if each.path not in paths]
    return person, sorted(paths | set(mentioning(others, person.names(in_logs=True))))


def _on_youtube(
    projects: list[Project], given: str, sides: set[Side], salts: Salts, databases: list[Connection]
) -> dict[str, Trace]:
    """Return the people with this id, by their side of the platform."""
    forgotten = Forgotten.read(projects[0].folder)
    tables = [each for each in databases if "clean.comments" in text_columns(each)]
    found = trace(given, sides, salts, raw_sources(projects, is_data=True), tables)
    person, is_viewer = found.person, bool(found.logged or found.commented_on - found.person.videos)
    # Someone who has left raw/ may still be in an earlier run, in the history or in the call log.
    if "creator" in sides and (
        forgotten.holds("creator", given) or _is_in(databases, "creator_id", given)
    ):
        person.channels.add(given)
        person.hashes |= salts.aliases(given) if is_universal(given) else set()
    for each in hashes_of(given, salts) - person.channels if "viewer" in sides else ():
        is_logged = any(has_subject(project.calls, each) for project in projects)
        is_stored = is_logged or _is_in(databases, "viewer_id", each)
        is_viewer = is_viewer or is_stored
        # Once forgotten, a viewer is no longer a rival to a creator with their id.
        if is_stored or (forgotten.holds("commenter", each) and not person.channels):
            person.hashes.add(each)
            person.authors |= {given} if each in salts.aliases(given) else set()
    if len(sides) == 1 or given not in person.channels or is_universal(given):
        return {"creator" if person.channels else "viewer": found}
    if is_viewer:
        return {"viewer": found, "creator": found}
    # A viewer may yet come with this id, and must not be kept out.
    return _on_youtube(projects, given, {"creator"}, salts, databases)


def _in_panel(projects: list[Project], given: str, databases: list[Connection]) -> Trace:
    found = Trace()
    for project in projects:
        for file in list_raw(project.folder.raw):
            if respondent_of(file.path) == given:
                found.person.files.add(file.path)
                found.paths.add(project.folder.raw / file.path)
    found.paths |= {s.path for s in raw_sources(projects, is_data=True) if has_respondent(s, given)}
    is_listed = Forgotten.read(projects[0].folder).holds("respondent", given)
    if found.paths or is_listed or _is_in(databases, "respondent_id", given):
        found.person.respondents.add(given)
    return found


def _by_shape(given: str, source: str | None) -> Person:
    """Only the call log knows them, and it does not say as what."""
    if source in ("youtube", "creator") or (source is None and given.startswith("UC")):
        return Person(channels={given})
    return Person(respondents={given})


def _databases(projects: list[Project], salts: Salts, stack: ExitStack) -> Iterator[Connection]:
    for path in [projects[0].folder.warehouse, *(p.folder.build_database for p in projects)]:
        try:
            connection = stack.enter_context(connect(path, read_only=True))
        except duckdb.Error:  # it is missing, or damaged and so will be deleted
            continue
        define_macros(connection, salts)
        yield connection


def _is_in(databases: list[Connection], column: str, value: str) -> bool:
    query = "select exists (from {} where {} = ?)"
    return any(
        scalar(connection, query.format(qualified(table), identifier(column)), value)
        for connection in databases
        for table, columns in text_columns(connection).items()
        if column in columns
    )
