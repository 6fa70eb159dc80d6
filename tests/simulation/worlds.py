"""Runs in the conformance suites' small world."""

import numpy as np

from pipeline.conformance.worlds import CREATORS, GENRES, ITEMS_EACH, USERS
from pipeline.conformance.worlds import small_sample as sample
from pipeline.conformance.worlds import small_world as world
from pipeline.simulation.components import assemble
from pipeline.simulation.creators.protocol import Profile
from pipeline.simulation.engine.simulation import Simulation
from pipeline.simulation.setup import Setup

__all__ = [
    "CREATORS",
    "GENRES",
    "ITEMS_EACH",
    "USERS",
    "agents",
    "column",
    "run",
    "sample",
    "world",
]


def agents(world, seed=0, **names):
    names = {"creator": "history", "viewer": "calibrated", "ranker": "random", **names}
    names = {"reranker": "none", "information": "none", **names}
    classes = {name.__name__: name for name in names.values() if isinstance(name, type)}
    chosen = {role: (getattr(name, "__name__", name), {}) for role, name in names.items()}
    return assemble(chosen, Setup(world, seed), classes)


def run(world, agents, seed=0):
    profiles = dict.fromkeys(world.creator_ids, Profile("identity", "motivation"))
    return list(Simulation(world, profiles, agents, seed))


def column(steps, name):
    return np.concatenate([getattr(step.impressions, name) for step in steps])
