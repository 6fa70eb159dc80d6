"""The call log, as ops.llm_calls."""

from pipeline.llm.store import CallStore
from pipeline.storage.database import Connection, free_memory


def append_calls(connection: Connection, store: CallStore) -> int:
    """Returns how many. Memory holds a batch or two, however long the log is."""
    # Each checkpoint would read all earlier batches again, to merge them into larger row groups.
    connection.execute("set max_vacuum_tasks = 0")
    count = 0
    for batch in store.batches():
        if count:
            free_memory(connection)
        connection.register("logged_calls", batch)
        connection.execute("insert into ops.llm_calls by name from logged_calls")
        connection.unregister("logged_calls")
        count += len(batch)
    return count
