"""JSON objects as the rows of a table."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import pyarrow as pa

from pipeline.ingest.readers.cells import Grid, strings
from pipeline.ingest.readers.names import NESTED_COMMENTS, name_of, plain
from pipeline.ingest.values.literals import parse_literal

_MOST_KEYS = 40  # an object with more is a map, whose keys are data


def grid_of(
    records: Sequence[Any], positions: Sequence[int], header: dict[str, None], known: frozenset[str]
) -> Grid:
    """Adds the records' keys to `header`. Nested objects give keys such as `author.name`."""
    flat = [flattened(each, known) if isinstance(each, dict) else {} for each in records]
    header |= dict.fromkeys(chain.from_iterable(flat))
    return Grid(
        [strings([record.get(key) for record in flat]) for key in header],
        pa.array(positions, pa.int64()),
        strings([None if isinstance(each, dict) else "not a JSON object" for each in records]),
    )


def nested_records(cells: pa.Array) -> Iterator[tuple[int, dict[str, Any]]]:
    """The objects that each cell lists, with the cell's index."""
    for index, cell in enumerate(cells.to_pylist()):
        value = parse_literal(cell) if isinstance(cell, str) and cell[:1] in "[{" else None
        if isinstance(value, dict):  # as in {"comments": [...]}
            value = next((each for each in value.values() if isinstance(each, list)), None)
        if isinstance(value, list):
            yield from ((index, each) for each in value if isinstance(each, dict))


def flattened(record: dict[Any, Any], known: frozenset[str], path: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in record.items():
        name = f"{path}{key}"
        if isinstance(value, dict) and len(value) <= _MOST_KEYS and name.count(".") < 6:
            inner = flattened(value, known, f"{name}.")
            if any(name_of(each, known) in known for each in inner):
                flat |= inner
                if name_of(name, known) not in known and plain(name) not in NESTED_COMMENTS:
                    continue
        flat[name] = value
    return flat
