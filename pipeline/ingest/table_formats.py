"""Delta, Iceberg and Hudi tables. Their folders keep the rows that were deleted or replaced."""

import re

from pipeline.ingest.listing import RawFile
from pipeline.ingest.rows import NotData, Unreadable

_MARKS = {
    "a Delta table": re.compile(r"(|.*/)_delta_log/.*"),
    "an Iceberg table": re.compile(r"(|.*/)metadata/[^/]*\.metadata\.json(\.gz)?"),
    "a Hudi table": re.compile(r"(|.*/)\.hoodie/"),
}


def verdicts(files: list[RawFile]) -> dict[str, Exception]:
    """Refuse each such table once, by the file that marks it, and skip its other files."""
    tables: dict[str, tuple[str, str]] = {}
    for file in files:
        for name, mark in _MARKS.items():
            if match := mark.fullmatch(file.path):
                tables.setdefault(match[1], (name, file.path))
    found: dict[str, Exception] = {}
    for folder, (name, marker) in tables.items():
        part = NotData(f"lies in raw/{folder}, which is {name}.")
        found |= {file.path: part for file in files if file.path.startswith(folder)}
        found[marker] = Unreadable(
            f"shows that raw/{folder} is {name}, whose files also hold rows that were deleted or "
            "replaced. Export the table's current rows as Parquet or CSV, and put those in raw/ in "
            "its place."
        )
    return found
