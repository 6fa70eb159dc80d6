"""What `llm` viewers cost against a loopback server in another process.

    python -m tests.benchmarks.llm_speed [--steps 4]

Each figure covers whole steps of the engine: prompts, litellm, validation, the cache and the log.
Imports and the first step's warm-up are left out. A slate is one call, so the figures per item
depend on how soon viewers leave: the server's leave as the default calibrated viewers do.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from pipeline.agents.viewers.llm import LlmViewer
from pipeline.llm.client import open_model
from pipeline.llm.settings import LlmSettings
from pipeline.llm.store import CallStore
from pipeline.simulation.creators.protocol import Profile
from pipeline.simulation.engine.simulation import Simulation
from pipeline.simulation.platform.cohort import World
from pipeline.simulation.platform.rules import PaperRules
from tests.model_server import ModelServer
from tests.simulation.worlds import agents, sample

CONCURRENCY, LATENCY_S, VIEWERS = 16, 0.2, 300
RULES = PaperRules()


@dataclass
class Cost:
    calls: int
    items: int
    cpu_s: float
    wall_s: float


def viewer_reply(body):
    luck = random.Random(body["seed"])

    def action():
        if luck.random() < RULES.click_rate:
            return "watch"
        return "leave" if luck.random() < RULES.leave_after_skip else "skip"

    names = body["response_format"]["json_schema"]["schema"]["required"]
    return json.dumps({name: action() for name in names})


def serve(delay_s):
    with ModelServer(viewer_reply, delay_s=delay_s) as server:
        server.keeps_connections = True
        print(server.url, flush=True)
        sys.stdin.read()


def crowded_world(steps):
    """The small world, with its users repeated, and a pool that fills every slate."""
    small = sample()
    users, copies = len(small.user_ids), range(-(-VIEWERS // len(small.user_ids)))
    crowd = replace(
        small,
        user_ids=tuple(f"{user}.{copy}" for copy in copies for user in small.user_ids),
        interaction_users=np.concatenate([small.interaction_users + users * n for n in copies]),
        interaction_items=np.tile(small.interaction_items, len(copies)),
    )
    sizes = {"viewers": VIEWERS, "viewer_activity": 1.0, "opening_items": 5}
    return World.draw(crowd, PaperRules(steps=steps + 1, warmup_steps=0, **sizes))


def measure(delay_s, steps):
    command = [sys.executable, "-c", f"from {__spec__.name} import serve; serve({delay_s})"]
    with (
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server,
        tempfile.TemporaryDirectory() as folder,
    ):
        settings = LlmSettings(
            model="openai/scripted",
            api_base=server.stdout.readline().decode().strip(),
            concurrency=CONCURRENCY,
            prices={"openai/scripted": {"prompt": 1, "completion": 1}},
            max_cost_usd=1000,  # so that keeping to it is measured too
        )
        store, world = CallStore(Path(folder) / "calls.sqlite"), crowded_world(steps)
        viewer = LlmViewer(LlmViewer.Options(), world, open_model(settings, store, invocation=""))
        profiles = dict.fromkeys(world.creator_ids, Profile("", ""))
        run = iter(Simulation(world, profiles, replace(agents(world), viewer=viewer), seed=0))
        next(run)
        before, cpu, wall = store.calls().num_rows, time.process_time(), time.perf_counter()
        items = sum(len(step.impressions.items) for step in run)
        cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
        log = store.calls().slice(before)
        assert set(log["outcome"].to_pylist()) == {"ok"}
        assert not any(log["cache_hit"].to_pylist())
        return Cost(log.num_rows, items, cpu, wall)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=4)
    steps = parser.parse_args().steps
    instant = measure(0, steps)
    print(f"Instant server: {instant.calls} calls for {instant.items} items shown")
    print(f"  CPU-ms per call        {1000 * instant.cpu_s / instant.calls:6.2f}")
    print(f"  CPU-ms per item shown  {1000 * instant.cpu_s / instant.items:6.2f}  (at most 4)")
    print(f"  calls per item shown   {instant.calls / instant.items:6.2f}  (at most 0.3)")
    slow, ideal = measure(LATENCY_S, steps), CONCURRENCY / LATENCY_S
    rate = slow.calls / slow.wall_s
    print(f"{LATENCY_S * 1000:.0f} ms of latency, concurrency {CONCURRENCY}: {rate:.1f} calls/s")
    print(f"  share of the ideal {ideal:.0f}  {rate / ideal:6.0%}  (at least 80%)")
    print(f"  CPU-ms per call        {1000 * slow.cpu_s / slow.calls:6.2f}")


if __name__ == "__main__":
    main()
