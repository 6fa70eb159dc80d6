"""The collected files. They are the truth, and the index is brought into line with them."""

import gzip
import json
import os
import zlib
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

from pipeline.errors import InputError
from pipeline.ingest.collector.api import Resource
from pipeline.ingest.collector.index import Change, Index
from pipeline.ingest.collector.tasks import Agenda

_FILES = "collected-*.jsonl.gz"


def drop_older(folder: Path, days: int) -> int:
    """Deletes the files that were written over `days` ago, and returns how many."""
    oldest = f"{datetime.now(UTC) - timedelta(days):%Y%m%dT%H%M%S}"
    old = [path for path in folder.glob(_FILES) if path.name < f"collected-{oldest}"]
    for path in old:
        path.unlink()
    return len(old)


class Archive:
    def __init__(self, folder: Path, index: Index) -> None:
        self._folder = folder
        self._partial = folder / ".collecting"
        self._index = index
        self._lines: list[bytes] = []
        self.new: Counter[str] = Counter()  # by kind
        self.written: list[Path] = []

    @property
    def unsaved(self) -> int:
        return len(self._lines)

    def reconcile(self) -> bool:
        """Index the files that the index has not seen. True if some that it had seen are gone."""
        self._partial.unlink(missing_ok=True)
        paths = sorted(self._folder.glob(_FILES))
        sizes = {path.name: path.stat().st_size for path in paths}
        lost = not self._index.files().items() <= sizes.items()
        if lost:
            self._index.forget_progress()
        indexed = self._index.files()
        for path in paths:
            if path.name not in indexed:
                self._read(path)
        return lost

    def keep(self, resource: Resource) -> Change:
        """Store a resource unless this version of it is held already."""
        change = self._index.compare(resource)
        if change != "same":
            self._store(resource)
        if change == "new":
            self.new[resource["kind"]] += 1
        return change

    def _store(self, resource: Resource) -> None:
        now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
        line = json.dumps(resource | {"fetchedAt": now}, separators=(",", ":"))
        # A forgotten commenter's comment is only indexed, so that the video's count adds up.
        if not self._index.forgotten.holds("commenter", _author(resource)):
            self._lines.append(line.encode() + b"\n")
        self._index.add(resource)

    def save(self, agenda: Agenda) -> None:
        """The file goes first: if we die before the commit, `reconcile` finds it."""
        if self._lines:
            self._folder.mkdir(parents=True, exist_ok=True)
            with self._partial.open("wb") as file:
                file.write(gzip.compress(b"".join(self._lines), compresslevel=6))
                file.flush()
                os.fsync(file.fileno())
            path = self._folder / f"collected-{datetime.now(UTC):%Y%m%dT%H%M%S.%f}Z.jsonl.gz"
            self._partial.rename(path)
            self._lines.clear()
            self._index.add_file(path)
            self.written.append(path)
        self._index.commit(agenda)

    def _read(self, path: Path) -> None:
        try:
            with gzip.open(path) as lines:
                for line in lines:
                    self._index.add(json.loads(line))
        except (gzip.BadGzipFile, zlib.error, EOFError, ValueError, KeyError, TypeError):
            raise InputError(
                f"{path} is damaged. Delete it, and what it held will be collected again."
            ) from None
        self._index.add_file(path)


def _author(resource: Resource) -> str:
    snippet = resource["snippet"].get("topLevelComment", resource)["snippet"]
    return str(snippet.get("authorChannelId", {}).get("value", ""))
