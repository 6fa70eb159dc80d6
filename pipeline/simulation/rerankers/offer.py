"""What each creator has on offer in a step.

A creator with nothing among the candidates cannot be shown, so the fairness methods owe it nothing
for that step. That covers those who have left, whom a re-ranker is not told about.
"""

import numpy as np

from pipeline.simulation.arrays import Ints
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.rerankers.protocol import Candidates


def items_on_offer(candidates: Candidates, catalog: Catalog, creator_count: int) -> Ints:
    """By creator: its distinct items among all viewers' candidates."""
    offered = np.zeros(len(catalog) + 1, bool)  # the last stands for NO_ITEM
    offered[candidates.items] = True
    return np.bincount(catalog.creators[offered[:-1]], minlength=creator_count)
