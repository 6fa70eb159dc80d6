"""JSON: a known export, or else a table of records."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, NoReturn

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
from pipeline.ingest.readers.names import known_names, plain
from pipeline.ingest.readers.nested import unused_fields
from pipeline.ingest.readers.records import flattened, grid_of
from pipeline.ingest.readers.side_files import looks_like_data
from pipeline.ingest.readers.survey import open_table
from pipeline.ingest.rows import Batch, Kind, NotData, Source, Unreadable

_EXPORTS = [
    (youtube_api.FORMAT, youtube_api.recognises, youtube_api.rows, youtube_api.USED),
    (yt_dlp.FORMAT, yt_dlp.recognises, yt_dlp.rows, yt_dlp.USED),
    (creagent.USERS, creagent.is_user, creagent.user_rows, creagent.USED),
    (creagent.PROVIDERS, creagent.is_provider, creagent.provider_rows, creagent.USED),
]


def read_json(source: Source, blocks: Iterator[bytes]) -> Iterator[Batch]:
    first = next(blocks)
    has_lines = is_lines(first)
    source.format = "json lines" if has_lines else "json"
    source.has_typed_numbers = True
    values = (line_values if has_lines else streamed_values)(chain([first], blocks))
    values = _without_errors(source, values)
    head = list(islice(values, 20))
    objects = [value.content for value in head if isinstance(value.content, dict)]
    if not objects:
        _refuse_other_values(source, [value.content for value in head])
    values = chain(head, values)
    for name, recognises, rows, used in _EXPORTS:
        if any(map(recognises, objects)):
            source.format = name
            for each in objects:
                source.unused |= dict.fromkeys(unused_fields(each, used), True)
            yield from _export_batches(rows(source, (value.content for value in values)))
            return
    if len(head) == 1 and objects[0] and creagent.is_profiles(objects[0], source.columns):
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


def _without_errors(source: Source, values: Iterator[Value]) -> Iterator[Value]:
    """Leaves out the refusals that a script saved in place of results."""
    errors = others = 0
    for value in values:
        if isinstance(value.content, dict) and _is_error(value.content):
            errors += 1
        else:
            others += 1
            yield value
    if errors and not others:
        raise NotData("is an error message that was saved in place of data.")
    if errors:
        source.notes.add(f"Saved error messages that are passed over: {errors}.")


def _is_error(value: dict[str, Any]) -> bool:
    is_alone = len(value) <= 6 and not any(
        isinstance(each, list | dict) and each and key not in ("error", "errors", "details")
        for key, each in value.items()
    )
    has_record = value.keys() & {"text", "author", "author_id", "title", "user_id", "viewer_id"}
    return bool((value.get("error") or value.get("errors")) and is_alone and not has_record)


def _refuse_other_values(source: Source, values: list[Any]) -> NoReturn:
    rows = [strings(each).fill_null("").to_pylist() for each in values if isinstance(each, list)]
    if BROKEN in values or (rows and looks_like_data(source, rows[0], rows[1:])):
        raise Unreadable("holds no whole JSON object. Export it again, or move it out of raw/.")
    raise NotData("holds no records." if values else "is empty.")


def _is_by_column(source: Source, table: dict[str, Any]) -> bool:
    """Whether it is {column: {row: value}}, as pandas writes a table by default."""
    has_header = find_header([list(table)], source.columns)[0] >= 2
    return has_header and all(isinstance(column, dict) for column in table.values())


def _by_row(table: dict[str, dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for row in dict.fromkeys(chain.from_iterable(table.values())):
        yield {name: column.get(row) for name, column in table.items()}


def _wrapped_lists(source: Source, wrapper: dict[str, Any]) -> list[str]:
    """The keys that hold tables, in an object such as {"comments": [...]}."""
    names = list(flattened(wrapper, known_names(source.columns)))
    if find_header([names], source.columns)[0] >= 3:  # it is a record itself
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
    if not isinstance(records, list):
        return [BROKEN]
    video = {name: each for name, each in wrapper.content.items() if plain(name) == "videoid"}
    return [
        each | video
        if video and isinstance(each, dict) and "videoid" not in map(plain, each)
        else each
        for each in records
    ]


def _record_batches(
    source: Source, numbered: Iterator[tuple[int, Any]], unit: str
) -> Iterator[Batch]:
    header, known = dict[str, None](), known_names(source.columns)
    while chunk := list(islice(numbered, BATCH_ROWS)):
        positions, records = zip(*chunk, strict=True)
        grid = grid_of(records, positions, header, known)
        yield from open_table(source, list(header), unit, grid.first_rows()).batches(grid)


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
