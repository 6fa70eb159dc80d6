"""The statements under sql/clean, filled in from an input table's declaration."""

from functools import cache

from pipeline.ingest.tables import INPUT_TABLES
from pipeline.ingest.tables.declaration import Column, InputTable
from pipeline.project_files import read_sql
from pipeline.storage.database import literal


@cache
def statement(name: str, kind: str) -> str:
    return read_sql(f"clean/{name}").format_map(_parts(INPUT_TABLES[kind]))


def _parts(table: InputTable) -> dict[str, str]:
    key, stored = ", ".join(table.key), table.stored
    return {
        "kind": table.name,
        "key": key,
        "key_hash": table.key_hash,
        # A key of several columns may hold a person, whom the rejects must not name.
        "record_id": key if len(table.key) == 1 else f"md5(concat_ws(':', {key}))",
        "precedence": f"{table.precedence}, file desc, unit desc, place desc",
        "always_merged": table.always_merged,
        "person": table.person or "null",
        "time": table.time or "null",
        "is_forgotten": table.is_forgotten,
        "derived": "".join(f", {sql} as {name}" for name, sql in table.derived.items()),
        "faults": " ".join(f"when {sql} then {literal(why)}" for why, sql in table.faults.items()),
        "staged_values": ", ".join(_staged(c) for c in table.columns if c.last_use != "reading"),
        "forgotten_values": "".join(
            f", {c.if_forgotten} as {c.name}" for c in table.columns if c.if_forgotten
        ),
        "columns": ", ".join(c.name for c in stored),
        "definitions": ", ".join(f"{c.name} {c.sql_type} {c.storage}" for c in stored),
        "merged_values": ", ".join(c.merged or f"arg_min({c.name}, rank)" for c in stored),
    }


def _staged(column: Column) -> str:
    left = f"when reason = 'forgotten' then {column.name}" if column.if_forgotten else ""
    return (
        f"case when reason is null then {column.value or column.name} {left} end as {column.name}"
    )
