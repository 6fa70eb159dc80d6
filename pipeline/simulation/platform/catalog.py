"""Every item, as the platform knows it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from pipeline.simulation.arrays import Floats, Ints
from pipeline.simulation.platform.sample import Sample

ASSUMED_WATCH_SECONDS = 240.0  # of one watch, where the data tells nothing


@dataclass(frozen=True)
class Catalog:
    """Arrays by item: the sample's real items first, then simulated ones as they are made."""

    creators: Ints
    genres: Ints
    skills: Floats  # the share of the creator's other items, so far, in this item's genre
    titles: tuple[str, ...]
    # The step at which each was made. A real one's is 0, or in the fitted world, its real day.
    steps: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    step: int = 0  # today
    item_ids: tuple[str, ...] = ()  # as in sim.items; a real one's is its video_id

    def __post_init__(self) -> None:
        if not len(self.steps):
            object.__setattr__(self, "steps", np.zeros(len(self), np.int64))
        if unnamed := range(len(self.item_ids), len(self)):
            object.__setattr__(self, "item_ids", (*self.item_ids, *map("sim:{}".format, unnamed)))

    @property
    def ages(self) -> Ints:
        """In steps; 0 on the day that an item is made."""
        return self.step - self.steps

    @classmethod
    def of_real_items(cls, sample: Sample) -> Self:
        creators, genres = sample.item_creators, sample.item_genres
        counts = np.zeros((len(sample.creator_ids), len(sample.genres)))
        np.add.at(counts, (creators, genres), 1)
        others = np.maximum(counts.sum(axis=1)[creators] - 1, 1)
        titles = tuple(item.title for item in sample.items)
        skills, ids = (counts[creators, genres] - 1) / others, [i.item_id for i in sample.items]
        return cls(creators, genres, skills, titles, item_ids=tuple(ids))

    def extended(
        self,
        creators: Ints,
        genres: Ints,
        skills: Floats,
        titles: Sequence[str],
        ids: Sequence[str] = (),
    ) -> "Catalog":
        """With items that are made today."""
        return replace(
            self,
            creators=np.concatenate([self.creators, creators]),
            genres=np.concatenate([self.genres, genres]),
            skills=np.concatenate([self.skills, skills]),
            titles=self.titles + tuple(titles),  # unpacking would copy them twice
            item_ids=self.item_ids + tuple(ids),
            steps=np.concatenate([self.steps, np.full(len(creators), self.step)]),
        )

    def __len__(self) -> int:
        return len(self.creators)
