"""Pairs and candidates whose truth is planted. Every baseline is 100, so changes are in per cent."""

from functools import cache

import numpy as np

from pipeline.evaluation.candidates import Candidate
from pipeline.evaluation.catalogue import built_in_metrics
from pipeline.evaluation.decision import decide
from pipeline.evaluation.grounds import Grounds
from pipeline.evaluation.pairs import Pair
from pipeline.evaluation.rule import Rule
from pipeline.evaluation.settings import DecisionSettings

NOISE = np.array([-0.3, 0.1, 0.2, -0.1, 0.3, -0.2])
GUARDED = {
    "primary": "user_welfare",
    "guardrails": {"active_creators": -0.02, "exposure_gini": 0.05},
}
ALONE = {"primary": "user_welfare", "guardrails": {}}
metrics = cache(built_in_metrics)


def between(ours, theirs, metric="user_welfare", scenario="new", baseline="old"):
    sides = (np.array(side, float) for side in (ours, theirs))
    return Pair(scenario, baseline, metric, np.arange(len(theirs)), *sides)


def pair(differences, metric="user_welfare", scenario="new", baseline="old"):
    theirs = np.full(len(differences), 100.0)
    return between(theirs + differences, theirs, metric, scenario, baseline)


def rule(settings):
    return Rule(DecisionSettings(**settings), metrics())


def candidate(name="new", baseline="old", options=(), **differences):
    pairs = {m: pair(np.array(d, float), m, name, baseline) for m, d in differences.items()}
    return Candidate(name, baseline, pairs, **dict(options))


def all_decided(settings, *candidates):
    return [row for row, _ in decide(candidates, rule(settings), Grounds())]


def decided(settings, *candidates):
    return all_decided(settings, *candidates)[0]


def even_draws(rng, names, seeds):
    """Each range is covered evenly, in an order of its own."""
    return {name: 0.3 * (rng.permutation(seeds) + 0.5) / seeds for name in names}
