"""Every gate's results, kept in the build database and published as ops.checks."""

import logging
from datetime import UTC, datetime

from pipeline.quality.checks import Check, failures
from pipeline.storage.database import Connection, records, scalar

_log = logging.getLogger(__name__)


def record_checks(
    connection: Connection, gate: str, checks: list[Check], run_id: str | None = None
) -> None:
    if not checks:
        return
    attempt = scalar(connection, "select coalesce(max(attempt), 0) + 1 from private.checks")
    now = datetime.now(UTC).replace(tzinfo=None)
    connection.begin()
    connection.executemany(
        "insert into private.checks values (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [
            (attempt, place, now, gate, run_id, c.name, c.severity, c.passed, c.message)
            for place, c in enumerate(checks)
        ],
    )
    connection.commit()
    for warning in failures(checks, "warning"):
        _log.warning("%s", warning.message)


def latest_checks(connection: Connection, gate: str, run_id: str | None = None) -> list[Check]:
    query = """
        select name, severity, passed, message from private.checks
        where gate = ? and run_id is not distinct from ?
        qualify attempt = max(attempt) over () order by place
    """
    return [Check(**row) for row in records(connection, query, gate, run_id)]
