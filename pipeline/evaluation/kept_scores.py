"""Scores that rest on the sample alone are kept, so that a new scenario trains only its ranker."""

import json
from collections.abc import Callable
from typing import Any

from pipeline.storage.database import Connection

Rows = list[dict[str, Any]]
Keep = Callable[[str, Callable[[], Rows]], Rows]


def keeping_scores(connection: Connection) -> Keep:
    """Gives the rows kept under a name, or else works them out. A release has its own receipts."""
    sample = "(select key from private.receipts where stage = 'sample')"
    connection.execute(f"delete from private.kept_scores where sample is distinct from {sample}")
    kept = dict(connection.execute("select name, scores from private.kept_scores").fetchall())

    def keep(name: str, score: Callable[[], Rows]) -> Rows:
        if name not in kept:
            kept[name] = json.dumps(score())
            insert = f"insert into private.kept_scores values ({sample}, ?, ?)"
            connection.execute(insert, [name, kept[name]])
        return list(json.loads(kept[name]))

    return keep
