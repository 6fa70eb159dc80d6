"""Runs an inputs/KIND.sql where it can open only the raw files that it names, and write nothing."""

import json
import re
from collections.abc import Iterator
from typing import Any

import duckdb

from pipeline.ingest.queries import Query, full_pattern
from pipeline.ingest.readers.binary_tables import ARROW_ROWS, read_arrow
from pipeline.ingest.readers.table import Table
from pipeline.ingest.rows import KINDS, Batch, Source, Unreadable
from pipeline.storage.database import Connection, scalar
from pipeline.storage.rewriting import identifier

# Other table functions can write logs and profiles, or run SQL that is not checked.
_READS_ONLY = re.compile(
    r"read_(csv|json|ndjson|parquet|text|blob)\w*|parquet_scan|unnest|range|generate_series"
    r"|json_each|json_tree"
)
_SELECTS = {"SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE", "CTE_NODE"}
_ABOUT_THE_SQL = (duckdb.BinderException, duckdb.CatalogException, duckdb.ParserException)
_ONLY_RAW = (
    "It can read only files under raw/, each named in full or by a pattern, as in 'raw/log/*.csv'."
)


def read_query(source: Source, query: Query) -> Iterator[Batch]:
    source.format = "query"
    if query.kind not in KINDS:
        raise Unreadable(f"must be named for what it gives: {', '.join(KINDS)}. Rename or move it.")
    # It never spills, as it sees raw ids. One thread gives the rows in the same order each time.
    config = {"temp_directory": "", "autoinstall_known_extensions": "false", "threads": "1"}
    with duckdb.connect(config={**config}) as con:
        _require_select(con, query.text)
        _confine(con, query)
        try:
            rows = _with_seconds(con.sql(query.anchored())).to_arrow_reader(ARROW_ROWS)
            count = 0
            for batch in read_arrow(source, rows.schema, rows, Table):
                count += len(batch)
                yield batch
        except (duckdb.Error, OSError) as error:  # Arrow passes on a late error as an OSError
            raise Unreadable(f"failed. {_explained(error, query)}") from None
    if not count:
        raise Unreadable("gives no rows. Check its conditions and joins.")


def _require_select(con: Connection, text: str) -> None:
    parsed = json.loads(scalar(con, "select json_serialize_sql(?)", text))
    if parsed.get("error_type") == "parser":
        line = text[: int(parsed.get("position", 0))].count("\n") + 1
        raise Unreadable(f"is not valid SQL at line {line}: {parsed['error_message']}.")
    nodes = list(_nodes(parsed))
    steps = {node["type"] for node in nodes if str(node.get("type")).endswith("_NODE")}
    if len(parsed.get("statements", ())) != 1 or steps - _SELECTS:
        raise Unreadable(
            "must be one SELECT, as it may only read. A PIVOT must list its values with IN."
        )
    for node in nodes:
        if node.get("type") == "TABLE_FUNCTION":
            name = node["function"]["function_name"]
            if not _READS_ONLY.fullmatch(name.lower()):
                raise Unreadable(f"calls {name}, which is not a way to read a file. {_ONLY_RAW}")


def _nodes(tree: Any) -> Iterator[dict[str, Any]]:
    if isinstance(tree, dict):
        yield tree
    if isinstance(tree, dict | list):
        for branch in tree.values() if isinstance(tree, dict) else tree:
            yield from _nodes(branch)


def _confine(con: Connection, query: Query) -> None:
    """Allow only the files that were matched, so that a change to any that it reads is seen."""
    for pattern, files in query.matches.items():
        if not files:
            raise Unreadable(f"names 'raw/{pattern}', which matches no file in raw/. {_ONLY_RAW}")
    allowed = [full_pattern(query.raw, pattern) for pattern in query.matches]
    allowed += [(query.raw / file.path).as_posix() for file in query.files]
    con.execute("set allowed_paths = ?::varchar[]", [allowed])
    con.execute(
        "set TimeZone = 'UTC'; set enable_progress_bar = false; "
        "set python_enable_replacements = false; set enable_external_access = false; "
        "set lock_configuration = true"
    )


def _with_seconds(rows: duckdb.DuckDBPyRelation) -> duckdb.DuckDBPyRelation:
    """The difference of two times is an interval, which Arrow cannot make a number."""
    typed = zip(map(identifier, rows.columns), map(str, rows.types), strict=True)
    replaced = [f"epoch({name}) as {name}" for name, kind in typed if kind == "INTERVAL"]
    return rows.project(f"* replace ({', '.join(replaced)})") if replaced else rows


def _explained(error: Exception, query: Query) -> str:
    """Return DuckDB's message without the values in it, since it is stored and they may be ids."""
    message = str(error).replace(full_pattern(query.raw, ""), "raw/")
    message = message.replace(f"{query.raw.as_posix()}/", "raw/")
    if isinstance(error, duckdb.PermissionException):
        return _ONLY_RAW
    if isinstance(error, _ABOUT_THE_SQL):
        return message.partition("\n\nLINE")[0].strip() + "\n"
    first = message.partition("\n")[0]
    if "Out of Memory" in first:
        return (
            "It ran out of memory, as it may not spill raw ids to disk. Sort and join fewer rows."
        )
    quoted = r"""(?<!column )(?<!file )(?<!\w)(["'])(?!raw/).*\1|(?<=Input: ).*|(?<=value )\S+"""
    column = re.search(r'converting column ("[^"\n]*")', message)
    place = f", in the column {column[1]}" if column else ""
    return (
        f"{re.sub(quoted, '(a value)', first).rstrip('. ')}{place}. "
        "DuckDB guesses types from the first rows: read_csv(..., all_varchar = true) and try_cast "
        "avoid that."
    )
