"""A run in the making: a part for each stretch of steps, and the state after the last of them."""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
from filelock import FileLock

from pipeline.simulation.engine.events import Step
from pipeline.simulation.platform.cohort import World
from pipeline.simulation.runs.checkpoints import load_checkpoint, save_checkpoint
from pipeline.simulation.runs.run_writer import JOURNAL_TABLES, RUN_TABLES, write_run
from pipeline.storage.folder import move_into_place


@dataclass(frozen=True)
class Draft:
    folder: Path
    run_id: str

    @property
    def whole(self) -> Path:
        """The run's tables, once every step is written."""
        return self.folder / "whole"

    @contextmanager
    def lock(self) -> Iterator[None]:
        """A Dask worker can outlive the command that gave it this run, and meet its successor."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / "lock"):
            yield

    def resume(self, release: str) -> Any:
        """The last state that `release` saved, or None. What was written after it is dropped."""
        saved = load_checkpoint(self._checkpoint)
        if not (saved and saved["release"] == release and len(self._parts()) >= saved["parts"]):
            self._checkpoint.unlink(missing_ok=True)
            saved = {"parts": 0, "state": None}
        for part in self._parts()[saved["parts"] :]:
            shutil.rmtree(part)
        return saved["state"]

    def add_part(self, settings: Mapping[str, str], world: World, steps: Iterable[Step]) -> None:
        parts = self._parts()
        earlier_items = [
            item_id
            for part in parts
            for item_id in _file(part, "decisions").read(["item_id"])["item_id"].to_pylist()
        ]
        with self._writing(self.folder / f"part-{len(parts):06}") as folder:
            write_run(folder, self.run_id, settings, world, steps, earlier_items)

    def save(self, release: str, state: Any) -> None:
        saved = {"release": release, "parts": len(self._parts()), "state": state}
        save_checkpoint(self._checkpoint, saved)

    def join_parts(self) -> None:
        parts = self._parts()
        if len(parts) == 1:
            parts[0].rename(self.whole)
            return
        with self._writing(self.whole) as folder:
            for name in (*RUN_TABLES, *JOURNAL_TABLES):
                if holders := [part for part in parts if (part / f"{name}.parquet").exists()]:
                    _concatenate(holders, name, folder / f"{name}.parquet")

    def note_progress(self) -> None:
        os.utime(self.folder)

    def last_progress(self) -> float:
        return self.folder.stat().st_mtime

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    @property
    def _checkpoint(self) -> Path:
        return self.folder / "checkpoint.npz"

    def _parts(self) -> list[Path]:
        return sorted(self.folder.glob("part-*"))

    @contextmanager
    def _writing(self, place: Path) -> Iterator[Path]:
        folder = self.folder / "writing"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        yield folder
        move_into_place(folder, place)


def _file(part: Path, name: str) -> pq.ParquetFile:
    return pq.ParquetFile(part / f"{name}.parquet")


def _concatenate(parts: list[Path], name: str, path: Path) -> None:
    with pq.ParquetWriter(path, _file(parts[0], name).schema_arrow, compression="zstd") as writer:
        for file in (_file(part, name) for part in parts):
            for group in range(file.num_row_groups):
                writer.write_table(file.read_row_group(group))
