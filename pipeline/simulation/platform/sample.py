"""The real data, in the form that the core takes."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from pipeline.simulation.arrays import Floats, Ints, Vectors
from pipeline.simulation.creators.protocol import OwnItem
from pipeline.world.content.durations import filled_durations
from pipeline.world.content.encoder import Content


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
    known_durations: Floats = field(default_factory=lambda: np.zeros(0))  # by item; NaN if unknown
    content: Content = field(default_factory=lambda: Content(()))  # unset, from titles and tags

    def __post_init__(self) -> None:
        if len(self.known_durations) != len(self.item_creators):
            object.__setattr__(self, "known_durations", np.full(len(self.item_creators), np.nan))
        if len(self.content.items) != len(self.items):
            object.__setattr__(self, "content", Content(self.items))

    @property
    def item_vectors(self) -> Vectors:
        return self.content.vectors

    @cached_property
    def item_durations(self) -> Floats:
        """In seconds, with the unknown ones filled in."""
        return filled_durations(self.known_durations, self.item_creators)

    def genre_shares(self) -> Floats:
        """By user and genre, of the user's interactions."""
        counts = np.zeros((len(self.user_ids), len(self.genres)))
        np.add.at(counts, (self.interaction_users, self.item_genres[self.interaction_items]), 1)
        shares: Floats = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        return shares
