"""What the re-rankers share. Their kernels choose columns of the candidates, not items."""

from typing import Annotated

import numba
import numpy as np
from pydantic import Field

from pipeline.simulation.arrays import NO_ITEM, Floats, Ints
from pipeline.simulation.rerankers.protocol import Candidates
from pipeline.simulation.streams import Streams

Fraction = Annotated[float, Field(ge=0, le=1)]
Depth = Annotated[int, Field(ge=1, description="How many of a viewer's best items are candidates.")]

DEPTH = 300  # holds the whole pool at the default size, and takes 4.8 kB a viewer at any size
EMPTY = -1  # a slot that has no column


def empty_slots(candidates: Candidates, slate_size: int) -> Ints:
    return np.full((len(candidates.viewers), slate_size), EMPTY)


def items_at(candidates: Candidates, columns: Ints) -> Ints:
    return np.where(columns == EMPTY, NO_ITEM, np.take_along_axis(candidates.items, columns, 1))


def best_first(columns: Ints) -> Ints:
    """Each row in the ranker's order, for the methods that choose a set."""
    # As an unsigned number EMPTY is the greatest, so it stays at the end.
    return np.sort(columns.view(np.uint64), axis=1).view(np.int64)


def serving_order(candidates: Candidates, streams: Streams) -> Ints:
    """The rows in a random order, so that low ids do not always pick first."""
    return streams.stream("serving order").permutation(len(candidates.viewers))


def slot_weights(slate_size: int) -> Floats:
    return 1 / np.log2(np.arange(slate_size) + 2)


@numba.njit(cache=True)  # type: ignore[untyped-decorator]
def holds(slate: Ints, column: int) -> bool:
    found = False
    for chosen in slate:
        found |= chosen == column
    return found


@numba.njit(cache=True)  # type: ignore[untyped-decorator]
def take_best(
    items: Ints, scores: Floats, creators: Ints, weight: float, boosts: Floats, slate: Ints
) -> None:
    """Fill one slate by weight x score + the creator's boost. Ties keep the ranker's order."""
    values = np.empty(len(slate))
    kept = 0
    for column in range(len(items)):
        if items[column] == NO_ITEM:
            break
        value = weight * scores[column] + boosts[creators[items[column]]]
        if kept < len(slate):
            kept += 1
        elif value <= values[kept - 1]:
            continue
        slot = kept - 1
        while slot > 0 and values[slot - 1] < value:
            values[slot], slate[slot] = values[slot - 1], slate[slot - 1]
            slot -= 1
        values[slot], slate[slot] = value, column
