"""An invented log, whose ranker likes new items and a few creators. A tenth of it is random."""

from dataclasses import replace
from functools import cache

import numpy as np
from scipy.special import expit

from pipeline.simulation.creators.protocol import OwnItem
from pipeline.simulation.platform.sample import Sample
from pipeline.world.clicks.from_log import ClickModel
from pipeline.world.clicks.log_fit import Rows
from pipeline.world.fitted.data import RealPlatform, Videos
from pipeline.world.fitted.measures import measure
from pipeline.world.fitted.world import FittedWorld
from pipeline.world.imitation.fitting import fit_policy
from tests.simulation.planted import scenario

VIEWERS, CREATORS, DAYS, SLATE, FAVOURED = 120, 60, 30, 5, 10
RANKED, RANDOM = 0, 1
FACTORS = np.arange(1.0, SLATE + 1) ** -0.5
RULES = {"steps": 20, "warmup_steps": 4}


@cache
def ground():
    rng = np.random.default_rng(0)
    joins = np.arange(CREATORS)[:, None] * 3
    creators, days = np.nonzero((rng.random((CREATORS, 200)) < 0.2) & (np.arange(200) >= joins))
    days, count = days - 199, len(creators)
    pull = rng.normal(-1, 0.7, CREATORS)[creators] + rng.normal(0, 0.5, count)
    visits, viewers = np.nonzero(rng.random((DAYS, VIEWERS)) < 0.5)
    visits, arms = visits - DAYS + 1, (rng.random(len(viewers)) < 0.4).astype(np.int64)
    seen, slates = np.zeros((VIEWERS, count), bool), []
    for day, viewer, arm in zip(visits, viewers, arms, strict=True):
        pool = np.flatnonzero((days <= day) & (days > day - 10) & ~seen[viewer])
        scores = 2 * (creators[pool] < FAVOURED) - 1.5 * np.log1p(day - days[pool])
        best = np.argsort(-scores * (arm == RANKED) - rng.gumbel(size=len(pool)))[:SLATE]
        seen[viewer, pool[best]] = True
        slates.append(pool[best])
    items = np.concatenate(slates)
    slates, slots = np.divmod(np.arange(len(items)), SLATE)
    ages = visits[slates] - days[items]
    clicked = rng.random(len(items)) < FACTORS[slots] * expit(pull[items] - 0.8 * np.log1p(ages))
    shown = viewers[slates], items, visits[slates], ages, slates, slots
    rows = Rows(*shown, clicked, 0.0 * slots, arms[slates])
    sample = Sample(
        genres=("Music",),
        creator_ids=tuple(f"c{n}" for n in range(CREATORS)),
        items_per_day=np.full(CREATORS, 0.2),
        user_ids=tuple(f"u{n}" for n in range(VIEWERS)),
        items=tuple(OwnItem(f"v{n}", "Music", "") for n in range(count)),
        item_creators=creators,
        item_genres=np.zeros(count, np.int64),
        interaction_users=rows.viewers[clicked],
        interaction_items=items[clicked],
    )
    videos = Videos(creators, days, np.round(100 * np.exp(pull)))
    data = RealPlatform(sample, videos, np.arange(count), True, "views", np.zeros((1, 1)))
    model = ClickModel(rows, data, has_skips=True, knows_slots=True)
    log = replace(
        model.summary(model.fit(np.ones(len(rows), bool), FACTORS[slots]), FACTORS),
        arm_names=np.array(["ranked", "random"]),
        is_random_arm=np.array([False, True]),
    )
    log = replace(log, policies={str(RANKED): fit_policy(data, log, RANKED)})
    data = replace(data, log=log)
    return data, measure(data, [""] * count, 9)


def world(ground, seed, rules=()):
    return FittedWorld.of(*ground, scenario(RULES | dict(rules)).simulation, seed)
