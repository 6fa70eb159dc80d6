"""Tells dbt which metrics there are, and runs the user's own for it to join."""

from collections.abc import Collection, Mapping
from pathlib import Path

import duckdb
import pyarrow as pa

from pipeline.errors import InputError
from pipeline.evaluation.catalogue import Metric
from pipeline.evaluation.own_sql import OwnQuery, read_only
from pipeline.storage.database import Connection, connect, records, replace_table, scalar
from pipeline.storage.dbt import model_parents
from pipeline.storage.tables import tables_of

_DECLARED = {
    **dict.fromkeys(["metric", "label", "meaning", "side", "unit"], pa.string()),
    **dict.fromkeys(["direction", "only_if"], pa.string()),
    **dict.fromkeys(["low", "high"], pa.float64()),
    "is_named": pa.bool_(),
    "place": pa.int32(),
}
_VALUES = {**dict.fromkeys(["run_id", "period", "metric"], pa.string()), "value": pa.float64()}
# A metric has a row for every run, so that one that is undefined shows as null.
_STORE = """
    insert into inputs.own_metric_values
    select run_id, period, $1, value
    from eval.periods left join own_values using (run_id, period)
    where period = 'all' or $2
"""


def declare_metrics(
    connection: Connection,
    metrics: Mapping[str, Metric],
    named: Collection[str] = (),
    test_lengths: Collection[int] = (),
) -> None:
    """Store what eval.metrics is made from. The user's own have no values until `measure_own`."""
    rows = [
        vars(metric)
        | dict(zip(("low", "high"), metric.range, strict=True))
        | {"metric": name, "is_named": name in named, "place": place}
        for place, (name, metric) in enumerate(metrics.items())
    ]
    replace_table(
        connection, "inputs.test_lengths", pa.table({"days": pa.array(test_lengths, "int32")})
    )
    declared = pa.Table.from_pylist(rows, pa.schema(_DECLARED))
    replace_table(connection, "inputs.declared_metrics", declared)
    replace_table(connection, "inputs.own_metric_values", pa.schema(_VALUES).empty_table())


def measure_own(database: Path, queries: list[OwnQuery]) -> None:
    """They may read eval.long_term, but nothing else that is made from the metrics."""
    with connect(database) as connection:
        for name in _made_from("inputs.own_metric_values") - {"eval.long_term"}:
            connection.execute(f"drop table if exists {name}")
    with read_only(database) as connection:
        periods = 4 + scalar(connection, "select count(*) from inputs.test_lengths")
        most = periods * scalar(connection, "select count(*) from sim.runs")
        results = [query.rows(connection, most + 1) for query in queries]
    with connect(database) as connection:
        for query, rows in zip(queries, results, strict=True):
            _store_own(connection, query, rows, most)


def _made_from(source: str) -> set[str]:
    """Return the evaluation's tables that rest on `source`, however indirectly."""
    found = set()
    for table in tables_of("evaluate"):
        if source in (table.reads or tuple(model_parents().get(table.name, ()))):
            found |= {table.name, *_made_from(table.name)}
    return found


def _store_own(connection: Connection, query: OwnQuery, rows: pa.Table, most: int) -> None:
    columns = [name.lower() for name in rows.column_names]
    if not {"run_id", "value"} <= set(columns):
        raise InputError(
            f"{query.file} must select the columns run_id and value, but it has "
            f"{', '.join(rows.column_names)}."
        )
    has_periods = "period" in columns
    period = "period" if has_periods else "'all'"
    connection.register("own_rows", rows)
    try:
        connection.execute(f"""
            create or replace temp table own_values as
            select
                run_id::varchar as run_id, {period}::varchar as period,
                if(isfinite(value::double), value::double, null) as value
            from own_rows
        """)
    except duckdb.Error as error:
        raise InputError(f"{query.file}: value must be a number. {error}") from None
    repeated = "select run_id from own_values group by run_id, period having count(*) > 1"
    if len(rows) > most or records(connection, repeated):
        raise InputError(f"{query.file} gives several rows for one run. Group it by run_id.")
    if len(rows) and not records(connection, "from own_values semi join sim.runs using (run_id)"):
        raise InputError(f"{query.file}: its run_id holds no id of a run in sim.runs.")
    connection.execute(_STORE, [query.name, has_periods])
