"""Dagster's event logs. They are edited in place, so the UI may stay up and keeps its history."""

import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

from pipeline.errors import CreatorsimError
from pipeline.privacy.erasure.person import MASK, Person

_STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'
_PREVIEW = re.compile(f'"md_str": {_STRING}')
_TEXT_COLUMNS = """
    select tables.name, columns.name
    from sqlite_master as tables, pragma_table_info(tables.name) as columns
    where tables.type = 'table' and columns.type = 'TEXT'
"""


def erase_from_events(home: Path, person: Person) -> None:
    """Every preview goes: cut short and escaped as they are, theirs cannot be told for sure."""
    names = re.compile(person.name_pattern(in_logs=True))

    def erased(text: str | bytes | None) -> str | bytes | None:
        if not isinstance(text, str):
            return text
        text = _PREVIEW.sub('"md_str": "Cleared by `creatorsim forget`."', text)
        if not names.search(text):
            return text
        if not text.startswith("{"):
            return MASK
        return re.sub(_STRING, lambda s: json.dumps(MASK) if names.search(s[0]) else s[0], text)

    for path in sorted(home.rglob("*.db")):
        try:
            with closing(sqlite3.connect(path, timeout=30)) as database:
                database.create_function("erased", 1, erased, deterministic=True)
                for table, name in database.execute(_TEXT_COLUMNS).fetchall():
                    new = f'erased("{name}")'
                    database.execute(
                        f'update "{table}" set "{name}" = {new} where "{name}" != {new}'
                    )
                compact(database)
        except sqlite3.Error as error:
            raise CreatorsimError(
                f"Cannot clear {path}: {error}. Stop `creatorsim ui` if it is running, or delete "
                f"{home}, which holds only Dagster's own history. Then repeat this command."
            ) from None


def compact(database: sqlite3.Connection) -> None:
    """Commit, and leave no deleted bytes in free pages or in the write-ahead log."""
    database.commit()
    database.execute("vacuum")
    is_blocked, *_ = database.execute("pragma wal_checkpoint(truncate)").fetchone()
    if is_blocked:
        raise sqlite3.OperationalError("another program is reading it")
