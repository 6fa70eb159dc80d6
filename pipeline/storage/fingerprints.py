"""Short, stable digests of whatever decides a result."""

import json
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from pipeline.project_files import SQL, dbt_files


def fingerprint(*parts: object) -> str:
    return sha256(json.dumps(parts, sort_keys=True, default=_plain).encode()).hexdigest()[:16]


@cache
def code_fingerprint() -> str:
    """Of the installed product, so that an upgrade rebuilds each stage. Runs have their own ids."""
    package = Path(__file__).parents[1]
    files = [
        *package.rglob("*.py"),
        *package.rglob("tables.yml"),
        *(package / "report" / "templates").iterdir(),
        *(file for file in SQL.rglob("*.*") if file.parent.name != "examples"),
        *dbt_files(),
    ]
    return fingerprint(sorted(sha256(file.read_bytes()).hexdigest() for file in files))


def _plain(value: object) -> Any:
    return value.model_dump(mode="json") if isinstance(value, BaseModel) else vars(value)
