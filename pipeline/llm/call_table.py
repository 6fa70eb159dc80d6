"""The call log, as ops.llm_calls."""

from pipeline.llm.store import CallStore
from pipeline.storage.database import Connection


def append_calls(connection: Connection, store: CallStore) -> int:
    """Returns how many. Each batch is a transaction, since one for all outgrows DuckDB's limit."""
    count = 0
    for batch in store.batches():
        connection.register("logged_calls", batch)
        connection.execute("insert into ops.llm_calls by name from logged_calls")
        connection.unregister("logged_calls")
        count += len(batch)
    return count
