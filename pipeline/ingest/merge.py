"""Brings the clean tables in line with the staged rows, redoing only the keys that changed."""

from collections.abc import Collection

import duckdb
import pyarrow as pa

from pipeline.ingest import outliers
from pipeline.ingest.rows import KINDS, Kind
from pipeline.ingest.salts import Salts
from pipeline.ingest.staging import Staging, define_macros, view_parts
from pipeline.ingest.statements import statement
from pipeline.ingest.tables import INPUT_TABLES
from pipeline.project_files import read_sql
from pipeline.storage.database import scalar

REBUILD_FROM_ROWS = 100_000  # when most rows are new, starting again is quicker than matching keys

_TABLES = {
    *(f"clean.{kind}" for kind in KINDS),
    *(f"ingest.{kind}_aside" for kind in KINDS),
    *("clean.rejects", "ops.files", "ingest.merged", "ingest.busiest"),
}
_HAS_EVENTS = "select exists (from staged where event is not null)"
_READINGS = pa.schema({"reading_id": pa.int64(), "file": pa.string()})


def merge(
    con: duckdb.DuckDBPyConnection,
    staging: Staging,
    live: dict[int, str],
    log: pa.Table,
    salts: Salts,
    set_aside: Collection[str],
) -> None:
    """`live` gives the file of each reading that counts. All of it happens, or none."""
    define_macros(con, salts)
    merged = _merged(con, staging)
    rows = {each: sum(staging.manifest.readings[file].rows.values()) for each, file in live.items()}
    added = sum(rows[each] for each in live.keys() - merged)
    if added > max(REBUILD_FROM_ROWS, sum(rows.values()) / 2):
        merged = set()
    con.execute("begin")
    try:
        if not merged:
            con.execute(read_sql("clean/create_logs"))
            for kind in KINDS:
                con.execute(statement("create_table", kind))
        readings = {"reading_id": list(live), "file": list(live.values())}
        con.register("given_readings", pa.table(readings, _READINGS))
        con.register("given_log", log)
        con.execute(read_sql("clean/begin_merge"))
        outliers.put_back(con)
        changed = live.keys() ^ merged
        for kind in KINDS:
            _merge_kind(con, kind, staging, set(live), changed, is_first=not merged)
        if merged and (staging.paths("videos", changed) or staging.paths("channels", changed)):
            con.execute(read_sql("clean/remark_replies"))
        con.execute(read_sql("clean/mark_histories"))
        for kind, found in outliers.find_outliers(con, set_aside).items():
            view_parts(con, "staged", staging.paths(kind, set(live)))
            outliers.set_aside(con, kind, found)
        con.execute(read_sql("clean/end_merge"))
        con.execute("commit")
    except BaseException:
        con.execute("rollback")
        raise
    finally:
        con.unregister("given_readings")
        con.unregister("given_log")


def _merged(con: duckdb.DuckDBPyConnection, staging: Staging) -> set[int]:
    """The readings that the tables hold; none if the tables must be built again."""
    tables = con.execute(
        "select schema_name || '.' || table_name from duckdb_tables() "
        "where database_name = current_database()"
    ).fetchall()
    if not {name for (name,) in tables} >= _TABLES:
        return set()
    merged = {each for (each,) in con.execute("select reading_id from ingest.merged").fetchall()}
    # Taking a reading out needs its staged rows, to know which keys it touched.
    staged = set().union(*(part.readings for part in staging.manifest.parts.values()))
    return merged if merged <= staged else set()


def _merge_kind(
    con: duckdb.DuckDBPyConnection,
    kind: Kind,
    staging: Staging,
    live: set[int],
    changed: set[int],
    is_first: bool,
) -> None:
    parts = staging.paths(kind, live | changed)
    if not parts:
        return
    view_parts(con, "staged", parts)
    table, steps = INPUT_TABLES[kind], []
    if changed_parts := staging.paths(kind, changed):
        view_parts(con, "changed_parts", changed_parts)
        scope = "scope_all" if is_first else "scope_changed"
        steps = [scope, "reject_faults", *table.merge_steps]
        if kind == "impressions" and scalar(con, _HAS_EVENTS):
            steps = ["scope_events", *steps[1:], "join_events"]
        steps += ["find_busiest"] if table.person else []
    for step in [*steps, "count_staged"]:
        con.execute(statement(step, kind))
