"""What a run starts from: the real sample, and the cohort drawn from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from pipeline.core.arrays import Floats, Ints
from pipeline.core.creators.protocol import OwnItem
from pipeline.core.world.rules import CohortSize, Rules
from pipeline.errors import InputError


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


@dataclass(frozen=True)
class World:
    sample: Sample
    rules: Rules
    creators: Ints  # the cohort, ascending
    viewers: Ints
    rates: Floats  # by cohort creator: the chance of making an item in a step

    @classmethod
    def draw(cls, sample: Sample, rules: Rules) -> Self:
        creators = _cohort(sample.creator_ids, rules.creators, rules.include_creators, "creators")
        viewers = _cohort(sample.user_ids, rules.viewers, rules.include_viewers, "viewers")
        rates = sample.items_per_day[creators]
        if not rates.any():
            raise InputError("Every simulated creator's creation rate is 0; raise `creators`.")
        if rules.median_rate:
            rates = rates * rules.median_rate / np.median(rates[rates > 0])
        return cls(sample, rules, creators, viewers, np.minimum(rates, 1.0))

    @property
    def creator_ids(self) -> list[str]:
        return [self.sample.creator_ids[creator] for creator in self.creators]


def _cohort(ids: Sequence[str], size: CohortSize, named: Sequence[str], role: str) -> Ints:
    if unknown := sorted(set(named) - set(ids)):
        raise InputError(
            f"include_{role} names {', '.join(unknown)}, which the sample does not hold. "
            "Take ids from the small_youtube tables, or loosen the [sample] settings."
        )
    named_first = np.argsort(~np.isin(ids, named), kind="stable")
    return np.sort(named_first if size == "all" else named_first[:size])
