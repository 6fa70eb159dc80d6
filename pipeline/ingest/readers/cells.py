"""Python values into Arrow columns."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from pipeline.ingest.rows import Batch, Kind

BATCH_ROWS = 20_000
FIRST_ROWS = 40  # enough to see what a table holds

Rows = Sequence[Sequence[str]]


@dataclass
class Grid:
    """Some rows of a table, a column for each cell of the header."""

    columns: list[pa.Array]
    positions: pa.Array
    faults: pa.Array | None = None
    inherited: dict[str, pa.Array] = field(default_factory=dict)  # from the row that holds each

    def first_rows(self) -> Rows:
        columns = (column[:FIRST_ROWS].to_pylist() for column in self.columns)
        return [[_text(cell) or "" for cell in row] for row in zip(*columns, strict=True)]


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


def _text(value: Any) -> str | None:
    if value is None:
        return None
    if isinstance(value, list | dict | bool):
        value = json.dumps(value, default=str)
    # JSON can spell half of a surrogate pair, which UTF-8 cannot hold.
    return str(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
