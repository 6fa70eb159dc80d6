"""The published warehouse: a finished copy of the build database, swapped in by a rename.

It stands alone, and opens in DuckDB 1.x and 2.x. That is why even a tiny one takes some 29 MB: each
table fills a block of 256 KB, and DuckDB 1.0 refuses smaller blocks.
"""

import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from pipeline.storage.database import Connection, connect, literal
from pipeline.storage.folder import DataFolder, move_into_place
from pipeline.storage.tables import tables, tables_of


@contextmanager
def snapshot(folder: DataFolder) -> Iterator[Connection]:
    """A copy of the build database, which becomes the warehouse if the block ends well."""
    draft = folder.work / "snapshot.duckdb"
    with connect(folder.build_database) as build:
        build.execute("checkpoint")
    try:
        _journal(draft).unlink(missing_ok=True)
        shutil.copyfile(folder.build_database, draft)
        with connect(draft) as connection:
            yield connection
        # A journal left by someone who opened the old warehouse for writing would corrupt this one.
        _journal(folder.warehouse).unlink(missing_ok=True)
        move_into_place(draft, folder.warehouse)
    finally:
        draft.unlink(missing_ok=True)


def empty_stage(connection: Connection, stage: str) -> None:
    statements = []
    for table in tables_of(stage):
        columns = ", ".join(f'"{column.name}" {column.data_type}' for column in table.columns)
        statements.append(f"create schema if not exists {table.name.split('.')[0]}")
        statements.append(f"create or replace table {table.name} ({columns})")
    connection.execute("; ".join(["begin", *statements, "commit"]))


def keep_only(connection: Connection, stages: Collection[str], *, is_synthetic: bool) -> None:
    """Drop all but these stages' tables, and describe those."""
    wanted = {name: table for name, table in tables().items() if table.stage in stages}
    label = "Synthetic demo data. " if is_synthetic else ""
    present = "select table_schema, table_name, table_type from information_schema.tables"
    statements = []
    for schema, short_name, table_type in connection.execute(present).fetchall():
        name, kind = f"{schema}.{short_name}", "view" if table_type == "VIEW" else "table"
        if name not in wanted:
            statements.append(f'drop {kind} "{schema}"."{short_name}"')
            continue
        table = wanted[name]
        statements.append(f"comment on {kind} {name} is {literal(label + table.description)}")
        for column in table.columns:
            text = literal(column.description.strip())
            statements.append(f'comment on column {name}."{column.name}" is {text}')
    schemas = "select schema_name from duckdb_schemas() where not internal"
    for (schema,) in connection.execute(schemas).fetchall():
        if not any(name.startswith(f"{schema}.") for name in wanted):
            statements.append(f'drop schema "{schema}" cascade')
    connection.execute("; ".join(["begin", *statements, "commit"]))


def _journal(database: Path) -> Path:
    return database.with_name(f"{database.name}.wal")
