"""The engine's speed and memory, with mf, history creators and calibrated viewers.

    python -m tests.benchmarks.engine [--largest]

The data is the demo generator's. Each size runs in a process of its own, so that its peak memory
is its alone. --largest adds a whole `creatorsim run` with 100,000 viewers and 4,004 creators.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from time import process_time

from tests.benchmarks.ingest_scale import measure

SETTINGS = """
source = "demo"
demo = {{ channels = {channels}, videos = {videos}, users = {users}, comments = {comments} }}
llm.model = "none"
sample = {{ max_users = {viewers}, max_creators = {creators}, min_interactions_per_user = 5 }}
simulation = {{ world = "paper", viewers = "all", creators = "all", steps = 20, seeds = 1 }}
scenarios.mf.creator = "history"
"""


def creatorsim(label, folder, *arguments, **sizes):
    folder.mkdir()
    (folder / "creatorsim.toml").write_text(SETTINGS.format(**sizes))
    command = Path(sys.executable).with_name("creatorsim")
    return measure(label, command, "run", "--data", folder, *arguments)


def one_run(folder, steps):
    """As a worker makes it, with its gate's counting. Imports and numba's loading are left out."""
    import numpy as np
    from threadpoolctl import threadpool_limits

    from pipeline.sample.loading import load_sample
    from pipeline.settings.scenario import Scenario
    from pipeline.simulation.components import assemble
    from pipeline.simulation.creators.protocol import Profile
    from pipeline.simulation.engine.simulation import Simulation
    from pipeline.simulation.platform.cohort import World
    from pipeline.simulation.platform.rules import PaperRules
    from pipeline.simulation.runs.run_checks import check_runs
    from pipeline.simulation.runs.run_writer import write_run
    from pipeline.simulation.setup import Setup
    from pipeline.storage.database import connect

    with connect(Path(folder) / "warehouse.duckdb", read_only=True) as connection:
        sample = load_sample(connection)
    spent, shapes = {"fit": 0.0, "steps": 0.0}, []

    def timed(name, function):
        def call(*arguments):
            start = process_time()
            result = function(*arguments)
            spent[name] += process_time() - start
            return result

        return call

    def run(rules):
        world = World.draw(sample, rules)
        agents = assemble(Scenario(creator="history").components, Setup(world, 0), {})
        agents.ranker.fit = timed("fit", agents.ranker.fit)
        profiles = dict.fromkeys(world.creator_ids, Profile("", ""))
        steps = iter(Simulation(world, profiles, agents, 0))

        def noted():
            while step := timed("steps", next)(steps, None):
                shapes.append((step.active_viewers, step.pool_size))
                yield step

        with tempfile.TemporaryDirectory() as scratch:
            write_run(Path(scratch), "run", {}, world, noted())
            check_runs([(Path(scratch), world)], 0.2)

    def bare():
        luck = np.random.default_rng(0)
        users, items = (luck.random((max(n), 64), np.float32) for n in zip(*shapes, strict=True))
        start = process_time()
        for viewers, pool in shapes:
            scores = users[:viewers] @ items[:pool].T
            top = np.argpartition(scores, -5)[:, -5:]
            np.take_along_axis(top, np.argsort(-np.take_along_axis(scores, top, 1)), 1)
        return process_time() - start

    with threadpool_limits(1, user_api="blas"):
        run(PaperRules(steps=2, warmup_steps=1, viewers=50))
        spent.update(fit=0.0, steps=0.0)
        shapes.clear()
        start = process_time()
        run(PaperRules(steps=int(steps), viewers="all"))
        figures = {"run": process_time() - start, "loop": spent["steps"] - spent["fit"]}
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        peak_mb = peak / (1e6 if sys.platform == "darwin" else 1e3)
        print(
            json.dumps(figures | {"bare": bare(), "mb": peak_mb, "viewers": len(sample.user_ids)})
        )


def in_a_process(folder, steps):
    code = f"from {__spec__.name} import *; one_run(*sys.argv[1:])"
    output = subprocess.check_output([sys.executable, "-c", code, folder, str(steps)])
    found = json.loads(output)
    print(
        f"{found['viewers']:,} viewers, {steps} steps: {found['run']:.2f} CPU s, {found['mb']:.0f} MB"
    )
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--largest", action="store_true")
    largest = parser.parse_args().largest
    with tempfile.TemporaryDirectory() as scratch:
        one, ten, big = (Path(scratch) / name for name in ("one", "ten", "big"))
        shared = {"channels": 130, "videos": 6000, "creators": 643}
        for folder, times in ((one, 1), (ten, 10)):
            sizes = {"users": 30_000 * times, "comments": 160_000 * times, "viewers": 1500 * times}
            creatorsim(f"sampling x{times}", folder, "--until", "sample", **shared, **sizes)
        base, longer, larger = (in_a_process(*run) for run in ((one, 110), (one, 880), (ten, 110)))
        print(
            f"A run, with training and writing: {base['run']:.1f} CPU s (target 10)\n"
            f"The step loop without training: {base['loop']:.3f} s, "
            f"{base['loop'] / base['bare']:.1f} times bare NumPy's {base['bare']:.3f} s (target 5)\n"
            f"10 times the viewers: {larger['run'] / base['run']:.1f} times the time (target 12)\n"
            f"8 times the steps: {longer['mb'] / base['mb']:.2f} times the peak memory"
        )
        if largest:
            sizes = {"channels": 4400, "videos": 186_000, "users": 1_000_000, "comments": 4_000_000}
            creatorsim("the largest (target 4 GB)", big, viewers=100_000, creators=4004, **sizes)
            query = "select viewers, creators, steps, status from sim.runs"
            subprocess.run(
                [Path(sys.executable).with_name("creatorsim"), "sql", query, "--data", big]
            )


if __name__ == "__main__":
    main()
