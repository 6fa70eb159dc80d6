"""The fitted world's cost beside the paper's: python -m tests.benchmarks.fitted_speed WHAT

large: a step at 100,000 viewers by 4,004 creators, and the recall of the shortlist.
million: the same at ten times both, in the fitted world.
paper: a run of 1,500 viewers, 50 creators and 110 steps.
fit:   measuring and tuning on 186,000 videos, and on ten times as many.

Both worlds run on the same invented data, with `mf` at each one's defaults, and as many visits and
uploads. Nothing is written. Each line comes from a process of its own, for its peak memory.
"""

import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from time import process_time

import numpy as np
from threadpoolctl import threadpool_limits

from pipeline.simulation.engine.phases import Phase, build_simulation
from pipeline.simulation.engine.retrieval import retrieve
from pipeline.simulation.engine.shortlist import retrieve_by_shortlist
from pipeline.simulation.platform.cohort import World
from pipeline.simulation.rankers.oracle import OracleRanker
from pipeline.simulation.setup import Setup
from pipeline.simulation.streams import Streams
from pipeline.world.fitted.measures import measure
from pipeline.world.fitted.world import FittedWorld
from tests.simulation.planted import Planted, scenario, tuned

DAYS = 186  # at a quarter of an upload a day, 4,004 creators make 186,000 videos


def ground(creators, users):
    creators, days = np.nonzero(np.random.default_rng(0).random((creators, DAYS)) < 0.25)
    return Planted(users=users, title_gain=0.5).make(uploads=(creators, days - DAYS + 1))


def start(world, channels, users, **rules):
    data, titles = ground(channels, users)
    usual = {"world": world, "creators": "all", "viewers": "all", "viewer_activity": 0.5}
    # One first pass, as the steps are what is timed.
    options = {"first_epochs": 1} if users > 10_000 else {}
    own = scenario(usual | rules, ranker_options=options)
    if world == "fitted":
        drawn = FittedWorld.of(data, measure(data, titles, 180), own.simulation)
    else:
        drawn = World.draw(data.sample, own.simulation)
    return lambda: build_simulation([Phase(1, own.components, {})], Setup(drawn, 0), {})


def large(world, times=1):
    """Steps 2 to 6, one of which retrains. The fitted world is as measured, before tuning."""
    run = start(world, 4004 * times, 100_000 * times, steps=110, warmup_steps=1)()
    steps = iter(run)
    next(steps)
    started = process_time()
    pools = [next(steps).pool_size for _ in range(5)]
    line = f"{(process_time() - started) / 5:.1f} CPU s a step, pool of {np.mean(pools):,.0f}"
    return line + (recall(run) if world == "fitted" and times == 1 else "")


def recall(run):
    """Of the five items that full scoring gives 2,000 viewers, with mf's own draws switched off."""
    world, ranker, catalog = run._world, run._agents.ranker, run._creator_side.catalog
    ranker._exploration, streams = 0, Streams(0, catalog.step)
    viewers, pool = world.viewers[::2], run._creator_side.pool(catalog.step)
    shown, some = run._viewer_side.shown(viewers), slice(2000)
    quick = retrieve_by_shortlist(
        ranker, viewers, pool, shown, 5, catalog, streams, world.rules.shortlist
    ).items[some]
    full = retrieve(ranker, viewers[some], pool, shown[some], 5, catalog, streams).items
    share = np.mean([np.isin(a, b).mean() for a, b in zip(full, quick, strict=True)])
    odds, users = OracleRanker(world)._odds, np.repeat(viewers[some], 5)
    probabilities = [
        (1 / (1 + np.exp(-odds.logits(users, s.ravel(), catalog)))).mean() for s in (quick, full)
    ]
    return f"; recall at 5 {share:.3f}; true chance of a watch {probabilities[0]:.4f} against {probabilities[1]:.4f}"


def paper(world):
    list(start(world, 50, 100, steps=7)())  # loads compiled code
    make, seconds = start(world, 160, 1571, creators=50, viewers=1500, steps=110), []
    for _ in range(3):
        started = process_time()
        steps = list(make())
        seconds.append(process_time() - started)
    shown = sum(len(step.impressions.items) for step in steps)
    return f"{min(seconds):.2f} CPU s, {shown:,} impressions"


def fit(creators):
    data, titles = ground(creators, 1571)
    started = process_time()
    measure(data, titles, 180)
    measured = process_time() - started
    tuned(data, titles, scenario({"steps": 110, "warmup_steps": 10}))
    both = process_time() - started - measured
    return f"{len(titles):,} videos: measuring {measured:.0f} CPU s, with tuning {both:.0f}"


def alone(work, argument):
    with threadpool_limits(1):
        line = work(argument)
    return f"{line}; {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB"


WORK = {
    "large": (large, "fitted", "paper"),
    "million": (partial(large, times=10), "fitted"),
    "paper": (paper, "fitted", "paper"),
    "fit": (fit, 4004, 40_040),
}

if __name__ == "__main__":
    for name in sys.argv[1:]:
        work, *arguments = WORK[name]
        for argument in arguments:
            with ProcessPoolExecutor(1) as pool:
                print(name, argument, pool.submit(alone, work, argument).result(), flush=True)
