"""The gate on a fork: before it branches, it is its parent."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.gates.check import Check
from pipeline.gates.rules import Rule, validate, zero

_TABLES = ("steps", "items", "decisions", "impressions", "departures")
_TABLES_IF_USED = ("memories", "plans", "messages", "searches", "answers")


def check_fork(folder: Path, parent: Path, fork_at: int) -> list[Check]:
    rows = []
    for name in (*_TABLES, *_TABLES_IF_USED):
        ours, theirs = (_before(run / f"{name}.parquet", fork_at) for run in (folder, parent))
        # A parent that an earlier release made has fewer columns.
        shared = [c for c in theirs.column_names if c in ours.column_names and c != "run_id"]
        is_same = len(ours) == len(theirs) and ours.select(shared).equals(theirs.select(shared))
        rows.append({"table": name, "differs": int(not is_same and len(ours) + len(theirs) > 0)})
    return validate(
        pd.DataFrame(rows),
        Rule(
            "a fork equals its parent before it branches",
            zero("differs"),
            f"Before step {fork_at}, sim.{{table}} is not as in the parent.",
            "A plug-in may draw random numbers of its own, or the parent was made on another "
            "processor, or its replies have left the cache. "
            f"Delete its folder, {parent}, to make both anew.",
        ),
    )


def _before(path: Path, step: int) -> pa.Table:
    if not path.exists():
        return pa.table({})
    with path.open("rb") as file:
        return pq.read_table(file, filters=[("step", "<", step)])
