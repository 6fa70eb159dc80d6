"""Changes a database between publications."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pipeline.storage.database import Connection, connect, literal
from pipeline.storage.folder import move_into_place


@contextmanager
def rewritten(database: Path, work: Path, *, afresh: bool = False) -> Iterator[Connection]:
    """A copy, which replaces `database` if the block ends well. Hold the folder's lock.

    DuckDB leaves deleted rows in its file. `afresh` writes what is left to a new one.
    """
    draft, fresh = work / "snapshot.duckdb", work / "snapshot-fresh.duckdb"
    scratch = [draft, fresh, _journal(draft), _journal(fresh)]
    try:
        for path in scratch:
            path.unlink(missing_ok=True)
        shutil.copyfile(database, draft)
        with connect(draft) as connection:
            yield connection
            if afresh:
                connection.execute(
                    f"attach {literal(str(fresh))} as fresh (storage_version 'v1.0.0');"
                    "copy from database snapshot to fresh; detach fresh"
                )
        _journal(database).unlink(missing_ok=True)
        move_into_place(fresh if afresh else draft, database)
    finally:
        for path in scratch:
            path.unlink(missing_ok=True)


def text_columns(connection: Connection) -> dict[str, list[str]]:
    """Of each table, by its name with its schema."""
    query = """
        select schema_name || '.' || table_name,
            coalesce(list(column_name order by column_index) filter (data_type = 'VARCHAR'), [])
        from duckdb_columns()
        semi join duckdb_tables() using (table_oid)
        where database_name = current_database()
        group by all
        order by all
    """
    return dict(connection.execute(query).fetchall())


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def qualified(table: str) -> str:
    return ".".join(map(identifier, table.split(".", 1)))


def _journal(database: Path) -> Path:
    return database.with_name(f"{database.name}.wal")
