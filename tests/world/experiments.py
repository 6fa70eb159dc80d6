"""Interventions whose effect on a platform is known, or has been measured on a real one."""

import numpy as np

from pipeline.plugins import NO_ITEM
from pipeline.world.responses.reference import KEPT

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
    """Their expected days with an upload at the run's end, while their feed's views are multiplied.

    Small is outside the top fifth by real reward, among those who are active as it begins. Most of
    them get no watch from a sample of viewers, so it is the views that they remember which grow.
    """
    world, side, responses = run._world, run._creator_side, run._creators
    videos, table, total = world.data.videos, responses._table, 0.0
    rewards = np.bincount(
        videos.creators, np.nan_to_num(videos.rewards), len(world.sample.creator_ids)
    )
    start, is_small = world.rules.steps - BOOST_DAYS, np.zeros(len(world.creators), bool)
    due_before = np.zeros(len(world.creators))

    def boosted_table():
        columns = table()
        unboosted = due_before * KEPT ** (side.catalog.step - start)
        share = is_small * (1 - unboosted / np.maximum(columns["due"], 1e-9))
        return columns | {"feed": columns["feed"] * (1 + (boost - 1) * share)}

    responses._table = boosted_table
    for step in run:
        total += side.probabilities[is_small].sum()
        if step.number == start:
            own = rewards[world.creators]
            is_small[:] = side.active & (own <= np.quantile(own[side.active], 0.8))
            due_before[:] = responses._due
    return total
