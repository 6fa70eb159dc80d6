"""Every gate's results, kept in the build database and published as ops.checks."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime

import pyarrow as pa

from pipeline.gates.check import Check, failures
from pipeline.storage.database import Connection, scalar

_RUN = "run"

_log = logging.getLogger(__name__)


def record_checks(connection: Connection, gate: str, checks: list[Check]) -> None:
    _record(connection, gate, [(None, checks)])


def record_run_checks(connection: Connection, checks: Mapping[str, list[Check]]) -> None:
    _record(connection, _RUN, checks.items())


def latest_checks(connection: Connection, gate: str) -> list[Check]:
    return _latest(connection, gate)[None]


def latest_run_checks(connection: Connection) -> Mapping[str | None, list[Check]]:
    return _latest(connection, _RUN)


def _record(
    connection: Connection, gate: str, attempts: Iterable[tuple[str | None, list[Check]]]
) -> None:
    first = scalar(connection, "select coalesce(max(attempt), 0) + 1 from private.checks")
    known = {"checked_at": datetime.now(UTC).replace(tzinfo=None), "gate": gate}
    rows = []
    for attempt, (run_id, checks) in enumerate(attempts, start=first):
        own = known | {"attempt": attempt, "run_id": run_id}
        rows += [own | vars(check) | {"place": place} for place, check in enumerate(checks)]
        for warning in failures(checks, "warning"):
            _log.warning("%s", warning.message)
    if rows:
        connection.register("new_checks", pa.Table.from_pylist(rows))
        connection.execute("insert into private.checks by name from new_checks")
        connection.unregister("new_checks")


def _latest(connection: Connection, gate: str) -> defaultdict[str | None, list[Check]]:
    query = """
        select run_id, name, severity, passed, message from private.checks where gate = ?
        qualify attempt = max(attempt) over (partition by run_id) order by place
    """
    found = defaultdict(list)
    for run_id, *check in connection.execute(query, [gate]).fetchall():
        found[run_id].append(Check(*check))
    return found
