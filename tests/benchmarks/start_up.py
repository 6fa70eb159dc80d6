"""The fixed costs of a command, in CPU seconds, beside those of another checkout.

    python -m tests.benchmarks.start_up [--beside CHECKOUT] [--runs 100] [--repeats 5]

A first run, which is not timed, fills the caches that an install keeps: compiled code, and what dbt
parsed and sent. The checkouts then take turns. A shared machine only ever adds time, so the least of
the repeats is given beside their median.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
from compileall import compile_dir
from itertools import pairwise, takewhile
from pathlib import Path
from statistics import median
from time import process_time

import psutil

from pipeline.api import compare
from tests.projects import NO_MODEL, Folder, command

ONE_MORE = '[scenarios.more_{}]\ncreator = "history"\nranker = "random"\nseeds = 1\n'
HERE = Path(__file__).parents[2]
# What any run that builds something pays, before it does any work.
LIBRARIES = """
import gc, os
gc.disable()
import dagster, duckdb, great_expectations, numba, sklearn.linear_model, vl_convert
dagster.DagsterInstance.ephemeral(), vl_convert.vega_to_svg({})
os._exit(0)
"""


def cpu_seconds(checkout, arguments):
    def spent():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before, environment = spent(), os.environ | {"PYTHONPATH": str(checkout)}
    done = subprocess.run(arguments, capture_output=True, text=True, env=environment)
    assert done.returncode == 0, done.stderr
    return spent() - before


def in_a_notebook(data, repeat):
    """In this process, where the libraries are loaded once. It starts no Dagster, and no report."""
    before, more = process_time(), {"creator": "history", "ranker": "random", "seeds": 1}
    compare(data, scenarios={f"notebook_{repeat}": more})
    return process_time() - before


def while_watching(folder, runs, repeats):
    """With `run --watch`, after a first scenario that starts the libraries."""
    piped = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    configure(folder, runs, ONE_MORE.format("first"))
    with subprocess.Popen(command(folder, "run", "--watch"), **piped) as watching:

        def spent_by_the_next_rest():
            told = "".join(takewhile(lambda line: not line.startswith("Watching"), watching.stderr))
            assert "publish: writing" in told and "Error" not in told, told
            return sum(psutil.Process(watching.pid).cpu_times()[:4])  # with its children's

        try:
            spent = [spent_by_the_next_rest()]
            for repeat in range(repeats):
                configure(folder, runs, ONE_MORE.format(f"watched_{repeat}"))
                spent.append(spent_by_the_next_rest())
        finally:
            watching.kill()
    return [after - before for before, after in pairwise(spent)]


def configure(folder, runs, more):
    folder.configure(NO_MODEL.replace("seeds = 2", f"seeds = {runs // 2}") + more)


def costs(checkout, scratch, runs, repeats):
    def run(folder, count, more=""):
        configure(folder, count, more)
        return cpu_seconds(checkout, command(folder, "run"))

    compile_dir(checkout / "pipeline", quiet=1)
    large = Folder(scratch / "large").fill()
    run(large, runs)
    for repeat in range(repeats):
        small, more = Folder(scratch / f"small-{repeat}").fill(), ONE_MORE.format(repeat)
        yield {
            "Ten tiny runs in a new folder": run(small, 10),
            f"One more scenario beside {runs} runs": run(large, runs, more),
            "Then nothing to do": run(large, runs, more),
            "--help": cpu_seconds(checkout, [command(small)[0], "--help"]),
            "sql": cpu_seconds(checkout, command(small, "sql", "from eval.comparison")),
        }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--beside", type=Path)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--repeats", type=int, default=5)
    given = parser.parse_args()
    checkouts = filter(None, [HERE, given.beside])
    with tempfile.TemporaryDirectory() as scratch:
        timed = (
            costs(checkout, Path(scratch) / str(place), given.runs, given.repeats)
            for place, checkout in enumerate(checkouts)
        )
        turns = list(zip(*timed, strict=True))
        large, repeats = Path(scratch) / "0" / "large", range(given.repeats)
        watched = while_watching(Folder(large), given.runs, given.repeats)
        in_a_notebook(large, "first")
        ours_alone = {
            "One more scenario, with --watch": watched,
            "One more scenario, in a notebook": [in_a_notebook(large, n) for n in repeats],
            "Starting the libraries alone": [
                cpu_seconds(HERE, [sys.executable, "-c", LIBRARIES]) for _ in repeats
            ],
        }
    print(f"{'CPU s: ours, theirs, and the share':<40}{'least':>24}{'median':>24}")
    for work in turns[0][0]:
        line = f"{work:<40}"
        for summary in (min, median):
            ours, *others = (
                summary(one[work] for one in side) for side in zip(*turns, strict=True)
            )
            beside = "".join(f"{theirs:>8.1f}{ours / theirs:>8.2f}" for theirs in others)
            line += f"{ours:>8.1f}{beside:>16}"
        print(line)
    for work, seconds in ours_alone.items():
        print(f"{work:<40}{min(seconds):>8.1f}{median(seconds):>24.1f}")
