"""The rankers' speed and quality, in CPU time on one thread.

python -m tests.benchmarks.rankers training WAREHOUSE   # mf and bpr beside implicit
python -m tests.benchmarks.rankers runs WAREHOUSE [RANKER ...]   # offline, and one whole run
python -m tests.benchmarks.rankers scale   # mf and bpr at 10,000 and 100,000 viewers
"""

import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import product
from multiprocessing import get_context
from time import process_time

import duckdb
import numpy as np
from implicit.cpu.bpr import BayesianPersonalizedRanking
from implicit.cpu.lmf import LogisticMatrixFactorization
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

from pipeline.evaluation.validation.rankers import OfflineTest
from pipeline.sample.loading import load_sample
from pipeline.simulation.components import build
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.platform.cohort import World
from pipeline.simulation.platform.rules import PaperRules
from pipeline.simulation.rankers.bpr import PersonalisedRanking
from pipeline.simulation.rankers.mf import MatrixFactorisation
from pipeline.simulation.rankers.options import MfOptions
from pipeline.simulation.rankers.protocol import NO_FEEDBACK, Feedback, History
from pipeline.simulation.rankers.registry import RANKERS
from pipeline.simulation.setup import Setup
from pipeline.simulation.streams import Streams
from pipeline.simulation.viewers.protocol import Action
from tests.simulation.worlds import agents, column, run

EPOCHS = (2, 3, 5, 7, 10, 15, 20, 30)
SEEDS = 10
NEARLY = 0.95  # of the lower of two best recalls, since a best among many is partly luck


@dataclass
class Dots:
    model: object

    def score(self, viewers, items, catalog, streams):
        return self.model.user_factors[viewers] @ self.model.item_factors[items].T


def ours(name, test, seed, epochs, learning_rate, regularisation, **more):
    options = dict(
        more, first_epochs=epochs, learning_rate=learning_rate, regularisation=regularisation
    )
    setup, catalog = (
        Setup(World.draw(test.training, PaperRules()), seed),
        Catalog.of_real_items(test.training),
    )
    start = process_time()
    ranker = build("ranker", name, options, setup)
    ranker.fit(NO_FEEDBACK, catalog, Streams(seed).stream("fit"))
    return process_time() - start, test.by_user(ranker)["recall"].mean()


def theirs(kind, test, seed, epochs, learning_rate, regularisation, **more):
    matrix = csr_matrix(test.trained_on, dtype=np.float32)
    start = process_time()
    model = kind(
        factors=64,
        iterations=epochs,
        learning_rate=learning_rate,
        regularization=regularisation,
        num_threads=1,
        random_state=seed,
        **more,
    )
    model.fit(matrix, show_progress=False)
    return process_time() - start, test.by_user(Dots(model))["recall"].mean()


def grid(**values):
    return [dict(zip(values, chosen, strict=True)) for chosen in product(*values.values())]


CONTESTS = {
    "mf": (
        (
            partial(ours, "mf"),
            grid(
                epochs=EPOCHS,
                learning_rate=(0.05, 0.1),
                regularisation=(0.005, 0.02),
                negatives=(1, 4),
            ),
        ),
        (
            partial(theirs, LogisticMatrixFactorization),
            grid(
                epochs=EPOCHS, learning_rate=(1.0, 2.0), regularisation=(3.0, 8.0), neg_prop=(2, 10)
            ),
        ),
    ),
    "bpr": (
        (
            partial(ours, "bpr"),
            grid(epochs=EPOCHS, learning_rate=(0.05, 0.1, 0.2, 0.3), regularisation=(0.003, 0.015)),
        ),
        (
            partial(theirs, BayesianPersonalizedRanking),
            grid(epochs=EPOCHS, learning_rate=(0.05, 0.1, 0.2, 0.3), regularisation=(0.003, 0.015)),
        ),
    ),
}


