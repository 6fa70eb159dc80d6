"""What is worked out for each run alone is kept, so that a new scenario reads only its own runs."""

import pyarrow as pa

from pipeline.project_files import read_sql
from pipeline.storage.database import Connection, replace_table
from pipeline.storage.stamps import take_stamps


def take_measured(connection: Connection, settings: str) -> tuple[list[str], list[str]]:
    """Return every run's stamp, and the runs already measured on this sample and `settings`.

    None counts as measured until the stamps are put back, so a build that stops starts afresh.
    """
    held = take_stamps(connection, "measured_runs")
    stamps = dict(connection.execute(read_sql("evaluation/stamps"), [settings]).fetchall())
    kept = [run_id for stamp, run_id in stamps.items() if stamp in held]
    keep_measured(connection, kept)
    return list(stamps), kept


def keep_measured(connection: Connection, run_ids: list[str]) -> None:
    """Tell the incremental dbt models whose rows to keep."""
    replace_table(connection, "inputs.kept_runs", pa.table({"run_id": pa.array(run_ids, "string")}))
