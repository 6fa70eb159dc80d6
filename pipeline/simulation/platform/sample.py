"""The real data, in the form that the core takes."""

from dataclasses import dataclass

import numpy as np

from pipeline.simulation.arrays import Floats, Ints
from pipeline.simulation.creators.protocol import OwnItem


@dataclass(frozen=True)
class Sample:
    """Small_YouTube in memory. Creators and users stand in the order that cohorts are drawn in."""

    genres: tuple[str, ...]
    creator_ids: tuple[str, ...]
    items_per_day: Floats  # by creator
    user_ids: tuple[str, ...]
    items: tuple[OwnItem, ...]  # each creator's oldest first
    item_creators: Ints
    item_genres: Ints
    interaction_users: Ints
    interaction_items: Ints

    def genre_shares(self) -> Floats:
        """By user and genre, of the user's interactions."""
        counts = np.zeros((len(self.user_ids), len(self.genres)))
        np.add.at(counts, (self.interaction_users, self.item_genres[self.interaction_items]), 1)
        shares: Floats = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        return shares
