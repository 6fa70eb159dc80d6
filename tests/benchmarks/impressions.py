"""Loading and fitting an impression log, beside bare DuckDB. Each step is a process of its own.

python -m tests.benchmarks.impressions [--millions 50] [--parquet] [--query] [--load-only]
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import duckdb

VIDEOS, SLOTS, ROWS_A_VIEWER = 50_000, 10, 200
LOG = f"""
    select
        'viewer-' || hash(slate, 1) % ($rows // {ROWS_A_VIEWER}) as user_id,
        'video-' || hash(range, 2) % {VIDEOS} as video_id,
        timestamp '2023-01-01' + to_seconds(slate * 60 * 86400 * {SLOTS} // $rows) as timestamp,
        range % {SLOTS} + 1 as position,
        (hash(range, 3) % 1000 < 250 * position ** -0.5)::integer as clicked,
        clicked * (hash(range, 4) % 300) as watch_seconds
    from (select range, range // {SLOTS} as slate from range($rows))
"""
CATALOG = f"""
    select
        'video-' || range as video_id, 'channel-' || range % 1000 as channel_id,
        22 + range % 8 as category_id, timestamp '2022-01-01' + to_minutes(range * 10) as published_at
    from range({VIDEOS})
"""


def generate(root, rows, is_parquet):
    (root / "raw").mkdir()
    (root / "creatorsim.toml").write_text('llm.model = "none"\n')
    log = LOG.replace("$rows", str(rows))
    if is_parquet:
        duckdb.execute(
            f"copy (select *, timestamp::date as date from ({log})) to '{root}/raw/log' (format parquet, partition_by date)"
        )
    else:
        duckdb.execute(f"copy ({log}) to '{root}/raw/log.csv'")
    duckdb.execute(f"copy ({CATALOG}) to '{root}/raw/videos.csv'")


def bare(root, _, is_parquet):
    """As for comments: load the files, and copy the table without repeated keys."""
    source = f"{root}/raw/log/*/*.parquet" if is_parquet else f"{root}/raw/log.csv"
    with duckdb.connect(root / "bare.duckdb") as con:
        con.execute(f"create table loaded as from '{source}'")
        print(f"  loading alone: {time.process_time():.1f} CPU s", flush=True)
        con.execute(
            "create table log as select distinct on (user_id, video_id, timestamp, position) * from loaded"
        )
    (root / "bare.duckdb").unlink()


def load(root, *_):
    from pipeline.ingest.clean import build_clean
    from pipeline.ingest.stage import queries_of
    from pipeline.storage.project import Project

    project = Project.open(root)
    options = project.settings.clean, project.settings.columns
    with project.database() as connection:
        files, queries = project.raw_files(), queries_of(project)
        build_clean(connection, root / "raw", files, project.staging, *options, queries=queries)
        assert connection.execute("from clean.impressions limit 1").fetchall()


def run(root, *stages):
    from pipeline.orchestration.receipts import run_stage
    from pipeline.storage.project import Project

    for stage in stages:
        run_stage(Project.open(root), stage)


STEPS = {
    "generate": generate,
    "bare DuckDB": bare,
    "load": load,
    "gate and sample": lambda root, *_: run(root, "clean", "sample"),
    "fit": lambda root, *_: run(root, "impressions"),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--millions", type=float, default=50)
    parser.add_argument("--parquet", action="store_true", help="partitioned by day, not one CSV")
    parser.add_argument("--query", action="store_true", help="through inputs/impressions.sql")
    parser.add_argument("--load-only", action="store_true")
    parser.add_argument("--step", nargs=2, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.step:
        STEPS[given.step[0]](Path(given.step[1]), int(given.millions * 1e6), given.parquet)
        return
    root, seconds = tempfile.mkdtemp(), {}
    try:
        if given.query:
            files = "raw/log/*/*.parquet" if given.parquet else "raw/log.csv"
            Path(root, "inputs").mkdir()
            Path(root, "inputs/impressions.sql").write_text(f"from '{files}'")
        for name in list(STEPS)[: 3 if given.load_only else None]:
            start = time.perf_counter()
            command = [sys.executable, "-m", __spec__.name, *sys.argv[1:], "--step", name, root]
            _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
            assert status == 0, name
            seconds[name], wall = usage.ru_utime + usage.ru_stime, time.perf_counter() - start
            print(
                f"{name}: {seconds[name]:.1f} CPU s, {wall:.1f} wall s, {usage.ru_maxrss / 1e6:.2f} GB",
                flush=True,
            )
    finally:
        shutil.rmtree(root)
    print(f"load over bare DuckDB: {seconds['load'] / seconds['bare DuckDB']:.2f}")


if __name__ == "__main__":
    main()
