"""The user's metrics/NAME.sql and checks/NAME.sql, and a connection on which they can only read."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb
import pyarrow as pa

from pipeline.errors import InputError
from pipeline.storage.database import Connection, connect

_OPENING_COMMENTS = re.compile(r"(?:\s*(?:--[^\n]*|/\*.*?\*/))*", re.DOTALL)
_KEY = re.compile(
    r"\b(label|direction|better|unit|meaning|severity)[ \t]*[:=][ \t]*", flags=re.IGNORECASE
)


@dataclass(frozen=True)
class OwnQuery:
    file: str  # as a message names it
    name: str
    text: str

    @property
    def header(self) -> dict[str, str]:
        """From `-- key: value` in the comments at its top."""
        comments = _OPENING_COMMENTS.match(self.text)
        found = {}
        for line in comments[0].splitlines() if comments else []:
            _, *parts = _KEY.split(line)
            for key, value in zip(parts[::2], parts[1::2], strict=True):
                found[key.lower()] = value.removesuffix("*/").strip(" \t,;\"'")
        return {key: value for key, value in found.items() if value}

    def require_one_select(self) -> None:
        with self._faults():
            kinds = [statement.type for statement in duckdb.extract_statements(self.text)]
        # The parser makes a PIVOT into a MULTI.
        if [kind.name for kind in kinds] not in (["SELECT"], ["MULTI"]):
            held = ", ".join(kind.name for kind in kinds) or "no statement"
            raise InputError(f"{self.file} must be one SELECT, as it may only read. It has {held}.")

    def rows(self, connection: Connection, limit: int) -> pa.Table:
        with self._faults():
            return connection.sql(self.text).limit(limit).to_arrow_table()

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except duckdb.Error as error:
            raise InputError(f"{self.file} failed, so nothing new was published. {error}") from None


def own_queries(beside: Path, kind: str) -> list[OwnQuery]:
    """The .sql files of the folder `kind`, less the hidden ones that editors leave."""
    queries = []
    for path in sorted((beside / kind).glob("[!.]*.[sS][qQ][lL]")):
        file = f"{kind}/{path.name}"
        try:
            content = path.read_bytes()
            is_utf_16 = content.startswith((b"\xff\xfe", b"\xfe\xff"))  # as PowerShell saves
            text = content.decode("utf-16" if is_utf_16 else "utf-8-sig")
        except (OSError, UnicodeError) as error:
            raise InputError(f"{file} cannot be read as UTF-8 text: {error}") from None
        queries.append(OwnQuery(file, path.stem, text))
        queries[-1].require_one_select()
    return queries


@contextmanager
def read_only(database: Path) -> Iterator[Connection]:
    """On a copy, since DuckDB opens a file in one way at a time and a stage holds this one open.

    No other file can be read either, since a change to one would go unnoticed.
    """
    with connect(database) as connection:
        connection.execute("checkpoint")
    # Publishing's draft has this name too, so what a kill leaves is cleared in the same way.
    copy = database.with_name("snapshot.duckdb")
    try:
        copy.with_name(f"{copy.name}.wal").unlink(missing_ok=True)
        with connect(shutil.copyfile(database, copy)) as connection:
            connection.execute("drop schema if exists history cascade")  # a new folder has none
        with connect(copy, read_only=True) as connection:
            # One thread, so that a sum of floats is the same on any number of cores.
            connection.execute(
                "set threads = 1; set python_enable_replacements = false; "
                "set enable_external_access = false; set lock_configuration = true"
            )
            yield connection
    finally:
        copy.unlink(missing_ok=True)
