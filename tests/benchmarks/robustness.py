"""Do two findings of the paper world survive other cohorts and rates?

    python -m tests.benchmarks.robustness pmmf|cocoon DIR

DIR is a data folder after `creatorsim run --until sample`. Brackets are 95% t intervals.
"""

import sys
import time
from pathlib import Path

import duckdb
import numpy as np
from scipy import stats

from pipeline.api import simulate
from pipeline.plugins import NO_ITEM

COHORTS, WARMUP = 8, 10


def query(data, sql, *values):
    with duckdb.connect(data / "warehouse.duckdb", read_only=True) as connection:
        return connection.execute(sql, values).df()


def interval(values, form=".3f"):
    mean = np.mean(values)
    half = stats.t.ppf(0.975, len(values) - 1) * stats.sem(values)
    return f"{mean:{form}} [{mean - half:{form}}, {mean + half:{form}}]"


def cohorts(data):
    """Random cohorts of the default size, each with two seeds of its own."""
    creators = query(data, "select creator_id from small_youtube.creators order by 1").creator_id
    users = query(data, "select user_id from small_youtube.users order by 1").user_id
    for number in range(COHORTS):
        rng = np.random.default_rng(number)
        cohort = {
            "include_creators": rng.choice(creators, 50, replace=False).tolist(),
            "include_viewers": rng.choice(users, 1500, replace=False).tolist(),
        }
        yield [cohort | {"seed": seed} for seed in (100 + 2 * number, 101 + 2 * number)]


def watches_and_retention(data, **settings):
    steps = simulate(data, world="paper", **settings).table("steps").set_index("step")
    remaining = steps.creators_remaining
    return steps.watches.loc[WARMUP + 1 :].sum(), remaining.iloc[-1] / remaining.loc[WARMUP]


def pmmf(data):
    for label, rate in (("Scaled rates", 0.25), ("Real rates", 0.0)):
        none, fair = (
            np.array(
                [
                    [
                        watches_and_retention(data, reranker=name, median_rate=rate, **r)
                        for r in runs
                    ]
                    for runs in cohorts(data)
                ]
            ).mean(axis=1)
            for name in ("none", "pmmf")
        )
        print(f"{label}, over {COHORTS} cohorts")
        print("  watches  ", interval(fair[:, 0] / none[:, 0] - 1, "+.1%"))
        print(f"  retention {none[:, 1].mean():.3f} to {fair[:, 1].mean():.3f}:", end=" ")
        print(interval(fair[:, 1] - none[:, 1], "+.3f"), flush=True)


def entropy_change(data, **settings):
    """As `eval.cocoon` has it: whole slates, the last ten steps over the first ten measured."""
    entropies = []

    class Recorder:
        depth = 5

        def __init__(self, platform):
            self.genres = np.arange(len(platform.genres))

        def rerank(self, candidates, catalog, luck):
            slates = candidates.items[:, : self.depth]
            genres = np.where(slates == NO_ITEM, -1, catalog.genres[slates])
            counts = (genres[:, :, None] == self.genres).sum(axis=1)
            entropies.append(stats.entropy(counts[counts.any(axis=1)], base=2, axis=1).mean())
            return slates

    simulate(
        data, world="paper", creator="history", reranker=Recorder, leave_from_step=1000, **settings
    )
    return np.mean(entropies[-10:]) / np.mean(entropies[:10]) - 1


def cocoon(data):
    fixed, drifting = {"patience": 8}, {"patience": 8, "drift": 0.02, "influence": 0.02}
    for seeds in (range(8), range(8, 24)):  # the preset's, and others
        own = [entropy_change(data, viewer_options=fixed, seed=seed) for seed in seeds]
        print(f"Fixed tastes, the preset's cohort, {seeds}:", interval(own, "+.0%"), flush=True)
    still, moving = (
        np.array(
            [
                [entropy_change(data, viewer_options=options, **run) for run in runs]
                for runs in cohorts(data)
            ]
        ).mean(axis=1)
        for options in (fixed, drifting)
    )
    print(f"Over {COHORTS} other cohorts")
    print("  fixed tastes   ", interval(still, "+.0%"))
    print("  drifting tastes", interval(moving, "+.0%"))
    print("  difference     ", interval(moving - still, "+.0%"))


if __name__ == "__main__":
    {"pmmf": pmmf, "cocoon": cocoon}[sys.argv[1]](Path(sys.argv[2]))
    print(f"{time.process_time():.0f} CPU-seconds")
