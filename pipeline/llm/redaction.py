"""Keeps keys out of what is stored or shown. Providers echo them in error messages."""

import os
import re
from collections.abc import Sequence

_SECRET_NAME = re.compile(
    r"(KEY|KEY_ID|TOKEN|SECRET|PASSWORD|CREDENTIALS|WEBHOOK_URL)$", re.IGNORECASE
)
_SHORTEST_SECRET = 8  # shorter values are placeholders, and would match ordinary words


def secrets() -> list[str]:
    """The value of each environment variable that is named like a secret, longest first."""
    values = (os.environ.get(name, "").strip() for name in os.environ if _SECRET_NAME.search(name))
    return sorted((v for v in values if len(v) >= _SHORTEST_SECRET), key=len, reverse=True)


def redact(text: str, hidden: Sequence[str] | None = None) -> str:
    for value in secrets() if hidden is None else hidden:
        text = text.replace(value, "[redacted]")
    return text
