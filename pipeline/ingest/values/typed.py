"""A reader's batch as a table of fixed types.

Arrow converts a column that is spelled in the standard way. Any other column goes through Python,
once for each distinct value.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from pipeline.ingest import limits
from pipeline.ingest.rows import Batch, Kind, Source, Unreadable
from pipeline.ingest.tables import INPUT_TABLES
from pipeline.ingest.tables.declaration import ValueType
from pipeline.ingest.values import counts, labels, measures, times
from pipeline.ingest.values.mentions import mask_known_names
from pipeline.ingest.values.vectors import VECTOR, VectorParser

_TIME, _COUNT, _TEXT = pa.timestamp("us"), pa.int64(), pa.string()
_ARROW_TYPES = {
    "time": _TIME,
    "count": _COUNT,
    "rate": pa.float64(),
    "seconds": pa.float64(),
    "flag": pa.bool_(),
    "tags": pa.list_(_TEXT),
    "vector": VECTOR,
}
_TYPES: dict[Kind, dict[str, ValueType]] = {
    kind: {column.name: column.type for column in table.columns} | {"fault": "text"}
    for kind, table in INPUT_TABLES.items()
}
# Made once: a folder of small files would spend much of its time converting them.
_ZERO, _NO_TEXT, _NO_TIME = pa.scalar(0, pa.int32()), pa.scalar(None, _TEXT), pa.scalar(None, _TIME)
_EARLIEST, _LATEST = pa.scalar(times.EARLIEST), pa.scalar(times.LATEST)
_NO_VALUE = pa.array(["nan", "na", "n/a", "none", "null", "-", "\\n", "<na>"])
_MUST_PARSE = {c.name for table in INPUT_TABLES.values() for c in table.columns if c.must_parse}
# A missing one rejects its row anyway, or is no loss.
_NOT_COUNTED = ("published_at", "shown_at", "tags", "category_id", "creation_rate")


class Converter:
    """Converts the batches of one file. `reread` is called only if a value is ambiguous."""

    def __init__(self, source: Source, reread: Callable[[], Iterable[Batch]]) -> None:
        self._source, self._reread = source, reread
        settings = source.settings
        date_order = cache(lambda: times.find_date_order(self._all("time"), settings.date_order))
        mark = cache(lambda: counts.find_decimal_mark(self._all("count"), settings.decimal_mark))
        self._parse_time = partial(times.parse_time, date_order=date_order)
        self._parse_count = partial(counts.parse_count, decimal_mark=mark)
        self._parse_vectors = VectorParser()

    def table(self, batch: Batch) -> pa.Table:
        faults: list[pa.Array] = []
        columns = {
            name: self._convert(name, batch, faults)
            if name in batch.columns
            else pa.nulls(len(batch), _ARROW_TYPES.get(value_type, _TEXT))
            for name, value_type in _TYPES[batch.kind].items()
        }
        columns["fault"] = pc.coalesce(columns["fault"], *faults)
        if {"text", "author_name"} <= batch.columns.keys():
            columns["text"] = mask_known_names(columns["text"], columns["author_name"])
        unit = pa.repeat(batch.unit, len(batch))
        return pa.table(columns | {"unit": unit, "place": batch.positions})

    def _convert(self, name: str, batch: Batch, faults: list[pa.Array]) -> pa.Array:
        column, value_type = batch.columns[name], _TYPES[batch.kind][name]
        wanted = _ARROW_TYPES.get(value_type, _TEXT)
        if wanted == VECTOR:
            return self._parse_vectors(column, batch)
        if wanted == _TIME and pa.types.is_timestamp(column.type):
            return _within_range(column.cast(_TIME, safe=False))
        if (numbers := _numbers(column, value_type)) is not None:
            return numbers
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
            values = _each_distinct(texts, _PARSERS[value_type], wanted)
        else:
            return texts
        if name not in _NOT_COUNTED and values.null_count > texts.null_count:
            is_given = pc.and_not(texts.is_valid(), pc.is_in(pc.utf8_lower(texts), _NO_VALUE))
            is_lost = pc.and_(is_given, values.is_null())
            if name in _MUST_PARSE:
                faults.append(pc.if_else(is_lost, f"{name} is not understood", _NO_TEXT))
            else:
                self._source.unparsed[name] += is_lost.true_count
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


def _numbers(column: pa.Array, value_type: ValueType) -> pa.Array | None:
    """A column that the file holds as numbers already, or spells as plain ones."""
    is_number = pa.types.is_integer(column.type) or pa.types.is_floating(column.type)
    if value_type == "flag" and pa.types.is_boolean(column.type):
        return column
    if value_type == "seconds" and pa.types.is_duration(column.type):
        return pc.divide(column.cast(pa.duration("us"), safe=False).cast(_COUNT), 1e6)
    if value_type == "seconds" and (is_number or column.type == _TEXT):
        values = _cast(column, pa.float64())
    elif value_type in ("count", "flag") and pa.types.is_integer(column.type):
        values = _cast(column, _COUNT)
    else:
        return None
    if values is None or pc.is_finite(values).false_count or pc.less(values, _ZERO).true_count:
        return None
    return values.cast(pa.bool_()) if value_type == "flag" else values


_PARSERS: dict[ValueType, Callable[[str], Any]] = {
    "genre": labels.parse_genre,
    "category": labels.parse_category,
    "tags": labels.parse_tags,
    "rate": measures.parse_rate,
    "seconds": measures.parse_seconds,
    "flag": measures.parse_flag,
}
