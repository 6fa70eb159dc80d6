"""The fixed costs of a command, in CPU seconds, beside those of another checkout.

    python -m tests.benchmarks.start_up [--beside CHECKOUT] [--runs 100]

A first run, which is not timed, fills the caches that an install keeps: compiled code, dbt's manifest.
"""

import argparse
import os
import resource
import subprocess
import tempfile
from pathlib import Path

from tests.projects import NO_MODEL, Folder, command

ONE_MORE = '[scenarios.more]\ncreator = "history"\nranker = "random"\nseeds = 1\n'


def cpu_seconds(checkout, arguments):
    def spent():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before, environment = spent(), os.environ | {"PYTHONPATH": str(checkout)}
    done = subprocess.run(arguments, capture_output=True, text=True, env=environment)
    assert done.returncode == 0, done.stderr
    return spent() - before


def costs(checkout, scratch, runs):
    def run(folder, count, more=""):
        folder.configure(NO_MODEL.replace("seeds = 2", f"seeds = {count // 2}") + more)
        return cpu_seconds(checkout, command(folder, "run"))

    large, small = (Folder(scratch / name).fill() for name in ("large", "small"))
    run(large, runs)
    return {
        "Ten tiny runs in a new folder": run(small, 10),
        f"Nothing to do, with {runs} runs": run(large, runs),
        f"One more scenario beside {runs} runs": run(large, runs, ONE_MORE),
        "--help": cpu_seconds(checkout, [command(small)[0], "--help"]),
        "sql": cpu_seconds(checkout, command(small, "sql", "from eval.comparison")),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--beside", type=Path)
    parser.add_argument("--runs", type=int, default=100)
    given = parser.parse_args()
    measured = []
    for checkout in filter(None, [Path(__file__).parents[2], given.beside]):
        with tempfile.TemporaryDirectory() as scratch:
            measured.append(costs(checkout, Path(scratch), given.runs))
    for work, ours in measured[0].items():
        beside = "".join(f"{other[work]:>8.1f}{ours / other[work]:>8.2f}" for other in measured[1:])
        print(f"{work:<40}{ours:>8.1f}{beside}")
