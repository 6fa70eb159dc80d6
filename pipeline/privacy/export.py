"""Writes tables out: aggregates with small groups suppressed, or logged individual rows."""

import csv
import getpass
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.errors import CreatorsimError, InputError
from pipeline.privacy.aggregates import AGGREGATES
from pipeline.privacy.export_log import load_exports, log_exports, logged_exports
from pipeline.privacy.suppression import prepare_suppression, suppressed
from pipeline.settings.options import suggest
from pipeline.storage.database import Connection, connect, scalar
from pipeline.storage.folder import DataFolder
from pipeline.storage.publication import Publication
from pipeline.storage.rewriting import qualified, rewritten
from pipeline.storage.spreadsheets import defused

_ROWS_AT_ONCE = 50_000


@dataclass(frozen=True)
class ExportedFile:
    path: Path
    rows: int
    suppressed: int


@dataclass(frozen=True)
class Exported:
    files: list[ExportedFile]
    is_synthetic: bool


def export(
    data: Path, asked: Sequence[str], out: Path, format: str, min_group: int, individual: bool
) -> Exported:
    folder, out = DataFolder(data.resolve()), out.expanduser().resolve()
    if not folder.warehouse.exists():
        raise InputError(
            f"There is no warehouse at {folder.warehouse} yet. `creatorsim run` makes it."
        )
    if any(out.is_relative_to(own.resolve()) for own in (folder.raw, folder.work.parent)):
        raise InputError(f"{out} is the pipeline's to read or write. Name another with --out.")
    try:
        with ExitStack() as stack:
            if individual:  # so that the rows that are logged are the rows that are written
                stack.enter_context(folder.lock())
            with connect(folder.warehouse, read_only=True) as connection:
                paths = {t: out / f"{t}.{format}" for t in _chosen(connection, asked, individual)}
                _refuse_overwriting(paths)
                out.mkdir(parents=True, exist_ok=True)
                if individual:
                    _log(connection, folder, paths)
                files = _write_all(connection, paths, out, None if individual else min_group)
                return Exported(files, scalar(connection, "select is_synthetic from ops.status"))
    except duckdb.Error as error:
        raise CreatorsimError(f"Cannot export from {folder.warehouse}: {error}") from None


def _chosen(connection: Connection, asked: Sequence[str], individual: bool) -> list[str]:
    query = "select table_schema || '.' || table_name from information_schema.tables order by 1"
    present = [name for (name,) in connection.execute(query).fetchall()]
    for name in asked:
        if name not in present:
            raise InputError(f"The warehouse has no table '{name}'; {suggest(name, present)}")
        if name not in AGGREGATES and not individual:
            raise InputError(
                f"{name} may hold rows about individual people. Add --individual to export it; "
                "that is logged."
            )
    # Without names, the flag does not hand over the raw comments and every prompt as well.
    return list(dict.fromkeys(asked)) or [
        name for name in present if name in AGGREGATES or (individual and name.startswith("eval."))
    ]


def _refuse_overwriting(paths: dict[str, Path]) -> None:
    for path in paths.values():
        if path.exists() or path.is_symlink():
            raise InputError(f"{path} exists already. Move it, or name another folder with --out.")


def _log(connection: Connection, folder: DataFolder, paths: dict[str, Path]) -> None:
    """Before any row leaves, so that a kill cannot leave an export off the log."""
    logged_exports(folder)  # a damaged log stops it here
    known = {"exported_at": datetime.now(UTC).replace(tzinfo=None), "exported_by": _account()}
    rows = [
        known
        | {
            "table_name": name,
            "row_count": scalar(connection, f"select count(*) from {qualified(name)}"),
            "file": str(path),
        }
        for name, path in paths.items()
    ]
    log_exports(folder, rows)
    publisher = replace(folder, is_demo=scalar(connection, "select is_synthetic from ops.status"))
    last = Publication.current(publisher)
    with rewritten(folder.warehouse, folder.work) as copy:
        load_exports(copy, folder)
    if last:  # or the sensor would take the warehouse for someone else's, and start a run
        replace(last, warehouse_modified_ns=folder.warehouse.stat().st_mtime_ns).write(publisher)


def _account() -> str | None:
    try:
        return getpass.getuser()
    except (OSError, KeyError):  # as in a container whose user has no name
        return None


def _write_all(
    connection: Connection, paths: dict[str, Path], out: Path, min_group: int | None
) -> list[ExportedFile]:
    if min_group:
        prepare_suppression(connection, min_group)
    files = []
    with TemporaryDirectory(prefix=".draft-", dir=out) as drafts:
        for name, path in paths.items():
            hidden = 0
            if min_group:
                table = suppressed(connection, name)
                rows = table.to_reader()
                hidden = sum(table.to_pydict().get("is_suppressed", []))
            else:
                rows = connection.sql(f"from {qualified(name)}").to_arrow_reader(_ROWS_AT_ONCE)
            write = _write_csv if path.suffix == ".csv" else _write_parquet
            files.append(ExportedFile(path, write(rows, Path(drafts) / path.name), hidden))
        _refuse_overwriting(paths)
        for path in paths.values():
            (Path(drafts) / path.name).rename(path)
    return files


def _write_csv(rows: pa.RecordBatchReader, path: Path) -> int:
    count = 0
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(rows.schema.names)
        for batch in rows:
            columns = (map(defused, column.to_pylist()) for column in batch.columns)
            writer.writerows(zip(*columns, strict=True))
            count += len(batch)
    return count


def _write_parquet(rows: pa.RecordBatchReader, path: Path) -> int:
    count = 0
    with pq.ParquetWriter(path, rows.schema, compression="zstd") as writer:
        for batch in rows:
            writer.write_batch(batch)
            count += len(batch)
    return count
