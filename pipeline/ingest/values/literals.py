"""Lists and objects that were saved inside a cell."""

import ast
import json
from typing import Any
from warnings import catch_warnings


def parse_literal(text: str) -> Any:
    """From JSON, or from Python's spelling, which pandas writes. None if it is neither."""
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        pass
    try:
        with catch_warnings(action="ignore"):
            return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None
