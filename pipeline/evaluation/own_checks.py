"""The user's checks/NAME.sql, each of which selects the rows that are wrong."""

from collections.abc import Sequence
from pathlib import Path

from pipeline.errors import InputError
from pipeline.evaluation.own_sql import OwnQuery, read_only
from pipeline.gates.check import Check
from pipeline.report.wording import counted, one_line
from pipeline.storage.database import Connection

_ROWS_COUNTED = 1000
_ROWS_SHOWN = 3
_LONGEST_ROW = 200


def run_own_checks(database: Path, queries: Sequence[OwnQuery]) -> list[Check]:
    if not queries:
        return []
    with read_only(database) as connection:
        return [_check(connection, query) for query in queries]


def _check(connection: Connection, query: OwnQuery) -> Check:
    only_warns = query.header.get("severity", "").lower().startswith("warn")
    try:
        wrong = query.rows(connection, _ROWS_COUNTED + 1)
    except InputError as fault:
        return Check(query.name, "error", False, str(fault))
    message = None
    if len(wrong):
        shown = [
            one_line(", ".join(f"{key} = {value}" for key, value in row.items()))[:_LONGEST_ROW]
            for row in wrong.slice(0, _ROWS_SHOWN).to_pylist()
        ]
        count = counted(min(len(wrong), _ROWS_COUNTED), "wrong row")
        over = "over " * (len(wrong) > _ROWS_COUNTED)
        message = f"{query.file} found {over}{count}: {'; '.join(shown)}."
    return Check(query.name, "warning" if only_warns else "error", not message, message)
