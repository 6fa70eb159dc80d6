import pytest

from pipeline.llm.call_table import append_calls
from pipeline.llm.store import CallStore
from pipeline.storage.database import connect, scalar
from pipeline.storage.tables import store_rows
from tests.benchmarks.memory import log_calls


@pytest.mark.slow
def test_a_long_log_is_published_whole_and_not_held_in_memory(tmp_path):
    log_calls(tmp_path, 200_000)
    with connect(tmp_path / "snapshot.duckdb") as connection:
        limit = scalar(connection, "select current_setting('memory_limit')")
        store_rows(connection, "ops.llm_calls", [])
        assert append_calls(connection, CallStore(tmp_path / "llm.sqlite")) == 200_000
        assert scalar(connection, "select sum(memory_usage_bytes) from duckdb_memory()") < 50e6
        assert scalar(connection, "select current_setting('memory_limit')") == limit
        assert (
            scalar(connection, "select count(distinct hash(prompt)) from ops.llm_calls") == 200_000
        )
