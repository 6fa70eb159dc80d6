"""Array types. Agents, items and genres are numbered from 0, and NO_ITEM pads a short row."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Scores = NDArray[np.floating]
Vectors = NDArray[np.float32]  # a row for each item
Texts = NDArray[np.str_]
Flags = NDArray[np.bool_]

NO_ITEM = -1


class _Room(np.ndarray[Any, Any]):
    """Memory with spare rows at its end."""

    used: int


def appended(array: NDArray[Any], rows: NDArray[Any]) -> NDArray[Any]:
    """Concatenate, in time that goes with `rows` alone. The result is read-only.

    It shares memory with `array`, unless that has been appended to before.
    """
    room, size = array.base, len(array) + len(rows)
    is_latest = isinstance(room, _Room) and room.used == len(array) and array.flags.c_contiguous
    if not (isinstance(room, _Room) and is_latest and size <= len(room) and _starts(array, room)):
        room = _Room((size + size // 4 + 64, *array.shape[1:]), array.dtype)
        room[: len(array)] = array
    room[len(array) : size], room.used = rows, size
    result = np.ndarray((size, *array.shape[1:]), array.dtype, room)
    result.flags.writeable = False
    return result


def _starts(array: NDArray[Any], room: _Room) -> bool:
    return array.ctypes.data == room.ctypes.data and array.strides == room.strides
