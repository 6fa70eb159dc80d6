"""Finds one person, under every id that they have, in raw/ and the clean tables."""

from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from pipeline.ingest.readers.content import unpacked
from pipeline.ingest.readers.detect import read_batches
from pipeline.ingest.readers.survey import SurveySource
from pipeline.ingest.readers.survey_headers import RESPONDENT
from pipeline.ingest.rows import NotData, Source, Unreadable
from pipeline.ingest.staging import raw_connection
from pipeline.ingest.values.typed import Converter
from pipeline.privacy.erasure.person import Person
from pipeline.project_files import read_sql
from pipeline.storage.database import Connection, scalar

_OVERLAP = 1024  # bytes, so that an id is found across two blocks


@dataclass
class Trace:
    person: Person = field(default_factory=Person)
    paths: set[Path] = field(default_factory=set)  # the raw files with rows of theirs
    keys: set[str] = field(default_factory=set)  # each tells one comment of theirs from all others


def trace(given: str, salt: str, sources: list[Source], tables: list[Connection]) -> Trace:
    """`given` is a raw id or a hash. `tables` hold the clean tables, and know our macros."""
    found = Trace()
    person = found.person
    with closing(raw_connection(salt)) as scratch:
        salted = partial(scalar, scratch, "select salted(?)")

        def ids() -> set[str]:
            return {given, salted(given), *person.authors, *person.hashes, *person.channels}

        sought: set[str] = set()
        while True:
            for connection in tables:
                _look(found, connection, "clean_channels", ids=ids())
                person.hashes |= set(map(salted, person.channels))
                known = {"ids": ids(), "keys": found.keys, "videos": person.videos}
                _look(found, connection, "clean_comments", **known)
            # One reading of raw/ is enough, unless it shows that they go by another id too.
            if all(each in sought or salted(each) in sought for each in ids()):
                break
            sought = ids()
            for source in sources:
                _read(found, scratch, source, sought)
            person.hashes |= set(map(salted, person.authors | person.channels))
    for connection in tables:
        _look(found, connection, "lookalikes", ids=person.ids, texts=person.texts)
    return found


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


def _read(found: Trace, scratch: Connection, source: Source, ids: set[str]) -> None:
    converter = Converter(source, lambda: read_batches(replace(source)))
    with suppress(NotData, Unreadable):
        for batch in filter(len, read_batches(source)):
            scratch.register("given", converter.table(batch))
            keys = {"keys": found.keys} if batch.kind == "comments" else {}
            if _look(found, scratch, f"raw_{batch.kind}", ids=ids, **keys):
                found.paths.add(source.path)


def _look(found: Trace, connection: Connection, query: str, **known: set[str]) -> bool:
    parameters = {name: sorted(values) for name, values in known.items()}
    rows = connection.sql(read_sql(f"forget/{query}"), params=parameters).to_arrow_table()
    person = found.person
    places: dict[str, set[Any]] = {
        "author": person.authors,
        "hash": person.hashes,
        "channel": person.channels,
        "video_id": person.videos,
        "comment_id": person.comments,
        "key": found.keys,
        "lookalike": person.lookalikes,
    }
    for name, values in rows.to_pydict().items():
        places.get(name, person.texts).update(filter(None, values))
    return len(rows) > 0
