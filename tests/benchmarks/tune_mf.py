"""Tunes the fitted world's `mf`: python -m tests.benchmarks.tune_mf DATA_FOLDER...

Each folder has been run `--until world`. The seeds here are none that a scenario uses.
"""

import sys
from itertools import product
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from pipeline.simulation.components import build
from pipeline.simulation.engine.phases import Phase, build_simulation
from pipeline.simulation.rankers.protocol import NO_FEEDBACK, Feedback
from pipeline.simulation.runs.worlds import Worlds
from pipeline.simulation.setup import Setup
from pipeline.storage.database import connect
from pipeline.world.fitted.world import FittedWorld
from tests.simulation.planted import scenario, simulation, totals

SEED, RULES = 2_000_000, {"steps": 50, "warmup_steps": 10}
GRID = {"dimensions": (16, 64), "negatives": (1, 4), "regularisation": (0.003, 0.02, 0.1)}


def ground_of(folder):
    with connect(Path(folder) / "warehouse.duckdb", read_only=True) as connection:
        fitted = Worlds.load(connection, with_fitted=True).fitted
    return fitted.data, fitted.fit


def logged_feedback(setup):
    """Each step's catalog and feedback, under an mf that explores."""
    days, own = [], scenario(RULES, ranker_options={"exploration": 1.0})
    run = build_simulation([Phase(1, own.components, {})], setup, {})
    for _ in run:
        days.append((run._supply.catalog, run._recent[-1]))
    return days


def held_out_auc(setup, days, options):
    """Each day of the second half is scored before the ranker learns of it."""
    own = scenario(ranker_options={"exploration": 0.0} | options)
    ranker, rng = build("ranker", "mf", own.ranker_options, setup), np.random.default_rng(0)
    scores, labels = [], []
    for day, (catalog, feedback) in enumerate(days):
        if day % 5 == 0:
            window = [NO_FEEDBACK, *(earlier for _, earlier in days[max(day - 20, 0) : day])]
            ranker.fit(Feedback.joined(window), catalog, rng)
        if day >= len(days) // 2:
            viewers, rows = np.unique(feedback.viewers, return_inverse=True)
            items, columns = np.unique(feedback.items, return_inverse=True)
            scores.append(ranker.score(viewers, items, catalog, rng)[rows, columns])
            labels.append(feedback.watched)
        if hasattr(ranker, "observe"):
            ranker.observe(feedback, catalog)
    return roc_auc_score(np.concatenate(labels), np.concatenate(scores))


def main(grounds):
    setups = [
        Setup(FittedWorld.of(*one, scenario(RULES).simulation, SEED), SEED) for one in grounds
    ]
    logs = [logged_feedback(setup) for setup in setups]
    tried = [dict(zip(GRID, values, strict=True)) for values in product(*GRID.values())]
    paper = {"cold_start": False, "dimensions": 64, "negatives": 4, "regularisation": 0.02}
    aucs = []
    for options in [paper, *tried]:
        found = [held_out_auc(*pair, options) for pair in zip(setups, logs, strict=True)]
        aucs.append((np.mean(found), options))
        print(options, "AUC", np.round(found, 4), flush=True)
    # Of the settings that are about as good as the best, the cheapest.
    good = [pair for pair in aucs if pair[0] >= max(auc for auc, _ in aucs) - 0.002]
    _, best = min(good, key=lambda pair: (pair[1]["dimensions"], pair[1]["negatives"], -pair[0]))
    # Exploring cannot be judged on a log, so it is judged by what runs watch.
    for exploration in (0.0, 0.25, 0.5, 1.0):
        own = scenario(RULES, ranker_options=best | {"exploration": exploration})
        runs = [[totals(simulation(one, own, SEED + n), 10) for n in (1, 2)] for one in grounds]
        print(f"{exploration=}", [sum(run["watches"] for run in one) for one in runs], flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main([ground_of(folder) for folder in sys.argv[1:]])
