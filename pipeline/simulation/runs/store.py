"""Finished runs on disk: a folder of Parquet files each, named by the run's id."""

import json
import os
import shutil
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from pipeline.simulation.runs.draft import Draft
from pipeline.simulation.runs.run_writer import JOURNAL_TABLES, RUN_TABLES
from pipeline.storage.database import Connection, is_whole_parquet, load_parquet, replace_table
from pipeline.storage.folder import move_into_place, write_atomically
from pipeline.storage.stamps import put_stamps, take_stamps
from pipeline.storage.tables import tables

_RECORD = "run.json"
_SIZES = "files"  # its key for the size of each file that the run holds
_DRAFT = ".draft-"


@dataclass(frozen=True)
class RunStore:
    folder: Path

    def is_stored(self, run_id: str) -> bool:
        return (self.folder / run_id).is_dir() and not self.damaged_file(run_id)

    def is_finished(self, run_id: str) -> bool:
        """Stored, and not held back by a gate that has been tightened since."""
        return self.is_stored(run_id) and not self._failure_note(run_id).exists()

    def stored(self, but: Collection[str] = ()) -> list[dict[str, Any]]:
        """What sim.runs says of each stored run."""
        others = (run_id for run_id in self._ids() if run_id not in but)
        return [self._record(run_id)[0] for run_id in others if self.is_stored(run_id)]

    def finished(self, but: Collection[str] = ()) -> list[dict[str, Any]]:
        return [run for run in self.stored(but) if not self._failure_note(run["run_id"]).exists()]

    def damaged_file(self, run_id: str) -> Path | None:
        """The first of a run's files that is not as it was written."""
        folder = self.folder / run_id
        try:
            _, sizes = self._record(run_id)
        except (FileNotFoundError, ValueError):
            return folder / _RECORD if folder.is_dir() else None
        if sizes:
            found = _sizes(folder)
            return next((folder / n for n, size in sizes.items() if found.get(n) != size), None)
        # A stored run may have no list. Then we can only tell whether each file has its ending.
        files = {*folder.glob("*.parquet"), *(folder / f"{name}.parquet" for name in RUN_TABLES)}
        return next((file for file in sorted(files) if not is_whole_parquet(file)), None)

    def remove_damaged(self, but: Collection[str]) -> list[Path]:
        files = [file for one in set(self._ids()) - set(but) if (file := self.damaged_file(one))]
        for file in files:
            self.remove(file.parent.name)
        return files

    def totals(self, run_id: str) -> dict[str, int]:
        """Over all of a run's steps."""
        steps = pq.ParquetFile(self.folder / run_id / "steps.parquet").read().to_pydict()
        summed = {name: sum(steps[name]) for name in ("items_made", "impressions", "watches")}
        return summed | {"steps": len(steps["step"]), "creators": steps["creators_remaining"][-1]}

    def draft(self, run_id: str) -> Draft:
        return Draft(self.folder / f"{_DRAFT}{run_id}", run_id)

    def keep_drafts_of(self, run_ids: Collection[str]) -> None:
        """Unless they are stored. Nothing will resume the rest, which a stopped command left."""
        for folder in self.folder.glob(f"{_DRAFT}*"):
            run_id = folder.name.removeprefix(_DRAFT)
            if run_id not in run_ids or self.is_stored(run_id):
                shutil.rmtree(folder, ignore_errors=True)

    def keep(self, draft: Path, record: dict[str, Any]) -> None:
        sizes = dict(sorted(_sizes(draft).items()))
        (draft / _RECORD).write_text(json.dumps(record | {_SIZES: sizes}), encoding="utf-8")
        self.remove(record["run_id"])
        move_into_place(draft, self.folder / record["run_id"])

    def carry_over(self, run_id: str, data_version: str) -> None:
        """Note that a stored run serves this later version of the data, and is kept with it."""
        record, sizes = self._record(run_id)
        if record["data_version"] != data_version:
            record |= {"data_version": data_version, _SIZES: sizes}
            write_atomically(self.folder / run_id / _RECORD, json.dumps(record))

    def remove(self, run_id: str) -> None:
        shutil.rmtree(self.folder / run_id, ignore_errors=True)
        self._failure_note(run_id).unlink(missing_ok=True)

    def note_failure(self, run_id: str, reason: str | None) -> None:
        if reason is None:
            self._failure_note(run_id).unlink(missing_ok=True)
        else:
            write_atomically(self._failure_note(run_id), reason)

    def failure(self, run_id: str) -> str | None:
        note = self._failure_note(run_id)
        return note.read_text(encoding="utf-8", errors="replace") if note.exists() else None

    def load(self, connection: Connection, run_ids: Sequence[str], release: str = "") -> None:
        """Make the sim tables hold these runs, and no others.

        If all that `release` loaded before is still wanted and unchanged, only the rest are read.
        """
        stamps = {
            f"{release} {one} {(self.folder / one).stat().st_mtime_ns}": one for one in run_ids
        }
        held = take_stamps(connection, "loaded_runs")
        held = held if held <= stamps.keys() else set()
        for name in (*RUN_TABLES, *JOURNAL_TABLES):
            table = tables()[f"sim.{name}"]
            if not held:
                replace_table(connection, table.name, table.arrow_schema.empty_table())
            files = [
                self.folder / one / f"{name}.parquet" for s, one in stamps.items() if s not in held
            ]
            load_parquet(connection, table.name, [str(file) for file in files if file.exists()])
        put_stamps(connection, "loaded_runs", stamps)

    def unanswered(self, run_id: str, before: int) -> dict[str, str]:
        """By id, why each of a run's requests before a step got no valid reply."""
        path = self.folder / run_id / "fallbacks.parquet"
        rows = pq.ParquetFile(path).read().to_pylist() if path.exists() else []
        return {row["request_id"]: row["reason"] for row in rows if row["step"] < before}

    def _ids(self) -> list[str]:
        return sorted(folder.name for folder in self.folder.glob("[!.]*/"))

    def _record(self, run_id: str) -> tuple[dict[str, Any], dict[str, int]]:
        record = json.loads((self.folder / run_id / _RECORD).read_bytes())
        return record, record.pop(_SIZES, {})

    def _failure_note(self, run_id: str) -> Path:
        return self.folder / f"{run_id}.failed"


def _sizes(folder: Path) -> dict[str, int]:
    """Of its Parquet files. Every run is looked at several times, and a Path for each is slow."""
    try:
        with os.scandir(folder) as files:
            return {f.name: f.stat().st_size for f in files if f.name.endswith(".parquet")}
    except FileNotFoundError:
        return {}
