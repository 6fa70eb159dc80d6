"""Runs, history and caches."""

import shutil
from collections.abc import Collection
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pipeline.privacy.erasure.person import Person, matching, patterns_of
from pipeline.storage.folder import move_into_place

_BIN = ".erasing"
# In a work folder: what is made again at no cost but time, and the drafts that a kill leaves.
_DISPOSABLE = (
    _BIN,
    "staging",
    "dbt/logs",
    "embeddings.sqlite*",
    "snapshot*.duckdb*",
    "failed_run.duckdb",
    ".draft-*",
    "build.duckdb.tmp",
    "history/.draft",
    "adapters/.draft",
    "runs/*.failed",
)


def clear_caches(work: Path, but: Collection[str] = ()) -> None:
    for pattern in (each for each in _DISPOSABLE if each not in but):
        for path in list(work.glob(pattern)):
            _delete(path)


def discard(path: Path, work: Path) -> None:
    """By a rename first: half a run may no longer show whose it was."""
    _delete(path.rename(work / _BIN))


def runs_holding(runs: Path, person: Person) -> list[Path]:
    """The folders of runs, finished or not, whose tables name or quote them."""
    patterns = [person.name_pattern(), *patterns_of(person.marks())]
    return [
        run
        for run in sorted(runs.glob("*/"))
        if any(_holds(file, person, patterns) for file in run.rglob("*.parquet"))
    ]


def erase_from_history(history: Path, person: Person) -> int:
    """Returns how many rows went. Aggregates stay as they were published."""
    removed = 0
    for file in sorted(history.glob("[0-9]*/*.parquet")):
        with pq.ParquetFile(file) as source:
            rows = kept = source.read()
        for name in text_columns(rows.schema):
            if ids := person.ids_in(name):
                kept = kept.filter(pc.invert(pc.is_in(kept[name], pa.array(ids, kept[name].type))))
        if len(kept) < len(rows):
            draft = file.with_suffix(".draft")
            pq.write_table(kept, draft)
            move_into_place(draft, file)
            removed += len(rows) - len(kept)
    return removed


def _holds(file: Path, person: Person, patterns: list[str]) -> bool:
    try:
        with pq.ParquetFile(file) as source:
            names = text_columns(source.schema_arrow)
            for rows in source.iter_batches(columns=names):
                for name in names:
                    values, ids = rows[name].unique(), person.ids_in(name)
                    if ids is None:
                        found = matching(values, patterns)
                    else:
                        found = pc.is_in(values, pa.array(ids, values.type))
                    if pc.any(found).as_py():
                        return True
    except pa.ArrowInvalid:  # half written, so there is no telling
        return True
    return False


def text_columns(schema: pa.Schema) -> list[str]:
    return [column.name for column in schema if column.type in (pa.string(), pa.large_string())]


def _delete(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
