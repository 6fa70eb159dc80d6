"""Sets each user's latest interactions aside, and pairs them with items it never touched."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from pipeline.simulation.arrays import Flags, Ints
from pipeline.simulation.negatives import NegativeSampler
from pipeline.simulation.platform.sample import Sample
from pipeline.simulation.streams import Streams

_HELD_OUT_ONE_IN = 5
_DRAWS = 20  # for each negative; a user who touched nearly every item gets fewer negatives


@dataclass(frozen=True)
class Pairs:
    users: Ints
    items: Ints
    ranks: Ints  # 0 for a positive, and k for the k-th negative drawn for one

    @property
    def liked(self) -> Flags:
        return np.equal(self.ranks, 0)

    @property
    def has_both_kinds(self) -> bool:
        return bool(self.liked.any() and not self.liked.all())

    def where(self, kept: Flags) -> Self:
        return type(self)(self.users[kept], self.items[kept], self.ranks[kept])


def hold_out(sample: Sample, negatives: int, purpose: str) -> tuple[Sample, Pairs]:
    """The sample without each user's last fifth, rounded up, and pairs made from that fifth."""
    order = np.argsort(sample.interaction_users, kind="stable")
    users, items = sample.interaction_users[order], sample.interaction_items[order]
    totals = np.bincount(users)
    later = np.cumsum(totals)[users] - np.arange(len(users)) - 1
    held = later * _HELD_OUT_ONE_IN < totals[users]
    earlier = replace(sample, interaction_users=users[~held], interaction_items=items[~held])
    if not held.any():
        return earlier, Pairs(users, items, items)

    ranks = np.repeat(np.arange(negatives + 1), held.sum())
    pairs = Pairs(np.tile(users[held], negatives + 1), np.tile(items[held], negatives + 1), ranks)
    # The pairs belong to the sample, so they do not vary with a run's seed.
    sampler, rng = NegativeSampler(users, items), Streams(0).stream(purpose)
    wanted = ~pairs.liked
    for _ in range(_DRAWS):
        pairs.items[wanted], usable = sampler.draw(pairs.users[wanted], rng)
        wanted[wanted.copy()] = ~usable
    return earlier, pairs.where(~wanted)
