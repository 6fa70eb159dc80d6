"""Every item, as the platform knows it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pipeline.simulation.arrays import NO_ITEM, Floats, Ints, Vectors, appended
from pipeline.simulation.platform.sample import Sample
from pipeline.world.content.durations import ASSUMED_DURATION
from pipeline.world.content.space import DIMENSIONS

ASSUMED_WATCH_SECONDS = 240.0  # of one watch, where the data tells nothing
_NOT_BY_ITEM = ("step", "followers", "follows", "seen")
_STEP_BIT, _TURN_BIT = 46, 30  # of a key, whose lowest bits are the creator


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
    tags: tuple[tuple[str, ...], ...] = ()
    # Read-only. Each is of unit length, or zero where the item has no known word.
    vectors: Vectors = field(default_factory=lambda: np.zeros((0, DIMENSIONS), np.float32))
    durations: Floats = field(default_factory=lambda: np.zeros(0))  # in seconds
    # The real item whose content it has: itself if it is real, and NO_ITEM if it borrowed none.
    sources: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    # What to key random draws by: unlike an item's number, it is equal in every scenario.
    keys: NDArray[np.uint64] = field(default_factory=lambda: np.zeros(0, np.uint64))
    followers: Floats = field(default_factory=lambda: np.zeros(0))  # by creator, where known
    # Sorted pair keys: of a viewer and a creator, and of a viewer and an item that it was shown.
    follows: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    seen: Ints = field(default_factory=lambda: np.zeros(0, np.int64))

    def __post_init__(self) -> None:
        if not len(self.steps):
            object.__setattr__(self, "steps", np.zeros(len(self), np.int64))
        if not len(self.tags):
            object.__setattr__(self, "tags", ((),) * len(self))
        if not len(self.vectors):
            object.__setattr__(self, "vectors", np.zeros((len(self), DIMENSIONS), np.float32))
        if not len(self.durations):
            object.__setattr__(self, "durations", np.full(len(self), ASSUMED_DURATION))
        if not len(self.sources):
            object.__setattr__(self, "sources", np.arange(len(self)))
        if not len(self.keys):
            object.__setattr__(self, "keys", np.arange(len(self), dtype=np.uint64))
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
        return cls(
            creators,
            genres,
            skills,
            titles,
            item_ids=tuple(ids),
            tags=tuple(item.tags for item in sample.items),
            vectors=sample.item_vectors,
            durations=sample.item_durations,
        )

    def extended(
        self,
        creators: Ints,
        genres: Ints,
        skills: Floats,
        titles: Sequence[str],
        ids: Sequence[str] = (),
        *,
        tags: Sequence[tuple[str, ...]] = (),
        vectors: Vectors | None = None,
        durations: Floats | None = None,
        sources: Ints | None = None,
    ) -> "Catalog":
        """With items that are made today. By default they have no content and a usual length."""
        count = len(creators)
        vectors = np.zeros((count, DIMENSIONS), np.float32) if vectors is None else vectors
        durations = np.full(count, ASSUMED_DURATION) if durations is None else durations
        sources = np.full(count, NO_ITEM) if sources is None else sources
        return replace(
            self,
            creators=np.concatenate([self.creators, creators]),
            genres=np.concatenate([self.genres, genres]),
            skills=np.concatenate([self.skills, skills]),
            titles=self.titles + tuple(titles),  # unpacking would copy them twice
            item_ids=self.item_ids + tuple(ids),
            steps=np.concatenate([self.steps, np.full(count, self.step)]),
            tags=self.tags + (tuple(tags) or ((),) * count),
            vectors=appended(self.vectors, vectors),
            durations=np.concatenate([self.durations, durations]),
            sources=np.concatenate([self.sources, sources]),
            keys=np.concatenate([self.keys, self._new_keys(creators)]),
        )

    def save(self, real_items: int) -> dict[str, Any]:
        """Return the simulated items as plain data."""
        return {k: v if k in _NOT_BY_ITEM else v[real_items:] for k, v in vars(self).items()}

    def restored(self, saved: dict[str, Any], real_items: int) -> Self:
        def joined(own: Any, rest: Any) -> Any:
            real = own[:real_items]
            return real + rest if isinstance(real, tuple) else np.concatenate([real, rest])

        whole = {
            k: v if k in _NOT_BY_ITEM else joined(getattr(self, k), v) for k, v in saved.items()
        }
        return replace(self, **whole)

    def _new_keys(self, creators: Ints) -> NDArray[np.uint64]:
        today, keys = (self.step + 1) << _STEP_BIT, []
        turns = Counter(self.creators[self.keys >= today].tolist())
        for creator in creators.tolist():
            keys.append(today | turns[creator] << _TURN_BIT | creator)
            turns[creator] += 1
        return np.array(keys, np.uint64)

    def __len__(self) -> int:
        return len(self.creators)
