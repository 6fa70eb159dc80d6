"""What happened in one step."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from pipeline.simulation.arrays import Floats, Ints, Texts
from pipeline.simulation.creators.protocol import Creation, OwnItem
from pipeline.simulation.engine.journal import Entries


@dataclass(frozen=True)
class Upload:
    item: int
    creator: int
    content: OwnItem


@dataclass(frozen=True)
class Decision:
    creator: int
    item_id: str
    explored: bool  # the genre is one that this creator had never made
    creation: Creation
    previous: OwnItem  # its last item, with the feedback known when it decided


@dataclass(frozen=True)
class Impressions:
    viewers: Ints
    positions: Ints  # from 1
    items: Ints
    actions: Ints
    decided_by: str
    fallbacks: Mapping[int, str]  # viewer: why a rule decided in the model's place
    deciders: Texts | None = None  # by impression, where `decided_by` does not hold for all
    # The probability of a watch, or where the viewer model gives none, whether there was one.
    expected_watches: Floats = field(default_factory=lambda: np.zeros(0))
    seconds: Floats = field(default_factory=lambda: np.zeros(0))  # of a watch, were there one

    @staticmethod
    def joined(pages: Sequence["Impressions"]) -> "Impressions":
        if len(pages) == 1:
            return pages[0]
        columns: dict[str, Any] = {
            name: np.concatenate([getattr(page, name) for page in pages])
            for name in ("viewers", "positions", "items", "actions", "deciders", "expected_watches")
        }
        fallbacks = {viewer: why for page in pages for viewer, why in page.fallbacks.items()}
        return replace(pages[0], fallbacks=fallbacks, **columns)


@dataclass(frozen=True)
class Census:
    """What only the fitted world counts. sim.steps describes each."""

    active_creators: int | None = None
    retained_creators: int | None = None
    new_creators: int | None = None
    watch_seconds: float | None = None
    expected_watches: float | None = None
    unlogged_impressions: int | None = None


@dataclass(frozen=True)
class Step:
    number: int
    uploads: list[Upload]  # step 1 also holds the real items that open the pool at step 0
    decisions: list[Decision]
    impressions: Impressions
    departures: list[int]
    creators_remaining: int  # after the departures
    active_viewers: int
    pool_size: int
    slate_relevance: float  # the slates' scores, discounted by slot and summed
    best_relevance: float  # the same without re-ranking
    viewers_remaining: int | None = None  # None where no viewer can leave
    cohort_rows: Sequence[int] = ()  # those of the world's creators who enter the run now
    model_requests: int = 0
    entries: Entries = field(default_factory=dict)
    census: Census = Census()
    told_steps: int = 1  # for how many steps a creator hears of a new item, step by step

    @property
    def fell_back(self) -> bool:
        """Whether a request to a language model got no valid reply."""
        return "fallbacks" in self.entries
