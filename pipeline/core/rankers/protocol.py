"""What a ranker is given, and what it returns."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from pipeline.core.arrays import Flags, Ints, Scores
from pipeline.core.world.catalog import Catalog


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


NO_FEEDBACK = Feedback(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0, bool))


class Ranker(Protocol):
    def fit(self, feedback: Feedback, catalog: Catalog, rng: np.random.Generator) -> None:
        """Learn, warm, from the real history and the window of recent feedback."""

    def score(
        self, viewers: Ints, items: Ints, catalog: Catalog, rng: np.random.Generator
    ) -> Scores:
        """A matrix of viewers by items; higher is better. Items may be newer than the last fit."""
