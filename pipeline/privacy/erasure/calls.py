"""Takes one person out of the call log and the reply cache, and keeps what others paid for."""

import json
import re
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

import pyarrow as pa

from pipeline.llm.store import CallStore
from pipeline.privacy.erasure.events import compact
from pipeline.privacy.erasure.person import Person, marks_of, matching, patterns_of

_VALUE = re.compile(r':\s*("[^"\\]*(?:\\.[^"\\]*)*")')
_LEAST_VALUE = 8  # characters
_ROWS_AT_ONCE = 20_000
_ABOUT = """
    SELECT id, prompt, reply FROM calls LEFT JOIN links ON call_id = id
    WHERE subject IN (SELECT value FROM json_each(?1))
        OR EXISTS (
            SELECT 1 FROM json_each(quotes) WHERE value IN (SELECT value FROM json_each(?1))
        )
"""
_THEIRS = "id IN (SELECT value FROM json_each(?1))"
# A call with no link is tied to its reply by the text alone. If another such call got the very
# same text, there is no telling whose entry is whose, and nothing in it is theirs alone.
_DELETE_REPLIES = f"""
    WITH logged AS (
        SELECT key, reply, {_THEIRS} AS is_theirs FROM calls LEFT JOIN links ON call_id = id
        WHERE outcome = 'ok'
    )
    DELETE FROM replies
    WHERE key IN (SELECT key FROM logged WHERE is_theirs)
        OR reply IN (
            SELECT reply FROM logged WHERE key IS NULL GROUP BY reply HAVING min(is_theirs)
        ) AND key NOT IN (SELECT key FROM logged WHERE key IS NOT NULL)
    RETURNING 1
"""


@dataclass(frozen=True)
class TheirCalls:
    ids: set[int] = field(default_factory=set)
    run_ids: set[str] = field(default_factory=set)
    marks: set[str] = field(default_factory=set)  # of their own texts, and the model's about them


def find_calls(store: CallStore, person: Person) -> TheirCalls:
    """Those about them, and those about others whose prompts name or quote them."""
    marks = person.marks()
    if not store.path.exists():
        return TheirCalls(marks=marks)
    with store.transaction() as database:
        ids, written = set(), set()
        for call, prompt, reply in database.execute(_ABOUT, [json.dumps(sorted(person.ids))]):
            ids.add(call)
            written |= marks_of(value for value in _values(reply) if value not in prompt)
        # What the model also wrote of others, unprompted, is a stock phrase and not about them.
        for call, prompt, reply in _search(database, "reply", patterns_of(written)):
            if call not in ids:
                written -= {mark for mark in marks_of(_values(reply)) if mark not in prompt}
        marks |= person.telling(written)
        patterns = [person.name_pattern(), *patterns_of(marks)]
        ids |= {call for call, _, _ in _search(database, "prompt", patterns)}
        query = f"SELECT DISTINCT run_id FROM calls WHERE {_THEIRS} AND run_id IS NOT NULL"
        runs = database.execute(query, [json.dumps(sorted(ids))])
        return TheirCalls(ids, {run_id for (run_id,) in runs}, marks)


def calls_of_runs(store: CallStore, run_ids: Collection[str]) -> set[int]:
    if not store.path.exists():
        return set()
    with store.transaction() as database:
        query = "SELECT id FROM calls WHERE run_id IN (SELECT value FROM json_each(?))"
        return {call for (call,) in database.execute(query, [json.dumps(sorted(run_ids))])}


def erase_calls(store: CallStore, calls: Collection[int]) -> int:
    """Returns how many cached replies went with them."""
    if not store.path.exists():
        return 0
    ids = [json.dumps(sorted(calls))]
    with store.transaction() as database:
        database.execute("BEGIN IMMEDIATE")
        replies = len(database.execute(_DELETE_REPLIES, ids).fetchall())
        database.execute(f"DELETE FROM links WHERE call_{_THEIRS}", ids)
        database.execute(f"DELETE FROM calls WHERE {_THEIRS}", ids)
        compact(database)
    return replies


def has_subject(store: CallStore, subject: str) -> bool:
    if not store.path.exists():
        return False
    with store.transaction() as database:
        query = "SELECT 1 FROM calls WHERE subject = ? LIMIT 1"
        return database.execute(query, [subject]).fetchone() is not None


def _values(reply: str | None) -> Iterator[str]:
    for literal in _VALUE.findall(reply or ""):
        with suppress(ValueError):
            if len(value := json.loads(literal, strict=False)) >= _LEAST_VALUE:
                yield value


def _search(
    database: sqlite3.Connection, column: str, patterns: list[str]
) -> Iterator[tuple[int, str, str | None]]:
    cursor = database.execute(f"SELECT id, prompt, reply, {column} FROM calls")
    while patterns and (rows := cursor.fetchmany(_ROWS_AT_ONCE)):
        found = matching(pa.array([row[-1] for row in rows], pa.large_string()), patterns)
        yield from (row[:-1] for row, is_hit in zip(rows, found.to_pylist(), strict=True) if is_hit)
    cursor.close()
