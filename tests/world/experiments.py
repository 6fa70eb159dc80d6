"""Interventions whose effect on a platform is known, or has been measured on a real one."""

import numpy as np

from pipeline.past_tests.settings import PastTest
from pipeline.plugins import NO_ITEM

# Hu, Huang, Huang and Zhang, "Attention as Investment": small creators' views were raised at random.
HU = PastTest(
    side="creators",
    creators="small",
    days=15,
    reward_change=2.66,
    uploads={"change": 0.059, "low": 0.034, "high": 0.088},
)


class Nothing:
    """A re-ranker that shows nothing at all."""

    carries, depth = (), 1

    def __init__(self, platform):
        self.size = platform.slate_size

    def rerank(self, candidates, catalog, streams):
        return np.full((len(candidates.viewers), self.size), NO_ITEM)


CLASSES = {"known:Nothing": Nothing}
