"""Keeps keys out of what is stored or shown. Providers echo them in error messages."""

import os
import re
from collections.abc import Sequence

from pipeline.credentials import MASK

_SECRET_NAME = re.compile(
    r"(KEY|KEY_ID|TOKEN|SECRET|PASSWORD|CREDENTIALS|WEBHOOK_URL)$", re.IGNORECASE
)
_SHORTEST_SECRET = 8  # shorter values are placeholders, and would match ordinary words

_read_for_keys: set[str] = set()


def key_in(variable: str) -> str:
    """Read a key from a variable of any name. From now on it is redacted too."""
    _read_for_keys.add(variable)
    return os.environ.get(variable, "").strip()


def secrets() -> list[str]:
    """Return the value of each variable that holds a key or is named like one, longest first."""
    names = [name for name in os.environ if _SECRET_NAME.search(name) or name in _read_for_keys]
    values = (os.environ.get(name, "").strip() for name in names)
    return sorted((v for v in values if len(v) >= _SHORTEST_SECRET), key=len, reverse=True)


def redact(text: str, hidden: Sequence[str] | None = None) -> str:
    for value in secrets() if hidden is None else hidden:
        text = text.replace(value, MASK)
    return text
