"""A run's state on disk, as arrays and JSON. No pickle, so a data folder cannot run code."""

import json
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from pipeline.errors import RunError
from pipeline.storage.folder import move_into_place

_OUTLINE = "outline"


def save_checkpoint(path: Path, state: Any) -> None:
    arrays: dict[str, Any] = {}
    outline = json.dumps(_outline(state, arrays)).encode()
    arrays[_OUTLINE] = np.frombuffer(outline, np.uint8)
    draft = path.with_suffix(".draft")
    with draft.open("wb") as file:
        np.savez(file, **arrays)
    move_into_place(draft, path)


def load_checkpoint(path: Path) -> Any:
    """None if there is none, or if it is damaged."""
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            return _filled(json.loads(arrays[_OUTLINE].tobytes()), arrays)
    except (OSError, ValueError, KeyError, EOFError, BadZipFile):
        return None


def _outline(value: Any, arrays: dict[str, Any]) -> Any:
    """JSON that keeps tuples, keys' types and arrays apart, each under a tag."""
    if isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
        arrays[name := str(len(arrays))] = value
        return {"array" if isinstance(value, np.ndarray) else "scalar": name}
    if value is None or isinstance(value, str | int | float):
        return value
    if type(value) is list:
        return [_outline(entry, arrays) for entry in value]
    if type(value) is tuple:
        return {"tuple": _outline(list(value), arrays)}
    if type(value) is dict:
        return {"dict": _outline(list(map(list, value.items())), arrays)}
    raise RunError(
        f"A component's `carries` names a {type(value).__name__}, which a checkpoint cannot hold. "
        "Carry arrays, numbers, strings, and lists, tuples and dicts of these."
    )


def _filled(outline: Any, arrays: Any) -> Any:
    match outline:
        case list():
            return [_filled(entry, arrays) for entry in outline]
        case {"array": name}:
            return arrays[name]
        case {"scalar": name}:
            return arrays[name][()]
        case {"tuple": entries}:
            return tuple(_filled(entries, arrays))
        case {"dict": pairs}:
            return dict(_filled(pairs, arrays))
    return outline
