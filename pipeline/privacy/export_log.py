"""The log of exports of individual rows: a line of JSON for each table."""

import json
from datetime import datetime
from typing import Any

import pyarrow as pa

from pipeline.errors import CreatorsimError
from pipeline.storage.database import Connection
from pipeline.storage.folder import DataFolder, write_atomically
from pipeline.storage.tables import tables


def logged_exports(folder: DataFolder) -> list[dict[str, Any]]:
    try:
        rows = [json.loads(line) for line in _lines(folder)]
        return [row | {"exported_at": datetime.fromisoformat(row["exported_at"])} for row in rows]
    except (ValueError, KeyError, TypeError):
        raise CreatorsimError(
            f"{folder.export_log} is damaged. Restore it, or move it away to start a new log."
        ) from None


def log_exports(folder: DataFolder, rows: list[dict[str, Any]]) -> None:
    """The caller holds the folder's lock."""
    lines = [*_lines(folder), *(json.dumps(row, default=str) for row in rows)]
    write_atomically(folder.export_log, "".join(f"{line}\n" for line in lines))


def load_exports(connection: Connection, folder: DataFolder) -> None:
    """A table that is there already is refilled, and so keeps its descriptions."""
    schema = tables()["ops.exports"].arrow_schema
    connection.register("logged", pa.Table.from_pylist(logged_exports(folder), schema))
    connection.execute(
        "create table if not exists ops.exports as from logged limit 0;"
        "delete from ops.exports; insert into ops.exports by name from logged"
    )
    connection.unregister("logged")


def _lines(folder: DataFolder) -> list[str]:
    if not folder.export_log.exists():
        return []
    return list(filter(str.strip, folder.export_log.read_text(encoding="utf-8").splitlines()))
