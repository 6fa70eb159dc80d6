"""Settings files and presets."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pipeline.errors import InputError

if TYPE_CHECKING:
    from pipeline.settings.model import Settings

_FILES = (Path(__file__).parent / "presets").glob("*.toml")
PRESETS = {path.stem: path for path in sorted(_FILES, key=lambda file: file.stem)}


def read_toml(path: Path, kind: str) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read the {kind} {path}: {error.strerror}.") from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is not valid UTF-8 TOML: {error}.") from None


def load_settings(path: Path, changes: Mapping[str, Any] | None = None) -> "Settings":
    # Imported here so that listing the presets, as --help does, stays quick.
    from pydantic import ValidationError

    from pipeline.settings.model import Settings

    try:
        return Settings.model_validate(_overlaid(read_toml(path, "settings file"), changes or {}))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        problem = first["msg"].removeprefix("Value error, ")
        # Only numbers are echoed: a string in the wrong place may be a secret.
        if first["type"] != "value_error" and isinstance(first["input"], int | float):
            problem += f", not {first['input']}"
        if isinstance(first["input"], list) and first["loc"][:1] in (("simulation",), ("llm",)):
            problem += "; a list is a sweep only in a [scenarios.NAME] table"
        if place and not problem.startswith(f"{place}."):
            problem = f"{place}: {problem}"
        raise InputError(f"{path}{', with your changes' if changes else ''}: {problem}") from None


def _overlaid(table: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Table by table. None takes a key out."""
    merged = dict(table)
    for key, value in changes.items():
        if isinstance(value, Mapping):
            below = table.get(key)
            merged[key] = _overlaid(below if isinstance(below, Mapping) else {}, value)
        elif value is None:
            merged.pop(key, None)
        else:
            merged[key] = value
    return merged
