"""The stamp that a publication leaves."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Self

from pydantic import TypeAdapter

from pipeline.storage.folder import DataFolder, write_atomically


@dataclass(frozen=True)
class Publication:
    """What was last published from this work folder."""

    key: str
    raw: str  # fingerprint of the raw files that it was built from
    warehouse_modified_ns: int
    report_bytes: int = 0
    inputs: str = ""  # the version of all the settings and files that the stages read
    filled: Sequence[str] = ()  # the clean and fitted tables that have rows

    @classmethod
    def current(cls, folder: DataFolder) -> Self | None:
        """None if there is no warehouse, or if it has been replaced or changed since."""
        try:
            last = TypeAdapter(cls).validate_json(folder.publication_stamp.read_bytes())
            modified = folder.warehouse.stat().st_mtime_ns
        except (FileNotFoundError, ValueError):  # a damaged stamp is as good as none
            return None
        return last if last.warehouse_modified_ns == modified else None

    def write(self, folder: DataFolder) -> None:
        write_atomically(folder.publication_stamp, json.dumps(asdict(self)))
