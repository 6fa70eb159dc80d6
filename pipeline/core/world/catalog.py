"""Every item, as the platform knows it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from pipeline.core.arrays import Floats, Ints
from pipeline.core.world.cohort import Sample


@dataclass(frozen=True)
class Catalog:
    """Arrays by item: the sample's real items first, then simulated ones as they are made."""

    creators: Ints
    genres: Ints
    skills: Floats  # the share of the creator's other items, so far, in this item's genre
    titles: tuple[str, ...]

    @classmethod
    def of_real_items(cls, sample: Sample) -> Self:
        creators, genres = sample.item_creators, sample.item_genres
        counts = np.zeros((len(sample.creator_ids), len(sample.genres)))
        np.add.at(counts, (creators, genres), 1)
        others = np.maximum(counts.sum(axis=1)[creators] - 1, 1)
        titles = tuple(item.title for item in sample.items)
        return cls(creators, genres, (counts[creators, genres] - 1) / others, titles)

    def extended(
        self, creators: Ints, genres: Ints, skills: Floats, titles: Sequence[str]
    ) -> "Catalog":
        return Catalog(
            np.concatenate([self.creators, creators]),
            np.concatenate([self.genres, genres]),
            np.concatenate([self.skills, skills]),
            (*self.titles, *titles),
        )

    def __len__(self) -> int:
        return len(self.creators)
