"""Does PPO teach a real model the one genre that pays far more?

    python -m tests.benchmarks.planted_reward [--model NAME] [--int8] [--genres Music Sports]

Viewers watch 9 in 10 items of the planted genre, and 1 in 10 of the other three. Each genre named
is planted in turn, so that no liking of the model's can pass for learning. Training has the default
settings but for its rounds. Base and tuned are then compared on seeds that training never saw.
"""

import argparse
import tempfile
import time
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from pipeline.agents.creators.creagent import CreAgent
from pipeline.agents.creators.experience import Recorder
from pipeline.agents.training.settings import AdapterSettings
from pipeline.llm.client import open_model
from pipeline.llm.settings import LlmSettings
from pipeline.llm.store import CallStore
from pipeline.llm.tuning import train_adapter
from pipeline.simulation.viewers.protocol import Action, Response
from tests.benchmarks.headlines import interval
from tests.simulation import worlds

SEEDS, OPTIONS = 3, CreAgent.Options()


@dataclass
class PlantedViewer:
    genre: str

    def respond(self, viewers, slates, catalog, luck):
        probabilities = np.where(
            catalog.genres[slates] == worlds.GENRES.index(self.genre), 0.9, 0.1
        )
        is_watch = luck.stream("planted").random(slates.shape) < probabilities
        return Response(np.where(is_watch, Action.WATCH, Action.SKIP), "planted")


def simulate(genre, policy, seed):
    world = worlds.world(steps=3, warmup_steps=0, creators=8, median_rate=4.0)
    agents = replace(worlds.agents(world), creator=policy, viewer=PlantedViewer(genre))
    return worlds.run(world, agents, seed)


def shares(genre, model):
    """Of the items made in the planted genre, by seed."""
    runs = (simulate(genre, Recorder(OPTIONS, model), seed) for seed in range(SEEDS))
    made = [[each.creation.genre for step in run for each in step.decisions] for run in runs]
    return np.mean(np.array(made) == genre, axis=1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="local/HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--int8", action="store_true")
    parser.add_argument("--genres", nargs="+", choices=worlds.GENRES, default=worlds.GENRES)
    parser.add_argument("--rounds", type=int, default=5)
    given = parser.parse_args()
    llm = LlmSettings(model=given.model, int8=given.int8, both_orders=False)
    settings = AdapterSettings(scenario="planted", rounds=given.rounds)
    for genre in given.genres:
        with tempfile.TemporaryDirectory() as name:
            folder, started = Path(name), time.process_time()
            train_adapter(llm, settings, OPTIONS, partial(simulate, genre), folder, print)
            opened = partial(open_model, llm, CallStore(folder / "calls.sqlite"), invocation="")
            base, tuned = (shares(genre, opened(adapter=adapter)) for adapter in (None, folder))
        print(
            f"{genre}: share of items {base.mean():.3f} before and {tuned.mean():.3f} after, "
            f"a gain of {interval(tuned - base)}, in {time.process_time() - started:.0f} CPU s"
        )


if __name__ == "__main__":
    main()
