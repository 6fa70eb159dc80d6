"""Finished runs on disk: a folder of Parquet files each, named by the run's id."""

import json
import shutil
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from pipeline.storage.database import Connection, load_parquet, replace_table
from pipeline.storage.draft import Draft
from pipeline.storage.folder import move_into_place, write_atomically
from pipeline.storage.run_writer import JOURNAL_TABLES, RUN_TABLES
from pipeline.storage.tables import tables

_RECORD = "run.json"
_DRAFT = ".draft-"


@dataclass(frozen=True)
class RunStore:
    folder: Path

    def is_finished(self, run_id: str) -> bool:
        files = [_RECORD, *(f"{name}.parquet" for name in RUN_TABLES)]
        return all((self.folder / run_id / file).is_file() for file in files)

    def finished(self) -> list[dict[str, Any]]:
        """What sim.runs says of each finished run."""
        folders = sorted(self.folder.glob("[!.]*/"))
        return [
            json.loads((folder / _RECORD).read_text(encoding="utf-8"))
            for folder in folders
            if self.is_finished(folder.name)
        ]

    def draft(self, run_id: str) -> Draft:
        return Draft(self.folder / f"{_DRAFT}{run_id}", run_id)

    def keep_drafts_of(self, run_ids: Collection[str]) -> None:
        """Remove the others, which a stopped command left and nothing will resume."""
        for folder in self.folder.glob(f"{_DRAFT}*"):
            if folder.name.removeprefix(_DRAFT) not in run_ids:
                shutil.rmtree(folder, ignore_errors=True)

    def keep(self, draft: Path, record: dict[str, Any]) -> None:
        (draft / _RECORD).write_text(json.dumps(record), encoding="utf-8")
        self.remove(record["run_id"])
        move_into_place(draft, self.folder / record["run_id"])

    def remove(self, run_id: str) -> None:
        shutil.rmtree(self.folder / run_id, ignore_errors=True)
        self._failure_note(run_id).unlink(missing_ok=True)

    def note_failure(self, run_id: str, reason: str) -> None:
        write_atomically(self._failure_note(run_id), reason)

    def failure(self, run_id: str) -> str | None:
        note = self._failure_note(run_id)
        return note.read_text(encoding="utf-8") if note.exists() else None

    def load(self, connection: Connection, run_ids: Sequence[str]) -> None:
        """Make the sim tables hold these runs, and no others."""
        for name in (*RUN_TABLES, *JOURNAL_TABLES):
            table = tables()[f"sim.{name}"]
            replace_table(connection, table.name, table.arrow_schema.empty_table())
            files = [self.folder / run_id / f"{name}.parquet" for run_id in run_ids]
            load_parquet(connection, table.name, [str(file) for file in files if file.exists()])

    def unanswered(self, run_id: str, before: int) -> dict[str, str]:
        """By id, why each of a run's requests before a step got no valid reply."""
        path = self.folder / run_id / "fallbacks.parquet"
        rows = pq.ParquetFile(path).read().to_pylist() if path.exists() else []
        return {row["request_id"]: row["reason"] for row in rows if row["step"] < before}

    def _failure_note(self, run_id: str) -> Path:
        return self.folder / f"{run_id}.failed"
