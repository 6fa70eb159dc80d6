"""What is worked out for each run alone is kept, so that a new scenario reads only its own runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa

from pipeline.project_files import read_sql
from pipeline.storage.database import Connection, connect, replace_table
from pipeline.storage.dbt import models


@contextmanager
def keeping_measured(database: Path, settings: str) -> Iterator[list[str]]:
    """The ids of the runs that an earlier block measured, on the same sample and `settings`."""
    with connect(database) as connection:
        connection.execute(read_sql("publish/bookkeeping"))
        stamps = dict(connection.execute(read_sql("evaluation/stamps"), [settings]).fetchall())
        # Taken out first, so that an evaluation that is stopped halfway starts again.
        taken = connection.execute("delete from private.measured_runs returning stamp").fetchall()
        kept = [stamps[stamp] for (stamp,) in taken if stamp in stamps]
        keep_measured(connection, kept)
    yield kept
    with connect(database) as connection:
        connection.execute(
            "insert into private.measured_runs select unnest(?::varchar[])", [list(stamps)]
        )


def keep_measured(connection: Connection, run_ids: list[str]) -> None:
    """Tells the dbt models that are materialised `by_run` whose rows to keep."""
    replace_table(connection, "inputs.kept_runs", pa.table({"run_id": pa.array(run_ids, "string")}))
    if not run_ids:  # another release may have given them other columns
        for name in (name for name, model in models().items() if model["is_by_run"]):
            connection.execute(f"drop table if exists {name}")
