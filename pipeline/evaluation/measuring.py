"""Runs each metric's SQL, and stores the values for dbt to join."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import duckdb
import pyarrow as pa

from pipeline.errors import InputError
from pipeline.evaluation.catalogue import Metric
from pipeline.evaluation.own_sql import OwnQuery, read_only
from pipeline.project_files import read_sql
from pipeline.storage.database import Connection, connect, records, scalar
from pipeline.storage.tables import store_rows

_EMPTY = """
    create schema if not exists inputs;
    create or replace table inputs.metric_values
        (run_id varchar, period varchar, metric varchar, value double)
"""
# Every metric has a row for every window, so that one that is undefined shows as null.
_STORE = """
    insert into inputs.metric_values
    select run_id, period, $1, value
    from {windows} left join ({query}) using (run_id, period)
    where period = 'all' or $2
"""
# These are built from the metrics, so what they hold now is from the last evaluation.
_LATER_TABLES = (
    *("period_values", "summary", "comparison", "period_comparison", "distillation_gap"),
    *(
        "changes",
        "decision",
        "decision_metrics",
        "sweep_choice",
        "tipping_points",
        "interval_shares",
        "ab_test",
    ),
)
LONG_TERM = """
    select run_id, scenario, seed, metric, value
    from inputs.metric_values join private.stg_runs using (run_id) where period = 'all'
"""


def measure_built_in(
    connection: Connection,
    metrics: Mapping[str, Metric],
    named: Collection[str] = (),
    kept: Sequence[str] = (),
) -> list[Metric]:
    """Fills inputs.metric_values and eval.metrics. Returns the metrics that these runs call for.

    The values of the `kept` runs still hold.
    """
    wanted = [
        metric
        for metric in metrics.values()
        if metric.name in named
        or not metric.only_if
        or scalar(connection, f"select bool_or({metric.only_if}) from private.stg_runs")
    ]
    if kept:
        built_in = [metric.name for metric in wanted if not metric.own]
        connection.execute(read_sql("evaluation/keep_values"), [kept, built_in])
    else:
        connection.execute(_EMPTY)
    connection.execute(read_sql("evaluation/windows"))
    described = []
    for position, metric in enumerate(wanted, start=1):
        if not metric.own:
            connection.execute(
                _STORE.format(windows="windows", query=metric.sql), [metric.name, True]
            )
        low, high = (_bound(connection, end) for end in metric.range)
        described.append(
            vars(metric) | {"metric": metric.name, "low": low, "high": high, "position": position}
        )
    store_rows(connection, "eval.metrics", described)
    return wanted


def _bound(connection: Connection, end: float | str | None) -> object:
    return None if end is None else scalar(connection, f"select ({end})::double")


def measure_own(database: Path, queries: list[OwnQuery]) -> None:
    """They may read the built-in metrics, in eval.long_term."""
    with connect(database) as connection:
        for name in _LATER_TABLES:
            connection.execute(f"drop table if exists eval.{name}")
        connection.execute(f"create or replace table eval.long_term as {LONG_TERM}")
    with read_only(database) as connection:
        most = 4 * scalar(connection, "select count(*) from sim.runs")  # one for each period
        results = [query.rows(connection, most + 1) for query in queries]
    with connect(database) as connection:
        for query, rows in zip(queries, results, strict=True):
            _store_own(connection, query, rows, most)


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
    store = _STORE.format(windows="eval.periods", query="from own_values")
    connection.execute(store, [query.name, has_periods])
