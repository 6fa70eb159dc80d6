"""Posts to the webhook in the environment when a gate or a run fails, or a verdict changes."""

import json
import logging
import os
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from pipeline.gates.check import failures
from pipeline.llm.redaction import redact
from pipeline.simulation.runs.making import RunOutcome
from pipeline.storage.database import connect, records
from pipeline.storage.folder import DataFolder, write_atomically

WEBHOOK = "CREATORSIM_WEBHOOK_URL"
DEADLINE_S = 10.0
_MOST_LINES, _LONGEST_LINE = 10, 500
_MARKUP = re.compile(r"<(?=[!@#]|\w+:)")  # Slack would make a mention or a link of it

_log = logging.getLogger(__name__)


@contextmanager
def alerting_on_failure(root: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        post(root, "The run failed.", str(error).splitlines() or [repr(error)])
        raise


def alert_on_failed_runs(root: Path, outcomes: Sequence[RunOutcome]) -> None:
    lines = [
        f"{o.partition}: {failed[0].message}" for o in outcomes if (failed := failures(o.checks))
    ]
    if lines:
        post(root, f"{len(lines)} of {len(outcomes)} simulation runs failed.", lines)


def alert_on_changed_verdicts(folder: DataFolder) -> None:
    """After a publication. A change that could not be posted is tried again after the next."""
    with connect(folder.warehouse, read_only=True) as connection:
        query = "from duckdb_tables() where schema_name = 'eval' and table_name = 'decision'"
        has_decision = records(connection, query)
        rows = records(connection, "from eval.decision order by scenario") if has_decision else []
    # Not read from the last warehouse, which has no verdicts after `run --until`.
    notes = folder.work / "verdicts.json"
    known = json.loads(notes.read_text(encoding="utf-8")) if notes.exists() else {}
    lines = [
        f"{row['scenario']}: from {known[row['scenario']]} to {row['verdict']}. {row['reason']}"
        for row in rows
        if known.get(row["scenario"], row["verdict"]) != row["verdict"]
    ]
    if rows and (not lines or post(folder.root, "A verdict changed.", lines)):
        write_atomically(notes, json.dumps(known | {r["scenario"]: r["verdict"] for r in rows}))


def post(root: Path, headline: str, lines: Sequence[str] = ()) -> bool:
    """False if there is a webhook and it did not take the message. It never raises."""
    if not (url := os.environ.get(WEBHOOK, "").strip()):
        return True
    shown = [redact(line)[:_LONGEST_LINE] for line in lines[:_MOST_LINES]]
    more = [f"And {len(lines) - len(shown)} more."] if len(lines) > len(shown) else []
    text = _MARKUP.sub("&lt;", "\n".join([f"creatorsim, in {root}: {headline}", *shown, *more]))
    # In a thread, since a time-out does not end a reply that trickles.
    faults = [f"no answer in {DEADLINE_S:.0f} s"]
    sender = threading.Thread(target=lambda: faults.append(_send(url, text)), daemon=True)
    sender.start()
    sender.join(DEADLINE_S)
    if fault := faults[-1]:
        _log.warning("The alert was not delivered to $%s: %s.", WEBHOOK, fault)
    return not fault


def _send(url: str, text: str) -> str:
    """What went wrong, if anything, in words that cannot hold the URL."""
    import httpx

    logging.getLogger("httpx").setLevel(logging.WARNING)  # it logs each request's URL
    body = {"text": text.encode(errors="replace").decode()}
    try:
        with httpx.stream("POST", url, json=body, timeout=DEADLINE_S) as response:
            return "" if response.is_success else f"it answered {response.status_code}"
    except (httpx.HTTPError, httpx.InvalidURL, ValueError, OSError) as error:
        return type(error).__name__