def training(warehouse):
    """Each side takes its fastest settings that reach one recall on a validation split."""
    test = OfflineTest.of(sample_in(warehouse))
    validation = OfflineTest.of(test.training)
    for name, sides in CONTESTS.items():
        trials = []
        for fit, settings in sides:
            fit(validation, 0, **settings[0])  # compiles
            trials.append([(*fit(validation, 0, **one), one) for one in settings])
        best = [max(recall for _, recall, _ in side) for side in trials]
        target = NEARLY * min(best)
        print(
            f"{name}: best validation recall {best[0]:.4f}, implicit's {best[1]:.4f}; target {target:.4f}"
        )
        chosen = [
            min((t for t in side if t[1] >= target), key=lambda t: t[0])[2] for side in trials
        ]
        # The two take turns, so that a busy moment slows both.
        results = np.array(
            [
                [fit(test, seed, **one) for (fit, _), one in zip(sides, chosen, strict=True)]
                for seed in range(SEEDS)
            ]
        )
        seconds, recalls = np.median(results[:, :, 0], axis=0), results[:, :, 1].mean(axis=0)
        for side, label in enumerate((name, "implicit")):
            print(
                f"  {label:9} {seconds[side]:.3f} s, held-out recall {recalls[side]:.4f}, {chosen[side]}"
            )
        print(f"  time over implicit's: {seconds[0] / seconds[1]:.2f}")


def runs(warehouse, *names):
    """At the default size and options, with `history` creators and seed 0."""
    sample = sample_in(warehouse)
    test, world = OfflineTest.of(sample), World.draw(sample, PaperRules())
    brief = World.draw(sample, PaperRules(steps=11))
    run(brief, agents(brief))  # compiles
    for name in names or [name for name in RANKERS if name != "logged"]:
        start = process_time()
        rows = test.score(
            build("ranker", name, {}, Setup(World.draw(test.training, PaperRules()), 0))
        )
        offline = ", ".join(
            "{metric} {value:.3f} ({ci_low:.3f} to {ci_high:.3f})".format(**row) for row in rows
        )
        middle = process_time()
        steps = run(world, agents(world, ranker=name))[world.rules.warmup_steps :]
        clicks = np.mean(column(steps, "actions") == Action.WATCH)
        print(
            f"{name:7} offline {middle - start:5.1f} s: {offline}; run {process_time() - middle:5.1f} s: click rate {clicks:.3f}",
            flush=True,
        )


def scale():
    for kind in (MatrixFactorisation, PersonalisedRanking):
        costs = []
        for viewers in (10_000, 100_000):
            with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
                costs.append(fresh.submit(fit_made_up, kind, viewers).result())
            print(
                "{} {:7,} viewers: first fit {:5.1f} s, a later one {:5.1f} s, peak {:.2f} GB".format(
                    kind.__name__, viewers, *costs[-1]
                )
            )
        print(
            "  10 times the data: {:.1f} and {:.1f} times the time".format(*np.divide(*costs[::-1]))
        )


def fit_made_up(kind, viewers, items=186_000, creators=4_004):
    """25 interactions a viewer, and then a full window of 45 impressions each as well."""
    streams = np.random.default_rng(0)
    catalog = Catalog(
        streams.integers(creators, size=items),
        streams.integers(14, size=items),
        np.ones(items),
        ("",) * items,
    )

    def build_for(count):
        liked = (items * streams.random(25 * count) ** 3).astype(np.int64)
        history = History(np.repeat(np.arange(count), 25), liked, count, creators, 14, items)
        return kind(
            MfOptions() if kind is MatrixFactorisation else kind.Options(), history, streams
        )

    build_for(10).fit(NO_FEEDBACK, catalog, streams)  # compiles
    ranker, shown = build_for(viewers), 45 * viewers
    window = Feedback(
        streams.integers(viewers, size=shown),
        streams.integers(items - 30_000, items, shown),
        streams.random(shown) < 0.3,
    )
    times = [process_time()]
    for feedback in (NO_FEEDBACK, window):
        ranker.fit(feedback, catalog, streams)
        times.append(process_time())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
        1 if sys.platform == "darwin" else 1024
    )
    return *np.diff(times), peak / 1e9


def sample_in(warehouse):
    with duckdb.connect(warehouse, read_only=True) as connection:
        return load_sample(connection)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (training, runs, scale)}
    if len(sys.argv) < 2 or sys.argv[1] not in parts:
        sys.exit(__doc__)
    with threadpool_limits(1):
        parts[sys.argv[1]](*sys.argv[2:])
