"""What is worked out for each run alone is kept, so that a new scenario reads only its own runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa

from pipeline.project_files import read_sql
from pipeline.storage.database import Connection, connect, replace_table
from pipeline.storage.stamps import put_stamps, take_stamps


@contextmanager
def keeping_measured(database: Path, settings: str) -> Iterator[list[str]]:
    """The ids of the runs that an earlier block measured, on the same sample and `settings`."""
    with connect(database) as connection:
        held = take_stamps(connection, "measured_runs")
        stamps = dict(connection.execute(read_sql("evaluation/stamps"), [settings]).fetchall())
        kept = [run_id for stamp, run_id in stamps.items() if stamp in held]
        keep_measured(connection, kept)
    yield kept
    with connect(database) as connection:
        put_stamps(connection, "measured_runs", stamps)


def keep_measured(connection: Connection, run_ids: list[str]) -> None:
    """Tell the incremental dbt models whose rows to keep."""
    replace_table(connection, "inputs.kept_runs", pa.table({"run_id": pa.array(run_ids, "string")}))
