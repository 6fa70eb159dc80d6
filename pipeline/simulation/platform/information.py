"""What the platform tells creators. A signal is the only way that others' feedback reaches one."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from pipeline.simulation.arrays import Ints
from pipeline.simulation.creators.protocol import Briefing
from pipeline.simulation.platform.cohort import World


@dataclass(frozen=True)
class PlatformFacts:
    """What the platform knows at the start of a step, by genre."""

    step: int
    audience: Mapping[str, float]  # the viewers' mean share of real interactions
    exposures: Mapping[str, int]  # over the last `feedback_window` steps
    watches: Mapping[str, int]


class Signal(Protocol):
    def brief(self, creator_id: str, facts: PlatformFacts) -> Briefing:
        """What to tell one creator that is about to make an item."""


class NoSignal:
    carries = ()

    def brief(self, creator_id: str, facts: PlatformFacts) -> Briefing:
        return Briefing()


class AudienceSignal:
    """The paper's full information: the size of each genre's audience."""

    carries = ()

    def brief(self, creator_id: str, facts: PlatformFacts) -> Briefing:
        return Briefing(facts.audience)


class GenreLedger:
    def __init__(self, world: World) -> None:
        sample = world.sample
        self._genres = sample.genres
        self._audience = sample.genre_shares()[world.viewers].mean(axis=0).tolist()
        nothing = np.zeros((2, len(sample.genres)), np.int64)
        self.recent = deque([nothing], maxlen=world.rules.feedback_window)

    def add(self, shown: Ints, watched: Ints) -> None:
        """The genre of each of a step's impressions, and of each of its watches."""
        counts = [np.bincount(genres, minlength=len(self._genres)) for genres in (shown, watched)]
        self.recent.append(np.stack(counts))

    def facts(self, step: int) -> PlatformFacts:
        columns = [self._audience, *np.sum(self.recent, axis=0).tolist()]
        return PlatformFacts(step, *(dict(zip(self._genres, c, strict=True)) for c in columns))
