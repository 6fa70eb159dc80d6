"""Peak memory where it could run away: with many threads, and with a long call log.

python -m tests.benchmarks.memory [--threads 32] [--scale 1]
"""

import argparse
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.ingest_scale import generate, measure, step

# DuckDB starts a thread for each core, so this is what it would do on a larger machine.
WITH_THREADS = """
import sys, duckdb
from pipeline.cli.app import main

def connect(path=":memory:", *, connect=duckdb.connect, threads=sys.argv.pop(1), **options):
    connection = connect(path, **options)
    if str(path).endswith("build.duckdb"):
        connection.execute(f"set threads = {threads}")
    return connection

duckdb.connect = connect
main()
"""


def log_calls(folder, count):
    from pipeline.llm.store import Call, CallStore

    store = CallStore(Path(folder, "llm.sqlite"))
    same = {"invocation": "", "model": "m", "run_id": None, "purpose": "item", "subject": ""}
    same |= dict.fromkeys(["step", "prompt_tokens", "completion_tokens", "cost_usd", "latency_s"])
    same |= {"reply": "{}", "cache_hit": False, "outcome": "ok", "error": None}
    store.log([Call(prompt=f"Prompt {n}. " * 100, **same) for n in range(1000)])
    with store.transaction() as database:
        names = [row[1] for row in database.execute("PRAGMA table_info(calls)") if row[1] != "id"]
        copied = ", ".join("prompt || random()" if name == "prompt" else name for name in names)
        for _ in range(int(count) // 1000 - 1):
            database.execute(
                f"INSERT INTO calls ({', '.join(names)}) SELECT {copied} FROM calls LIMIT 1000"
            )


def publish_calls(folder):
    from pipeline.llm.call_table import append_calls
    from pipeline.llm.store import CallStore
    from pipeline.storage.database import connect
    from pipeline.storage.tables import store_rows

    with connect(Path(folder, "snapshot.duckdb")) as connection:
        store_rows(connection, "ops.llm_calls", [])
        append_calls(connection, CallStore(Path(folder, "llm.sqlite")))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=32)
    parser.add_argument("--scale", type=float, default=1, help="share of Big_YouTube's size")
    given = parser.parse_args()
    for count in (100_000, 500_000, 2_000_000):
        with tempfile.TemporaryDirectory() as folder:
            step(f"log {count:,} calls", log_calls, folder, count)
            step("publish them", publish_calls, folder)
    with tempfile.TemporaryDirectory() as folder:
        step("generate comments", generate, folder, given.scale)
        run = ["run", "--until", "sample", "--data", folder]
        label = f"run --until sample, {given.threads} threads"
        measure(label, sys.executable, "-c", WITH_THREADS, given.threads, *run)
