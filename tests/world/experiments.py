"""Interventions whose effect on a platform is known, or has been measured on a real one."""

from dataclasses import replace

import numpy as np

from pipeline.plugins import NO_ITEM

# Hu, Huang, Huang and Zhang, "Attention as Investment": small creators' views were raised at random.
BOOST, BOOST_DAYS, BOOSTED_UPLOADS = 3.66, 15, (0.034, 0.059, 0.088)


class Nothing:
    """A re-ranker that shows nothing at all."""

    carries, depth = (), 1

    def __init__(self, platform):
        self.size = platform.slate_size

    def rerank(self, candidates, catalog, streams):
        return np.full((len(candidates.viewers), self.size), NO_ITEM)


CLASSES = {"known:Nothing": Nothing}


def small_creators_uploads(run, boost):
    """Their expected days with an upload after the burn-in, while their feed's views are multiplied.

    Small is outside the top fifth by real reward, among those who are active as it begins.
    """
    world, side, responses = run._world, run._creator_side, run._creators
    videos, add, total = world.data.videos, responses.add, 0.0
    rewards = np.bincount(
        videos.creators, np.nan_to_num(videos.rewards), len(world.sample.creator_ids)
    )
    is_small = np.zeros(len(world.creators), bool)

    def add_boosted(shown):
        rows = np.searchsorted(world.creators, side.catalog.creators[shown.items])
        factors = np.where(is_small[rows], boost, 1)
        return add(replace(shown, expected_watches=shown.expected_watches * factors))

    responses.add = add_boosted
    for step in run:
        total += side.probabilities[is_small].sum()
        if step.number == world.rules.warmup_steps:
            own = rewards[world.creators]
            is_small[:] = side.active & (own <= np.quantile(own[side.active], 0.8))
    return total
