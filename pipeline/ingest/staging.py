"""The rows of every file read so far, hashed and masked, as Parquet parts with a manifest.

Each reading of a file gets a new random id, which its rows carry. Only the manifest says which ids
count, and it is replaced in one step after the parts are written, so a kill leaves at worst some
rows that nothing refers to.
"""

import glob
from collections import defaultdict, deque
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Literal
from uuid import uuid4

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pydantic import BaseModel, ValidationError

from pipeline.ingest.rows import Kind
from pipeline.ingest.salts import Salts
from pipeline.ingest.statements import statement
from pipeline.project_files import read_sql
from pipeline.storage.database import literal

PART_BYTES = 32_000_000  # small files share a part, and a large file has many
WRITERS = 2  # hashing and writing a part takes longer than reading it


class Reading(BaseModel):
    """What came of reading one version of a file."""

    id: int
    size: int
    modified_ns: int
    status: Literal["read", "skipped", "unreadable"]
    format: str | None = None
    note: str | None = None
    rows: dict[Kind, int] = {}
    unused_columns: list[str] = []
    doubtful_video_id: str | None = None
    lengths: dict[Kind, tuple[str, bool]] = {}  # as in `Source`
    digest: str = ""  # of what else decided it: a query, or the files around it


class Part(BaseModel):
    kind: Kind
    size: int
    readings: set[int]


class Manifest(BaseModel):
    fingerprint: str
    readings: dict[str, Reading] = {}  # by path
    parts: dict[str, Part] = {}  # by name


class Staging:
    def __init__(self, folder: Path, fingerprint: str, salts: Salts) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._salts = folder, salts
        self._waiting: dict[Kind, list[pa.Table]] = defaultdict(list)
        self._waiting_bytes: dict[Kind, int] = defaultdict(int)
        self._writers = ThreadPoolExecutor(WRITERS)
        self._writing: deque[Future[tuple[str, Part]]] = deque()
        self.manifest = self._load(fingerprint)

    def close(self) -> None:
        self._writers.shutdown(cancel_futures=True)

    def add(self, kind: Kind, reading_id: int, rows: pa.Table) -> None:
        rows = rows.append_column("reading_id", pa.repeat(reading_id, len(rows)))
        self._waiting[kind].append(rows)
        self._waiting_bytes[kind] += rows.get_total_buffer_size() + 10_000  # a table's own weight
        if self._waiting_bytes[kind] >= PART_BYTES:
            self._flush(kind)

    def save(self) -> None:
        for kind in list(self._waiting):
            self._flush(kind)
        self._wait(leaving=0)
        draft = self._folder / "manifest.draft"
        draft.write_text(self.manifest.model_dump_json(), encoding="utf-8")
        draft.replace(self._folder / "manifest.json")

    def paths(self, kind: Kind, holding: set[int]) -> list[Path]:
        """The parts with rows of any of these readings."""
        return [
            self._folder / name
            for name, part in self.manifest.parts.items()
            if part.kind == kind and part.readings & holding
        ]

    def first_paths(self, kind: Kind, holding: set[int]) -> list[Path]:
        """Return enough parts to hold some rows of each of these readings."""
        paths, left = [], set(holding)
        for name, part in self.manifest.parts.items():
            if part.kind == kind and part.readings & left:
                paths.append(self._folder / name)
                left -= part.readings
        return paths

    def video_ids(self, holding: set[int]) -> set[str]:
        wanted = pc.field("reading_id").isin(holding)
        parts = self.paths("videos", holding)
        tables = (pq.ParquetFile(part).read(["reading_id", "video_id"]) for part in parts)
        return {each for rows in tables for each in rows.filter(wanted)["video_id"].to_pylist()}

    def prune(self, live: set[int]) -> None:
        """Removes the rows of every other reading, so that a removed file leaves nothing here."""
        stale = {name: part for name, part in self.manifest.parts.items() if part.readings - live}
        for name, part in stale.items():
            del self.manifest.parts[name]
            if kept := part.readings & live:
                with pq.ParquetFile(self._folder / name) as file:
                    rows = file.read()
                rows = rows.filter(pc.is_in(rows["reading_id"], pa.array(kept)))
                self.manifest.parts.update([self._write(part.kind, rows)])
        if stale:
            self.save()
        for path in self._folder.glob("*.parquet"):
            if path.name not in self.manifest.parts:
                path.unlink()

    def _load(self, fingerprint: str) -> Manifest:
        try:
            manifest = Manifest.model_validate_json((self._folder / "manifest.json").read_bytes())
            is_whole = all(
                (self._folder / name).stat().st_size == part.size
                for name, part in manifest.parts.items()
            )
            if is_whole and manifest.fingerprint == fingerprint:
                return manifest
        except (FileNotFoundError, ValidationError):
            pass
        return Manifest(fingerprint=fingerprint)

    def _flush(self, kind: Kind) -> None:
        rows = pa.concat_tables(self._waiting.pop(kind)).combine_chunks()
        del self._waiting_bytes[kind]
        self._wait(leaving=WRITERS)
        self._writing.append(self._writers.submit(self._stage, kind, rows))

    def _wait(self, leaving: int) -> None:
        while len(self._writing) > leaving:
            self.manifest.parts.update([self._writing.popleft().result()])

    def _stage(self, kind: Kind, rows: pa.Table) -> tuple[str, Part]:
        with raw_connection(self._salts) as con:
            con.register("given", rows)
            return self._write(kind, con.sql(statement("stage", kind)).to_arrow_table())

    def _write(self, kind: Kind, rows: pa.Table) -> tuple[str, Part]:
        path = self._folder / f"{kind}-{uuid4().hex}.parquet"
        repeating = ["reading_id", "unit", "reason", "event"]
        counted = [*repeating, "video_id"]  # so that a search for null skips the part
        pq.write_table(rows, path, use_dictionary=repeating, write_statistics=counted)
        readings = set(rows["reading_id"].unique().to_pylist())
        return path.name, Part(kind=kind, size=path.stat().st_size, readings=readings)


def view_parts(con: duckdb.DuckDBPyConnection, name: str, parts: list[Path]) -> None:
    paths = ", ".join(literal(glob.escape(str(path))) for path in parts)
    con.execute(
        f"create or replace temp view {name} as "
        f"from read_parquet([{paths}], hive_partitioning = false)"
    )


def raw_connection(salts: Salts) -> duckdb.DuckDBPyConnection:
    """In memory and never spilled, as it sees raw ids and names."""
    config = {"temp_directory": "", "autoinstall_known_extensions": "false", "threads": "1"}
    connection = duckdb.connect(config={**config})
    connection.execute("set enable_progress_bar = false")
    define_macros(connection, salts)
    return connection


def define_macros(con: duckdb.DuckDBPyConnection, salts: Salts) -> None:
    variables = {
        "salt": salts.word,
        "secret": salts.secret,
        "is_own_salt": salts.is_own,
        "all_salts": salts.words,
    }
    for name, value in variables.items():
        con.execute(f"set variable {name} = ?", [value])
    con.execute(read_sql("clean/macros"))
