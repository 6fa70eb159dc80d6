"""The call log, as ops.llm_calls."""

from pipeline.llm.store import CallStore
from pipeline.storage.database import Connection


def append_calls(connection: Connection, store: CallStore) -> int:
    """Batch by batch, so that memory does not grow with the log. Returns how many."""
    count = 0
    connection.begin()
    for batch in store.batches():
        connection.register("logged_calls", batch)
        connection.execute("insert into ops.llm_calls by name from logged_calls")
        connection.unregister("logged_calls")
        count += len(batch)
    connection.commit()
    return count
