"""The build database holds nothing that cannot be made again, so a damaged one is dropped."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import duckdb

from pipeline.storage.database import Connection, connect, literal, records, scalar

# DuckDB has one type of error for these, a full disk and a file that another program holds.
_DAMAGE = ("not a valid DuckDB database", "Could not read enough bytes", "Corrupt database file")
_HEADERS = 3 * 4096
_LAST_BLOCK = (
    "select max(list_max([block_id] || additional_block_ids)) from pragma_storage_info({})"
)

_log = logging.getLogger(__name__)
_open = set[Path]()


@contextmanager
def sound_database(path: Path) -> Iterator[Connection]:
    """Looks for damage, which may mean a look at every table, unless the file is open already."""
    with ExitStack() as stack:
        if path in _open:
            yield stack.enter_context(connect(path))
            return
        connection = stack.enter_context(connect_or_start_afresh(path))
        _open.add(path)
        stack.callback(_open.remove, path)
        yield connection


def connect_or_start_afresh(path: Path) -> Connection:
    with ExitStack() as stack:
        try:
            connection = stack.enter_context(connect(path))
            if not _is_cut_short(connection, path):
                stack.pop_all()
                return connection
        except duckdb.IOException as error:
            if not any(words in str(error) for words in _DAMAGE):
                raise
    _log.warning("%s is damaged, so it is built again. Runs and replies are kept.", path)
    path.with_name(f"{path.name}.wal").unlink(missing_ok=True)
    path.unlink()
    return connect(path)


def _is_cut_short(connection: Connection, path: Path) -> bool:
    """Such a file may open, and fail only once a table is read, perhaps in the warehouse."""
    [size] = records(connection, "from pragma_database_size() where database_name = 'build'")
    blocks = (path.stat().st_size - _HEADERS) // size["block_size"]
    if blocks >= size["total_blocks"]:
        return False
    # DuckDB itself cuts off blocks that are free.
    tables = records(connection, "from duckdb_tables() where database_name = 'build'")
    names = (literal(f'"{table["schema_name"]}"."{table["table_name"]}"') for table in tables)
    return any((scalar(connection, _LAST_BLOCK.format(name)) or 0) >= blocks for name in names)
