"""TFROM, for fairness to both sides (Wu et al., 2021), in its form for a batch of viewers."""

import numba
import numpy as np
from pydantic import Field

from pipeline.settings import options
from pipeline.simulation.arrays import NO_ITEM, Floats, Ints
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.rerankers.offer import items_on_offer
from pipeline.simulation.rerankers.protocol import Candidates
from pipeline.simulation.rerankers.slates import (
    DEPTH,
    EMPTY,
    Depth,
    Fraction,
    empty_slots,
    holds,
    items_at,
    serving_order,
    slot_weights,
)
from pipeline.simulation.setup import Platform
from pipeline.simulation.streams import Streams

_ROUNDING = 1e-9  # a slot that just fills a quota is within it


class Tfrom:
    """Slot by slot, the worst-served viewer first takes its best item that is within quota."""

    class Options(options.Options):
        strength: Fraction = Field(default=0.7, description="From 0 to 1. The paper's method is 1.")
        depth: Depth = DEPTH

    carries = ("_balances",)

    def __init__(self, options: Options, platform: Platform) -> None:
        self.depth = options.depth
        self._strength = options.strength
        self._slot_weights = slot_weights(platform.slate_size)
        self._balances = np.zeros(platform.history.creator_count)  # quota not used, or overdrawn

    def rerank(self, candidates: Candidates, catalog: Catalog, streams: Streams) -> Ints:
        items, weights = candidates.items, self._slot_weights
        top = items[:, : len(weights)]
        if self._strength < _ROUNDING:  # no quota
            return top.copy()
        offer = items_on_offer(candidates, catalog, len(self._balances))
        quotas = offer / max(offer.sum(), 1) * ((top != NO_ITEM) * weights).sum() / self._strength
        room = self._balances + quotas
        columns = self._allocate(candidates, catalog, serving_order(candidates, streams), room)
        limits = np.maximum(quotas, 1)  # a step's worth, and enough to save up for a first slot
        self._balances = np.where(offer > 0, room.clip(-limits, limits), self._balances)
        return items_at(candidates, columns)

    def _allocate(
        self, candidates: Candidates, catalog: Catalog, order: Ints, room: Floats
    ) -> Ints:
        items, scores, weights = candidates.items, candidates.scores, self._slot_weights
        columns = empty_slots(candidates, len(weights))
        ideal = np.maximum((scores[:, : len(weights)] * weights).sum(axis=1), _ROUNDING)
        quality = np.zeros(len(items))  # each viewer's NDCG so far
        for within_quota in (True, False):
            for slot, weight in enumerate(weights):
                turns = order[np.argsort(quality[order], kind="stable")]
                vacant = (columns[:, slot] == EMPTY) & (items[:, slot] != NO_ITEM)
                rows = turns[vacant[turns]]
                _fill(items, catalog.creators, rows, slot, weight, within_quota, room, columns)
                rows = rows[columns[rows, slot] != EMPTY]
                quality[rows] += weight * scores[rows, columns[rows, slot]] / ideal[rows]
        return columns


@numba.njit(cache=True)  # type: ignore[untyped-decorator]
def _fill(
    items: Ints,
    creators: Ints,
    rows: Ints,
    slot: int,
    weight: float,
    within_quota: bool,
    room: Floats,
    columns: Ints,
) -> None:
    """Give each row its best item within quota, or else one of the creator with the most room."""
    for row in rows:
        slate, pick = columns[row], EMPTY
        needed = weight - _ROUNDING if within_quota else -np.inf
        for column in range(items.shape[1]):
            if items[row, column] == NO_ITEM:
                break
            left = room[creators[items[row, column]]]
            if left > needed and not holds(slate, column):
                pick, needed = column, left
                if within_quota:
                    break
        if pick != EMPTY:
            slate[slot] = pick
            room[creators[items[row, pick]]] -= weight
