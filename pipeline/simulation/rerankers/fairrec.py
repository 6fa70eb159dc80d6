"""FairRec (Patro et al., 2020)."""

import numba
import numpy as np
from pydantic import Field

from pipeline.settings import options
from pipeline.simulation.arrays import NO_ITEM, Ints
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.rerankers.offer import items_on_offer
from pipeline.simulation.rerankers.protocol import Candidates
from pipeline.simulation.rerankers.slates import (
    DEPTH,
    EMPTY,
    Depth,
    Fraction,
    best_first,
    empty_slots,
    holds,
    items_at,
    serving_order,
)
from pipeline.simulation.setup import Platform
from pipeline.simulation.streams import Streams

_ROUNDING = 1e-9  # ten tenths make a copy


class FairRec:
    """Every creator gets the same number of copies, and viewers take turns to pick from them."""

    class Options(options.Options):
        strength: Fraction = Field(default=0.5, description="From 0 to 1. It is the paper's alpha.")
        depth: Depth = DEPTH

    carries = ("_owed",)

    def __init__(self, options: Options, platform: Platform) -> None:
        self.depth = options.depth
        self._strength = options.strength
        self._slate_size = platform.slate_size
        self._owed = np.zeros(platform.history.creator_count)

    def rerank(self, candidates: Candidates, catalog: Catalog, streams: Streams) -> Ints:
        present = items_on_offer(candidates, catalog, len(self._owed)) > 0
        columns = empty_slots(candidates, self._slate_size)
        guarantee = self._strength * columns.size / max(int(present.sum()), 1)
        owed = self._owed + guarantee
        copies = (owed + _ROUNDING).astype(np.int64)
        _deal(
            candidates.items, catalog.creators, serving_order(candidates, streams), copies, columns
        )
        # Fractions and copies that nobody could take are carried over, up to a step's worth.
        left = np.maximum(owed - np.floor(owed + _ROUNDING), 0) + copies
        self._owed = np.where(present, np.minimum(left, max(guarantee, 1)), self._owed)
        return items_at(candidates, best_first(columns))


@numba.njit(cache=True)  # type: ignore[untyped-decorator]
def _deal(items: Ints, creators: Ints, order: Ints, copies: Ints, columns: Ints) -> None:
    """Take from `copies` in rounds, and fill the slots that are left by score."""
    width = items.shape[1]
    passed = np.zeros(len(items), np.int64)  # copies never come back, so nobody looks twice
    for slot in range(columns.shape[1]):
        for row in order:
            while passed[row] < width and items[row, passed[row]] != NO_ITEM:
                column = passed[row]
                passed[row] += 1
                creator = creators[items[row, column]]
                if copies[creator] > 0:
                    copies[creator] -= 1
                    columns[row, slot] = column
                    break
    for row in range(len(items)):
        slate, column = columns[row], 0
        for slot in range(len(slate)):
            while slate[slot] == EMPTY and column < width and items[row, column] != NO_ITEM:
                if not holds(slate, column):
                    slate[slot] = column
                column += 1
