"""What a ranker is given, and what it returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Protocol, Self, runtime_checkable

import numpy as np

from pipeline.simulation.arrays import Flags, Floats, Ints, Scores
from pipeline.simulation.platform.catalog import ASSUMED_WATCH_SECONDS, Catalog


@dataclass(frozen=True)
class History:
    """The real interactions, which are all positive, and the size of each id space."""

    viewers: Ints
    items: Ints
    viewer_count: int
    creator_count: int
    genre_count: int
    item_count: int  # real items; the catalog goes on from here


@dataclass(frozen=True)
class Feedback:
    """Simulated impressions, oldest first."""

    viewers: Ints
    items: Ints
    watched: Flags
    positions: Ints = field(default_factory=lambda: np.zeros(0, np.int64))  # in the slate, from 1
    steps: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    watch_seconds: Floats = field(default_factory=lambda: np.zeros(0))  # 0 unless watched

    def __post_init__(self) -> None:
        if not len(self.watch_seconds):
            object.__setattr__(
                self, "watch_seconds", np.multiply(self.watched, ASSUMED_WATCH_SECONDS)
            )
        for name in ("positions", "steps"):
            if not len(getattr(self, name)):
                object.__setattr__(self, name, np.ones(len(self.items), np.int64))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        names = [column.name for column in fields(cls)]
        return cls(*(np.concatenate([getattr(part, name) for part in parts]) for name in names))

    def where(self, kept: Flags) -> Self:
        return type(self)(*(getattr(self, column.name)[kept] for column in fields(self)))


NO_FEEDBACK = Feedback(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0, bool))


class Ranker(Protocol):
    def fit(self, feedback: Feedback, catalog: Catalog, rng: np.random.Generator) -> None:
        """Learn, warm, from the real history and the window of recent feedback."""

    def score(
        self, viewers: Ints, items: Ints, catalog: Catalog, rng: np.random.Generator
    ) -> Scores:
        """A matrix of viewers by items; higher is better. Items may be newer than the last fit."""


@runtime_checkable
class Observer(Protocol):
    """A ranker that also learns between its fits."""

    def observe(self, feedback: Feedback, catalog: Catalog) -> None:
        """At the end of each step, with that step's impressions."""
