"""Looking into JSON whose parts may be missing or of another type."""

from collections.abc import Collection, Iterator
from typing import Any

from pipeline.ingest.rows import Kind

Row = tuple[Kind, dict[str, Any]]

NOT_AN_OBJECT = {"fault": "not a JSON object"}


def dig(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def unused_fields(value: Any, used: Collection[str], path: str = "") -> Iterator[str]:
    """The paths of the keys that are not among `used`, looking only inside those that are."""
    for each in value[:3] if isinstance(value, list) else [value]:
        for key, inner in each.items() if isinstance(each, dict) else ():
            if key in used:
                yield from unused_fields(inner, used, f"{path}{key}.")
            else:
                yield f"{path}{key}"


def elements(value: Any) -> list[Any]:
    """A list as it is, nothing for null, and any other value as a list of one."""
    if value is None:
        return []
    return value if isinstance(value, list) else [value]
