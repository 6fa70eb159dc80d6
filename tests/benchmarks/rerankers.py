"""What each re-ranker costs in a whole `mf` run, and what it does there.

    python -m tests.benchmarks.rerankers [--data DIR] [--seeds 1] [--first-seed 100]
                                         [--strengths 0.25 0.5] [--only mmr dpp]

A run has the default size and `history` creators. Its time covers building, training, retrieval,
re-ranking and the viewers, but no writing, which would only bring the ratios nearer to 1. Without
--data, the sample comes from the demo generator.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import duckdb
import numpy as np
from threadpoolctl import threadpool_limits

from pipeline.sample.loading import load_sample
from pipeline.simulation.components import build
from pipeline.simulation.creators.protocol import Profile
from pipeline.simulation.engine.simulation import Agents, Simulation
from pipeline.simulation.platform.cohort import World
from pipeline.simulation.platform.rules import PaperRules
from pipeline.simulation.rerankers.registry import RERANKERS
from pipeline.simulation.setup import Setup
from pipeline.simulation.viewers.protocol import Action

OTHERS = {"creator": "history", "viewer": "calibrated", "ranker": "mf", "information": "none"}
# Each column, with its decimal places.
COLUMNS = {
    "CPU s": 2,
    "ratio": 2,
    "relevance": 3,
    "watches": 0,
    "genre bits": 2,
    "gini": 3,
    "merit gini": 3,
    "worst fifth": 3,
    "stayed": 1,
}


def read_sample(data):
    with duckdb.connect(Path(data, "warehouse.duckdb"), read_only=True) as connection:
        return load_sample(connection)


def demo_sample():
    with tempfile.TemporaryDirectory() as data:
        program = Path(sys.executable).with_name("creatorsim")
        command = [program, "run", "--until", "sample", "--data", data]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return read_sample(data)


def run(world, seed, name, options):
    start = time.process_time()
    setup = Setup(world, seed)
    others = {role: build(role, other, {}, setup) for role, other in OTHERS.items()}
    agents = Agents(**others, reranker=build("reranker", name, options, setup))
    profiles = dict.fromkeys(world.creator_ids, Profile("", ""))
    steps = list(Simulation(world, profiles, agents, seed))
    return time.process_time() - start, steps


def gini(values):
    count = len(values)
    return (2 * np.arange(count) + 1 - count) @ np.sort(values) / (count * values.sum())


def effects(world, steps):
    """The columns after the ratio, over the steps after the warm-up."""
    sample, uploads = world.sample, [upload for step in steps for upload in step.uploads]
    creators, genres = np.zeros((2, uploads[-1].item + len(sample.items)), int)
    for upload in uploads:
        creators[upload.item] = upload.creator
        genres[upload.item] = sample.genres.index(upload.content.genre)
    steps = steps[world.rules.warmup_steps :]
    viewers, items, actions = (
        np.concatenate([getattr(step.impressions, name) for step in steps])
        for name in ("viewers", "items", "actions")
    )
    seen = np.zeros((len(sample.user_ids), len(sample.genres)))
    np.add.at(seen, (viewers, genres[items]), 1)
    shares = (seen / np.maximum(seen.sum(axis=1, keepdims=True), 1))[seen.any(axis=1)]
    exposures = np.bincount(creators[items], minlength=len(sample.creator_ids))[world.creators]
    liked = np.bincount(sample.item_creators[sample.interaction_items])
    merits = (liked / np.bincount(sample.item_creators))[world.creators] * world.rates
    return (
        sum(step.slate_relevance for step in steps) / sum(step.best_relevance for step in steps),
        (actions == Action.WATCH).sum(),
        -(shares * np.log2(np.where(shares > 0, shares, 1))).sum(axis=1).mean(),
        gini(exposures),
        gini(exposures / merits),
        np.sort(exposures)[: len(exposures) // 5].sum() / exposures.sum(),
        steps[-1].creators_remaining,
    )


def benchmark(sample, names, strengths, seeds):
    settings = [("none", {})]
    for name in names:
        settings += [(name, {"strength": value}) for value in strengths] or [(name, {})]
    small = World.draw(sample, PaperRules(steps=2, warmup_steps=1, viewers=50))
    for name in names:  # compiling is paid once, not in each run
        run(small, 0, name, {})
    world, plain = World.draw(sample, PaperRules()), None
    print(f"{len(world.viewers):,} viewers, {len(world.creators)} creators; means of seeds {seeds}")
    print(f"{'':14}" + "".join(f"{column:>12}" for column in COLUMNS))
    for name, options in settings:
        rows = []
        for seed in seeds:
            seconds, steps = run(world, seed, name, options)
            rows.append((seconds, *effects(world, steps)))
        seconds, *rest = np.mean(rows, axis=0)
        plain = plain or seconds
        cells = zip((seconds, seconds / plain, *rest), COLUMNS.values(), strict=True)
        label = f"{name} {options.get('strength', '')}"
        print(f"{label:14}" + "".join(f"{v:12,.{places}f}" for v, places in cells), flush=True)
    print("=> target: every ratio at most 2")


if __name__ == "__main__":
    methods = [name for name in RERANKERS if name not in ("none", "swap")]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", help="a data folder that has been through `run --until sample`")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--first-seed", type=int, default=100)
    parser.add_argument("--strengths", type=float, nargs="+", default=[])
    parser.add_argument("--only", nargs="+", choices=methods, default=methods)
    given = parser.parse_args()
    chosen = read_sample(given.data) if given.data else demo_sample()
    with threadpool_limits(1, user_api="blas"):
        numbers = list(range(given.first_seed, given.first_seed + given.seeds))
        benchmark(chosen, given.only, given.strengths, numbers)
