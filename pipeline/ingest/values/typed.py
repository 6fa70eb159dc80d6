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
from pipeline.ingest.settings import DecimalMark
from pipeline.ingest.tables import INPUT_TABLES
from pipeline.ingest.tables.declaration import ValueType
from pipeline.ingest.values import counts, labels, measures, times
from pipeline.ingest.values.ids import holds_any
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
_NO_VALUE = pa.array(
    ["nan", "nat", "na", "n/a", "none", "null", "-", "-1", "-1.0", "\\n", "\\\\n", "<na>"]
)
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
        self._length_mark = cache(self._find_length_mark)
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
        if (values := _numbers(column, value_type)) is not None:
            return values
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
        elif value_type == "seconds":
            values = self._lengths(texts, is_spelled=column.type == _TEXT)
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
        if (numbers := _cast(texts, _COUNT)) is not None and (values := _epochs(numbers)):
            return values
        standard = texts
        if holds_any(texts, b"U"):  # as Go and BigQuery write
            standard = pc.replace_substring(
                pc.replace_substring(texts, " +0000 UTC", ""), " UTC", ""
            )
        for spelling in (pa.timestamp("us", "UTC"), _TIME):
            if (values := _cast(standard, spelling)) is not None:
                return _within_range(values.cast(_TIME))
        return _each_distinct(texts, self._parse_time, _TIME)

    def _lengths(self, texts: pa.Array, *, is_spelled: bool) -> pa.Array:
        mark: Callable[[], DecimalMark] = self._length_mark if is_spelled else lambda: "."
        values = _cast(texts, pa.float64())
        if values is not None and (values := _numbers(values, "seconds")) is not None:
            pattern = f"^{measures.OPEN_LENGTH}$"
            is_open = holds_any(texts, b".") and pc.match_substring_regex(texts, pattern).true_count
            if not is_open or mark() == ".":
                return values
        parse = partial(measures.parse_seconds, decimal_mark=mark)
        return _each_distinct(texts, parse, pa.float64())

    def _find_length_mark(self) -> DecimalMark:
        source = self._source
        if source.has_typed_numbers:
            return "."
        return measures.find_length_mark(
            self._all("seconds"), self._all("count"), source.settings.decimal_mark, source.separator
        )

    def _counts(self, texts: pa.Array) -> pa.Array:
        is_plain = pc.ascii_is_decimal(texts).false_count == 0
        if is_plain and (values := _cast(texts, _COUNT)) is not None:
            return values
        return _each_distinct(texts, self._parse_count, _COUNT)

    def _all(self, wanted: ValueType) -> Iterator[str]:
        for batch in self._reread():
            for name, column in sorted(batch.columns.items()):
                is_spelled = wanted != "seconds" or column.type == _TEXT
                if _TYPES[batch.kind][name] == wanted and is_spelled:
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


def _epochs(numbers: pa.Array) -> pa.Array | None:
    """Return the times, if all the numbers count from 1970 in one unit."""
    low, high = pc.min_max(numbers).as_py().values()
    for power, unit in enumerate(("s", "ms", "us", "ns")):
        if low and low // 1000**power >= 10**9 and high // 1000**power < times.FIRST_PACKED_HOUR:
            return numbers.cast(pa.timestamp(unit)).cast(_TIME, safe=False)
    return None


def _each_distinct(texts: pa.Array, parse: Callable[[str], Any], wanted: pa.DataType) -> pa.Array:
    coded = texts.dictionary_encode()
    parsed = [parse(text) for text in coded.dictionary.to_pylist()]
    return pa.array(parsed, wanted).take(coded.indices)


def _numbers(column: pa.Array, value_type: ValueType) -> pa.Array | None:
    """A column that the file holds as numbers already."""
    is_number = pa.types.is_integer(column.type) or pa.types.is_floating(column.type)
    if value_type == "flag" and pa.types.is_boolean(column.type):
        return column
    if value_type == "seconds" and pa.types.is_duration(column.type):
        return pc.divide(column.cast(pa.duration("us"), safe=False).cast(_COUNT), 1e6)
    if value_type == "time" and pa.types.is_int64(column.type):
        return _epochs(column)
    if value_type == "seconds" and is_number:
        values = column.cast(pa.float64(), safe=False)
        is_sound = pc.and_(pc.is_finite(values), pc.greater_equal(values, _ZERO))
        if pc.or_(is_sound, pc.equal(values, -1)).false_count == 0:  # -1 stands for none
            return pc.if_else(is_sound, values, None) if is_sound.false_count else values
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
    "flag": measures.parse_flag,
}
