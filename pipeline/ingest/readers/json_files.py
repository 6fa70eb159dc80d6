"""JSON: a known export, or else a table of records."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

import pyarrow as pa

from pipeline.ingest.readers import creagent, youtube_api, yt_dlp
from pipeline.ingest.readers.cells import BATCH_ROWS, batch_of, strings
from pipeline.ingest.readers.headers import find_header
from pipeline.ingest.readers.json_values import (
    BROKEN,
    Value,
    is_lines,
    line_values,
    streamed_values,
)
from pipeline.ingest.readers.survey import open_table
from pipeline.ingest.readers.table import Grid
from pipeline.ingest.rows import Batch, Kind, NotData, Source, Unreadable

_EXPORTS = [
    (youtube_api.FORMAT, youtube_api.recognises, youtube_api.rows),
    (yt_dlp.FORMAT, yt_dlp.recognises, yt_dlp.rows),
    (creagent.USERS, creagent.is_user, creagent.user_rows),
    (creagent.PROVIDERS, creagent.is_provider, creagent.provider_rows),
]


def read_json(source: Source, blocks: Iterator[bytes]) -> Iterator[Batch]:
    first = next(blocks)
    has_lines = is_lines(first)
    source.format = "json lines" if has_lines else "json"
    values = (line_values if has_lines else streamed_values)(chain([first], blocks))
    head = list(islice(values, 20))
    if [value.content for value in head] in ([], [{}]):
        raise NotData("is empty.")
    objects = [value.content for value in head if isinstance(value.content, dict)]
    if not objects:
        raise Unreadable("holds no whole JSON object. Export it again, or move it out of raw/.")
    values = chain(head, values)
    for name, recognises, rows in _EXPORTS:
        if any(map(recognises, objects)):
            source.format = name
            yield from _export_batches(rows(source, (value.content for value in values)))
            return
    if len(head) == 1 and creagent.is_profiles(objects[0], source.columns):
        raise NotData("maps names to prose, as CreAgent's provider_profile.json does.")
    if len(head) == 1 and _is_by_column(source, objects[0]):
        yield from _record_batches(source, enumerate(_by_row(objects[0]), 1), "record")
    elif lists := _wrapped_lists(source, objects[0]):
        wrappers = list(values)
        for key in lists:
            records = (record for wrapper in wrappers for record in _unwrap(wrapper, key))
            yield from _record_batches(source, enumerate(records, 1), f"'{key}' record")
    elif has_lines:
        yield from _record_batches(source, ((each.line, each.content) for each in values), "line")
    else:
        yield from _record_batches(source, enumerate((v.content for v in values), 1), "record")


def _is_by_column(source: Source, table: dict[str, Any]) -> bool:
    """Whether it is {column: {row: value}}, as pandas writes a table by default."""
    has_header = find_header([list(table)], source.columns)[0] >= 2
    return has_header and all(isinstance(column, dict) for column in table.values())


def _by_row(table: dict[str, dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for row in dict.fromkeys(chain.from_iterable(table.values())):
        yield {name: column.get(row) for name, column in table.items()}


def _wrapped_lists(source: Source, wrapper: dict[str, Any]) -> list[str]:
    """The keys that hold tables, in an object such as {"comments": [...]}."""
    if find_header([list(wrapper)], source.columns)[0] >= 3:  # it is a record itself
        return []
    return [
        key
        for key, records in wrapper.items()
        if isinstance(records, list)
        and records
        and isinstance(records[0], dict)
        and find_header([list(records[0])], source.columns)[0] >= 2
    ]


def _unwrap(wrapper: Value, key: str) -> list[Any]:
    records = wrapper.content.get(key, []) if isinstance(wrapper.content, dict) else None
    return records if isinstance(records, list) else [BROKEN]


def _record_batches(
    source: Source, numbered: Iterator[tuple[int, Any]], unit: str
) -> Iterator[Batch]:
    keys: dict[str, None] = {}
    while chunk := list(islice(numbered, BATCH_ROWS)):
        records = [record if isinstance(record, dict) else {} for _, record in chunk]
        keys |= dict.fromkeys(chain.from_iterable(records))
        grid = Grid(
            [strings([record.get(key) for record in records]) for key in keys],
            pa.array([position for position, _ in chunk], pa.int64()),
            strings([None if isinstance(each, dict) else "not a JSON object" for _, each in chunk]),
        )
        yield from open_table(source, list(keys), unit).batches(grid)


def _export_batches(rows: Iterable[tuple[Kind, dict[str, Any]]]) -> Iterator[Batch]:
    """Exports nest their rows, so a row's place is its number among those of its kind."""
    waiting: dict[Kind, list[dict[str, Any]]] = defaultdict(list)
    done: Counter[Kind] = Counter()

    def flush(kind: Kind) -> Batch:
        chunk, first = waiting.pop(kind), done[kind] + 1
        done[kind] += len(chunk)
        return batch_of(kind, chunk, kind.removesuffix("s"), range(first, first + len(chunk)))

    for kind, row in rows:
        waiting[kind].append(row)
        if len(waiting[kind]) == BATCH_ROWS:
            yield flush(kind)
    for kind in list(waiting):
        yield flush(kind)
