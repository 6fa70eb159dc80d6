"""Content vectors, from a list of numbers or from text such as "[0.1, 0.2]" or "0.1 0.2"."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.ingest.rows import Batch, Unreadable

VECTOR = pa.list_(pa.float64())

_SEPARATOR = re.compile(r"\s*[,;|]\s*|\s+")
_NO_VECTOR = {"", "nan", "na", "n/a", "none", "null", "\\n", "<na>"}


def is_list_of_floats(column_type: pa.DataType) -> bool:
    lists = (pa.ListType, pa.LargeListType, pa.FixedSizeListType)
    return isinstance(column_type, lists) and pa.types.is_floating(column_type.value_type)


class VectorParser:
    """Reads the vectors of one file, which must be finite and of one length."""

    def __init__(self) -> None:
        self._first: tuple[int, str] | None = None  # its length and place

    def __call__(self, column: pa.Array, batch: Batch) -> pa.Array:
        if not is_list_of_floats(column.type):
            texts = column.cast(pa.string()).to_pylist()
            column = pa.array([_parse(text or "") for text in texts], VECTOR)
        column = column.cast(VECTOR)
        column = pc.if_else(pc.equal(pc.list_value_length(column), 0), None, column)
        is_finite = pc.is_finite(column.flatten()).fill_null(False)
        if is_finite.false_count:
            row = pc.list_parent_indices(column)[pc.index(is_finite, False).as_py()].as_py()
            raise Unreadable(
                f"has a vector with a value that is not a finite number at {_place(batch, row)}. "
                'Write each in full, as in "[0.1, 0.2]", or leave the cell empty.'
            )
        lengths = pc.list_value_length(column).fill_null(0).to_numpy()
        if (given := np.flatnonzero(lengths)).size:
            self._first = self._first or (int(lengths[given[0]]), _place(batch, given[0]))
            length, place = self._first
            if (others := given[lengths[given] != length]).size:
                raise Unreadable(
                    f"has vectors of different lengths: {length} at {place}, and "
                    f"{lengths[others[0]]} at {_place(batch, others[0])}. Make all with one model."
                )
        return column


def _parse(text: str) -> list[float] | None:
    """What is not a number comes back as NaN, so that one check reports both."""
    text = text.strip()
    if text.casefold() in _NO_VECTOR or not (numbers := text.strip("[](){} \r\n")):
        return None
    try:
        return [float(number.strip("\"'")) for number in _SEPARATOR.split(numbers)]
    except ValueError:
        return [float("nan")]


def _place(batch: Batch, row: int) -> str:
    return f"{batch.unit} {batch.positions[int(row)]}"
