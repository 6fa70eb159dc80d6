"""Python values into Arrow columns."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from pipeline.ingest.rows import Batch, Kind

BATCH_ROWS = 20_000
FIRST_ROWS = 40  # enough to see what a table holds

_NOTHING = {"na", "nan", "nat", "null", "none", "\\n", "\\\\n"}

Rows = Sequence[Sequence[str]]


@dataclass
class Grid:
    """Some rows of a table, a column for each cell of the header."""

    columns: list[pa.Array]
    positions: pa.Array
    faults: pa.Array | None = None
    inherited: dict[str, pa.Array] = field(default_factory=dict)  # from the row that holds each

    def first_rows(self) -> Rows:
        columns = (_first_values(column) for column in self.columns)
        return [[_text(cell) or "" for cell in row] for row in zip(*columns, strict=True)]


@dataclass(frozen=True)
class Sample:
    """A table's header and first rows, from which its layout is told."""

    header: Sequence[str]
    names: list[str]  # the header's, made plain
    rows: Rows

    def values(self, index: int | None) -> list[str]:
        if index is None:
            return []
        cells = (cell.strip() for row in self.rows for cell in row[index : index + 1])
        return [cell for cell in cells if cell and cell.casefold() not in _NOTHING]

    def find(self, *names: str) -> int | None:
        """Return the index of the first of these names that the header has."""
        return next((self.names.index(name) for name in names if name in self.names), None)

    def quoted(self, index: int) -> str:
        return f"'{self.header[index].strip()}'"


def simple(column: pa.Array) -> pa.Array:
    """Return lists and maps as JSON, and whole numbers, which pandas makes floats, as integers."""
    if pa.types.is_floating(column.type):
        with suppress(pa.ArrowInvalid):
            return column.cast(pa.int64())
    return strings(column.to_pylist()) if pa.types.is_nested(column.type) else column


def strings(values: Sequence[Any]) -> pa.Array:
    try:
        return pa.array(values, pa.string())
    except (pa.ArrowException, UnicodeError):
        return pa.array([_text(value) for value in values], pa.string())


def batch_of(
    kind: Kind, rows: Sequence[Mapping[str, Any]], unit: str, positions: Sequence[int]
) -> Batch:
    names = {name for row in rows for name in row}
    columns = {name: strings([row.get(name) for row in rows]) for name in names}
    return Batch(kind, columns, unit, pa.array(positions, pa.int64()))


def _first_values(column: pa.Array) -> list[Any]:
    first = column[:FIRST_ROWS]
    if pa.types.is_timestamp(
        first.type
    ):  # Python's times have no nanoseconds, and need a zone's rules
        first = first.cast(pa.timestamp("us"), safe=False)
    return list(first.to_pylist())


def _text(value: Any) -> str | None:
    if value is None:
        return None
    if isinstance(value, list | dict | bool):
        value = json.dumps(value, default=str)
    # JSON can spell half of a surrogate pair, which UTF-8 cannot hold.
    return str(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
