"""Finds one person, under every id that they have, in raw/ and the clean tables."""

from collections.abc import Container, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from pipeline.ingest.listing import is_stray, list_raw
from pipeline.ingest.readers.content import unpacked
from pipeline.ingest.readers.detect import read_batches
from pipeline.ingest.readers.survey import SurveySource
from pipeline.ingest.readers.survey_headers import RESPONDENT
from pipeline.ingest.rows import NotData, Source, Unreadable
from pipeline.ingest.salts import Salts
from pipeline.ingest.stage import queries_of
from pipeline.ingest.staging import raw_connection
from pipeline.ingest.values.typed import Converter
from pipeline.privacy.erasure.person import Person
from pipeline.privacy.ids import HASH, UNIVERSAL, is_universal
from pipeline.project_files import read_sql
from pipeline.storage.database import Connection
from pipeline.storage.project import Project

Side = Literal["viewer", "creator"]

_OVERLAP = 1024  # bytes, so that an id is found across two blocks


@dataclass
class Trace:
    person: Person = field(default_factory=Person)
    paths: set[Path] = field(default_factory=set)  # the raw files with rows of theirs
    keys: set[str] = field(default_factory=set)  # each tells one comment of theirs from all others
    commented_on: set[str] = field(default_factory=set)
    logged: set[str] = field(default_factory=set)  # their ids in the log of impressions


def trace(
    given: str, sides: set[Side], salts: Salts, sources: list[Source], tables: list[Connection]
) -> Trace:
    """Follow a raw id or a hash. `tables` hold the clean tables, and know our macros.

    An id leads from one side of the platform to the other only if it is universal.
    """
    found = Trace()
    person = found.person

    def as_viewer() -> set[str]:
        raw = person.authors | set(filter(is_universal, person.channels))
        raw |= {given} if "viewer" in sides else set()
        return {*raw, *person.hashes, *(h for one in raw for h in hashes_of(one, salts))}

    def as_creator() -> dict[str, Any]:
        ids = {given, *filter(is_universal, person.authors), *person.channels}
        channels, hashes = (ids, {given, *person.hashes}) if "creator" in sides else (set(), set())
        return {"channels": channels, "hashes": hashes, "universal": UNIVERSAL}

    def own_hashes() -> set[str]:
        raw = person.authors | set(filter(is_universal, person.channels))
        return {each for one in raw for each in salts.aliases(one)}

    # A viewer who has a creator's id passes for that creator in comments on their videos.
    is_apart = "viewer" not in sides and not is_universal(given)
    namesakes = {given, *salts.aliases(given)} if is_apart else set()
    sought: set[str] = set()
    with closing(raw_connection(salts)) as scratch:
        while True:
            for connection in tables:
                _look(found, connection, "clean_channels", **as_creator())
                person.hashes |= own_hashes()
                known = {"keys": found.keys, "videos": person.videos, "namesakes": namesakes}
                _look(found, connection, "clean_comments", ids=as_viewer(), **known)
            # One reading of raw/ is enough, unless it shows that they go by another id too.
            ids = {given, *person.authors, *person.hashes, *person.channels}
            if all(each in sought or salts.aliases(each) & sought for each in ids - own_hashes()):
                break
            viewer = as_viewer()
            sought = viewer | ids
            known_by_kind: dict[str, dict[str, Any]] = {
                "comments": {"ids": viewer, "keys": found.keys, "namesakes": namesakes},
                "impressions": {"ids": viewer},
                **dict.fromkeys(["videos", "channels"], as_creator()),
            }
            for source in sources:
                for kind in _batches(scratch, source, known_by_kind):
                    if _look(found, scratch, f"raw_{kind}", **known_by_kind[kind]):
                        found.paths.update(source.files)
            person.hashes |= own_hashes()
    for connection in tables:
        _look(found, connection, "lookalikes", ids=person.ids | namesakes, texts=person.texts)
    return found


def hashes_of(given: str, salts: Salts) -> set[str]:
    """Return what the tables may hold for a raw id, or for a hash from before the secret."""
    return salts.aliases(given) | (
        {given, salts.rekeyed(given)} if HASH.fullmatch(given) else set()
    )


def raw_sources(projects: list[Project], is_data: bool) -> list[Source]:
    """Return every raw file, or with `is_data` the files and queries that cleaning reads."""
    sources = []
    for project in projects:
        raw, options = project.folder.raw, (project.settings.clean, project.settings.columns)
        queries = queries_of(project) if is_data else []
        queried = {file for query in queries for file in query.files}
        files = (f for f in list_raw(raw) if f not in queried and not (is_data and is_stray(f)))
        sources += [Source(raw / file.path, *options) for file in files]
        sources += [Source(query.path, *options, query=query) for query in queries]
    return sources


def raw_authors(sources: list[Source], salts: Salts) -> Iterator[str]:
    """Yield the id of each commenter and logged viewer, some more than once."""
    authors = {"comments": "author_id, author_name", "impressions": "viewer_id, null"}
    with closing(raw_connection(salts)) as scratch:
        for source in sources:
            for kind in _batches(scratch, source, authors):
                query = f"select distinct author_of({authors[kind]}) from given"
                yield from (each for (each,) in scratch.execute(query).fetchall() if each)


def has_respondent(source: Source, respondent_id: str) -> bool:
    """Whether the file is a panel with a row of theirs."""
    survey = SurveySource(source.path, source.settings, source.columns)
    with suppress(NotData, Unreadable):
        for batch in read_batches(survey):
            if len(batch):  # a panel's are empty
                return False
    panels = (sheet for sheet in survey.sheets if sheet.kind == "panel")
    places = ((sheet, sheet.names.index(RESPONDENT)) for sheet in panels)
    return any(row.cells[at] == respondent_id for sheet, at in places for row in sheet.rows)


def mentioning(sources: Iterable[Source], names: list[str]) -> Iterator[Path]:
    """The files whose name or bytes hold one of `names`, whether or not they are data."""
    needles = [name.encode(code, "replace") for name in names for code in ("utf-8", "utf-16-le")]
    for source in sources if names else []:
        with suppress(Unreadable):
            end = source.path.name.encode(errors="replace") + b"\n"
            for block in unpacked(source):
                text, end = end + block, block[-_OVERLAP:]
                if any(needle in text for needle in needles):
                    yield source.path
                    break


def _batches(scratch: Connection, source: Source, kinds: Container[str]) -> Iterator[str]:
    """Make each batch of these kinds the table `given`, and yield its kind."""
    converter = Converter(source, lambda: read_batches(replace(source)))
    with suppress(NotData, Unreadable):
        for batch in read_batches(source):
            if len(batch) and batch.kind in kinds:
                scratch.register("given", converter.table(batch))
                yield batch.kind


def _look(found: Trace, connection: Connection, query: str, **known: set[str] | str) -> bool:
    parameters = {name: v if isinstance(v, str) else sorted(v) for name, v in known.items()}
    rows = connection.sql(read_sql(f"forget/{query}"), params=parameters).to_arrow_table()
    person = found.person
    places: dict[str, set[Any]] = {
        "author": person.authors,
        "hash": person.hashes,
        "channel": person.channels,
        "video_id": person.videos,
        "comment_id": person.comments,
        "key": found.keys,
        "commented_on": found.commented_on,
        "logged": found.logged,
        "lookalike": person.lookalikes,
    }
    for name, values in rows.to_pydict().items():
        places.get(name, person.texts).update(filter(None, values))
    return len(rows) > 0
