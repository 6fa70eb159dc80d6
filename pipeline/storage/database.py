"""DuckDB connections."""

import glob
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import duckdb

from pipeline.storage.folder import move_into_place

Connection = duckdb.DuckDBPyConnection

CONFIG: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,  # it would call home
    "storage_compatibility_version": "v1.0.0",  # so that 1.x clients open the warehouse
}
_MEMORY_LIMIT = "1GB"


def connect(path: Path, *, read_only: bool = False) -> Connection:
    config = {**CONFIG, "memory_limit": _MEMORY_LIMIT}
    if not read_only and not path.exists():
        _create(path)
    try:
        connection = duckdb.connect(path, read_only=read_only, config=config)
    except duckdb.IOException as error:
        if not (read_only and "Could not set lock" in str(error)):
            raise
        # DuckDB's clients open a file for writing unless told not to, which shuts out all others.
        with tempfile.TemporaryDirectory() as scratch:  # the copy outlives its name
            copy = shutil.copyfile(path, Path(scratch) / path.name)
            connection = duckdb.connect(copy, read_only=True, config=config)
    connection.execute("set enable_progress_bar = false; set TimeZone = 'UTC'")
    return connection


def _create(path: Path) -> None:
    """DuckDB refuses for good a file whose first write was cut short."""
    draft = path.with_name(f".draft-{path.name}")
    draft.unlink(missing_ok=True)
    duckdb.connect(draft, config=CONFIG).close()
    move_into_place(draft, path)


def free_memory(connection: Connection) -> None:
    """DuckDB keeps each block that it wrote, until it nears its limit."""
    with suppress(duckdb.OutOfMemoryException):  # more than that is in use
        connection.execute("set memory_limit = '32MB'")
    connection.execute(f"set memory_limit = '{_MEMORY_LIMIT}'")


def replace_table(connection: Connection, name: str, rows: object) -> None:
    """Store an Arrow table as `name`, which includes its schema."""
    connection.execute(f"create schema if not exists {name.split('.')[0]}")
    connection.register("new_rows", rows)
    connection.execute(f"create or replace table {name} as from new_rows")
    connection.unregister("new_rows")


def records(connection: Connection, query: str, *parameters: object) -> list[dict[str, Any]]:
    cursor = connection.execute(query, parameters)
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]


def scalar(connection: Connection, query: str, *parameters: object) -> Any:
    return connection.execute(query, parameters).fetchall()[0][0]


def literal(text: str) -> str:
    """A quoted string, for the statements that take no parameters."""
    return "'" + text.replace("'", "''") + "'"


def is_whole_parquet(file: Path) -> bool:
    """By its last bytes, which a file that was cut short lacks."""
    if not file.is_file():
        return False
    with file.open("rb") as content:
        content.seek(max(file.stat().st_size - 4, 4))
        return content.read() == b"PAR1"


def load_parquet(connection: Connection, name: str, files: list[str]) -> None:
    """Append files by column name, so that those from before a column was added still load."""
    if files:
        source = "read_parquet(?, union_by_name = true, hive_partitioning = false)"
        # DuckDB reads a path as a pattern, and a folder may have a bracket in its name.
        patterns = [glob.escape(file) for file in files]
        connection.execute(f"insert into {name} by name from {source}", [patterns])
