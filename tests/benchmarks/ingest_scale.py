"""Reading, cleaning and sampling at Big_YouTube's size, beside a bare DuckDB load.

    python -m tests.benchmarks.ingest_scale [--ten-times] [--scale 0.1] [--folder DIR]

Each step is a process of its own, so its CPU time and peak memory are its alone. It needs 3 GB of
disk, or 16 GB with --ten-times, and removes what it wrote.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

BIG = {"channels": 4_004, "videos": 186_000, "users": 2_000_000, "comments": 4_000_000}
SMALL_FILES, SMALL_FILE_ROWS = 20_000, 50
KEYS = {"comments": "comment_id", "videos": "video_id", "channels": "channel_id"}


@dataclass
class Cost:
    wall: float
    cpu: float
    peak_gb: float


def measure(label: str, *command: object) -> Cost:
    start = time.perf_counter()
    with tempfile.TemporaryFile("w+") as output:
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        output.seek(0)
        if status:
            sys.exit(f"{label} failed:\n{output.read()}")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    cost = Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak_bytes / 1e9)
    print(f"{label:40} {cost.wall:7.1f} s wall {cost.cpu:7.1f} s CPU {cost.peak_gb:5.2f} GB")
    return cost


def step(label: str, function: Callable[..., None], *arguments: object) -> Cost:
    module = sys.modules[function.__module__].__spec__.name
    call = f"from {module} import *; {function.__name__}(*sys.argv[1:])"
    return measure(label, sys.executable, "-c", call, *arguments)


def run(label: str, data: Path) -> Cost:
    program = Path(sys.executable).with_name("creatorsim")
    return measure(label, program, "run", "--until", "sample", "--data", data)


def generate(data: str, scale: str) -> None:
    from pipeline.ingest.demo.settings import DemoSettings
    from pipeline.ingest.demo.tables import write_demo

    sizes = {name: round(size * float(scale)) for name, size in BIG.items()}
    write_demo(Path(data, "raw"), DemoSettings(**sizes))


def load_bare(data: str) -> None:
    import duckdb

    path = Path(data, "bare.duckdb")
    with duckdb.connect(path) as con:
        for kind, key in KEYS.items():
            con.execute(f"create table raw_{kind} as from read_csv(?)", [f"{data}/raw/{kind}.csv"])
            con.execute(f"create table {kind} as select distinct on ({key}) * from raw_{kind}")
    path.unlink()


def clean_only(data: str) -> None:
    from pipeline.ingest.clean import build_clean
    from pipeline.ingest.column_settings import ColumnSettings
    from pipeline.ingest.listing import list_raw
    from pipeline.ingest.settings import CleanSettings
    from pipeline.storage.database import connect

    raw, staging = Path(data, "raw"), Path(data, "bench-staging")
    with connect(Path(data, "bench.duckdb")) as con:
        build_clean(con, raw, list_raw(raw), staging, CleanSettings(), ColumnSettings())
        assert con.execute("from ops.files where status != 'read'").fetchall() == []


def add_one_percent(raw: Path, scale: float) -> None:
    """New comments on new videos, made from the first rows of each file."""
    for kind in ("comments", "videos"):
        with (raw / f"{kind}.csv").open(encoding="utf-8") as file:
            text = "".join(islice(file, 1 + round(BIG[kind] * scale / 100)))
        for name in ("comment", "video"):
            text = text.replace(f"demo-{name}-", f"more-{name}-")
        (raw / f"more-{kind}.csv").write_text(text, encoding="utf-8")


def write_small_files(raw: Path) -> None:
    """As a script writes them: one for each video, named after it, with display names only."""
    raw.mkdir(parents=True)
    for video in range(SMALL_FILES):
        rows = (
            f'{row},c{video}x{row},"Well made, and number {row} of its kind",'
            f"Viewer {(video * 31 + row * 977) % 200_000},{row % 7},2024-03-04T05:06:{row:02}Z\n"
            for row in range(SMALL_FILE_ROWS)
        )
        text = ",id,comment,author,likecount,publishedAt\n" + "".join(rows)
        (raw / f"v{video:010}_comments.csv").write_text(text, encoding="utf-8")


def compare(label: str, target: str, ratio: Callable[[Callable[[Cost], float]], float]) -> None:
    wall, cpu = ratio(lambda cost: cost.wall), ratio(lambda cost: cost.cpu)
    print(f"=> {label}: {wall:.2f} by wall, {cpu:.2f} by CPU (target: {target})\n", flush=True)


def benchmark(root: Path, scale: float, ten_times: bool) -> None:
    tiny, big, huge = root / "tiny", root / "big", root / "huge"
    step("generate 20,000 comments", generate, tiny, 0.005)
    run("warm the caches", tiny)
    for made in set(tiny.iterdir()) - {tiny / "raw"}:
        shutil.rmtree(made) if made.is_dir() else made.unlink()
    start_up = run("start-up: run on 20,000 comments", tiny)

    step(f"generate {BIG['comments'] * scale:,.0f} comments", generate, big, scale)
    bare = step("bare DuckDB load and dedupe", load_bare, big)
    ours = run("run --until sample", big)
    compare("less start-up, over bare", "2, in 2 GB", lambda t: (t(ours) - t(start_up)) / t(bare))

    whole = step("read and clean", clean_only, big)
    add_one_percent(big / "raw", scale)
    more = step("read and clean 1% more", clean_only, big)
    compare("1% more, over the whole", "0.25", lambda t: t(more) / t(whole))
    shutil.rmtree(big)

    write_small_files(root / "small/raw")
    step(f"read and clean {SMALL_FILES:,} files", clean_only, root / "small")
    print("=> target: 120 s\n", flush=True)

    if ten_times:
        step("generate ten times as many", generate, huge, scale * 10)
        larger = run("run --until sample, ten times", huge)
        compare("ten times, over once", "12, in 4 GB", lambda t: t(larger) / t(ours))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ten-times", action="store_true", help="also run at ten times the size")
    parser.add_argument("--scale", type=float, default=1, help="share of Big_YouTube's size")
    parser.add_argument("--folder", help="where to write, if not in the system's temporary folder")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        benchmark(Path(folder), options.scale, options.ten_times)
