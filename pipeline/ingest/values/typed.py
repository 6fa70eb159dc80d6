"""A reader's batch as a table of fixed types.

Arrow converts a column that is spelled in the standard way. Any other column goes through Python,
once for each distinct value.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from math import isfinite
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from pipeline.ingest import limits
from pipeline.ingest.rows import Batch, Kind, Source, Unreadable
from pipeline.ingest.values import counts, labels, times
from pipeline.ingest.values.mentions import mask_known_names
from pipeline.input_tables import INPUT_TABLES
from pipeline.input_tables.declaration import ValueType

_TIME, _COUNT, _TEXT = pa.timestamp("us"), pa.int64(), pa.string()
_ARROW_TYPES = {
    "time": _TIME,
    "count": _COUNT,
    "rate": pa.float64(),
    "flag": pa.bool_(),
    "tags": pa.list_(_TEXT),
}
_TYPES: dict[Kind, dict[str, ValueType]] = {
    kind: {column.name: column.type for column in table.columns} | {"fault": "text"}
    for kind, table in INPUT_TABLES.items()
}
# Made once: a folder of small files would spend much of its time converting them.
_ZERO, _NO_TEXT, _NO_TIME = pa.scalar(0, pa.int32()), pa.scalar(None, _TEXT), pa.scalar(None, _TIME)
_EARLIEST, _LATEST = pa.scalar(times.EARLIEST), pa.scalar(times.LATEST)
_NO_VALUE = pa.array(["nan", "na", "n/a", "none", "null", "-"])


class Converter:
    """Converts the batches of one file. `reread` is called only if a value is ambiguous."""

    def __init__(self, source: Source, reread: Callable[[], Iterable[Batch]]) -> None:
        self._source, self._reread = source, reread
        settings = source.settings
        date_order = cache(lambda: times.find_date_order(self._all("time"), settings.date_order))
        mark = cache(lambda: counts.find_decimal_mark(self._all("count"), settings.decimal_mark))
        self._parse_time = partial(times.parse_time, date_order=date_order)
        self._parse_count = partial(counts.parse_count, decimal_mark=mark)

    def table(self, batch: Batch) -> pa.Table:
        columns = {
            name: self._convert(name, batch)
            if name in batch.columns
            else pa.nulls(len(batch), _ARROW_TYPES.get(value_type, _TEXT))
            for name, value_type in _TYPES[batch.kind].items()
        }
        if {"text", "author_name"} <= batch.columns.keys():
            columns["text"] = mask_known_names(columns["text"], columns["author_name"])
        unit = pa.repeat(batch.unit, len(batch))
        return pa.table(columns | {"unit": unit, "place": batch.positions})

    def _convert(self, name: str, batch: Batch) -> pa.Array:
        column, value_type = batch.columns[name], _TYPES[batch.kind][name]
        wanted = _ARROW_TYPES.get(value_type, _TEXT)
        if wanted == _TIME and pa.types.is_timestamp(column.type):
            return _within_range(column.cast(_TIME, safe=False))
        try:
            texts = _trimmed(column)
        except pa.ArrowException as error:
            raise Unreadable(
                f"has a {name} column that is not UTF-8 text ({column.type}). Export it as text."
            ) from error
        _check_size(name, texts, batch)
        if wanted == _TIME:
            values = self._times(texts)
        elif wanted == _COUNT:
            values = self._counts(texts)
        elif value_type in _PARSERS:
            return _each_distinct(texts, _PARSERS[value_type], wanted)
        else:
            return texts
        if name != "published_at" and values.null_count > texts.null_count:  # that one rejects
            lost = pc.utf8_lower(texts.filter(values.is_null()).drop_null())
            self._source.unparsed[name] += pc.sum(pc.invert(pc.is_in(lost, _NO_VALUE))).as_py()
        return values

    def _times(self, texts: pa.Array) -> pa.Array:
        for spelling in (pa.timestamp("us", "UTC"), _TIME):
            if (values := _cast(texts, spelling)) is not None:
                return _within_range(values.cast(_TIME))
        return _each_distinct(texts, self._parse_time, _TIME)

    def _counts(self, texts: pa.Array) -> pa.Array:
        is_plain = pc.ascii_is_decimal(texts).false_count == 0
        if is_plain and (values := _cast(texts, _COUNT)) is not None:
            return values
        return _each_distinct(texts, self._parse_count, _COUNT)

    def _all(self, wanted: ValueType) -> Iterator[str]:
        for batch in self._reread():
            for name, column in sorted(batch.columns.items()):
                if _TYPES[batch.kind][name] == wanted:
                    yield from _trimmed(column).drop_null().unique().to_pylist()


def _trimmed(column: pa.Array) -> pa.Array:
    texts = pc.utf8_trim_whitespace(column if column.type == _TEXT else column.cast(_TEXT))
    is_empty = pc.equal(pc.binary_length(texts), _ZERO)
    return pc.if_else(is_empty, _NO_TEXT, texts) if is_empty.true_count else texts


def _check_size(name: str, texts: pa.Array, batch: Batch) -> None:
    if texts.nbytes <= limits.FIELD_BYTES:
        return
    index = pc.index(pc.greater(pc.binary_length(texts), limits.FIELD_BYTES), True).as_py()
    if index >= 0:
        raise Unreadable(
            f"has a field above the limit of {limits.FIELD_BYTES // limits.MB} MB: {name} at "
            f"{batch.unit} {batch.positions[index]}. Correct or remove it."
        )


def _cast(texts: pa.Array, wanted: pa.DataType) -> pa.Array | None:
    try:
        texts[:8].cast(wanted)  # a cast that fails is slow on a long column
        return texts.cast(wanted)
    except pa.ArrowInvalid:
        return None


def _within_range(values: pa.Array) -> pa.Array:
    inside = pc.and_(pc.greater_equal(values, _EARLIEST), pc.less(values, _LATEST))
    return pc.if_else(inside, values, _NO_TIME)


def _each_distinct(texts: pa.Array, parse: Callable[[str], Any], wanted: pa.DataType) -> pa.Array:
    coded = texts.dictionary_encode()
    parsed = [parse(text) for text in coded.dictionary.to_pylist()]
    return pa.array(parsed, wanted).take(coded.indices)


def _parse_rate(text: str) -> float | None:
    try:
        rate = float(text)
    except ValueError:
        return None
    return rate if isfinite(rate) and rate >= 0 else None


_PARSERS: dict[ValueType, Callable[[str], Any]] = {
    "genre": labels.parse_genre,
    "category": labels.parse_category,
    "tags": labels.parse_tags,
    "rate": _parse_rate,
    "flag": "true".__eq__,
}
