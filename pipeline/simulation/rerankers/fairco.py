"""FairCo, a controller for exposure in proportion to merit (Morik et al., 2020)."""

import numba
import numpy as np
from pydantic import Field

from pipeline.settings import options
from pipeline.simulation.arrays import Floats, Ints
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.rerankers.offer import items_on_offer
from pipeline.simulation.rerankers.protocol import Candidates
from pipeline.simulation.rerankers.slates import (
    DEPTH,
    EMPTY,
    Depth,
    Fraction,
    empty_slots,
    items_at,
    serving_order,
    slot_weights,
    take_best,
)
from pipeline.simulation.setup import Platform
from pipeline.simulation.streams import Streams

_FULL_GAIN = 0.01
_GREATEST_BOOST = 1.0  # the whole range of scores


class FairCo:
    """A creator's boost is the gain x how far its exposure per merit lags behind.

    The paper measures the lag from the greatest exposure per merit, and this class from the
    median. All boosts differ by one constant, so the slates are the same; and a creator that has
    nothing on offer keeps its distance from the median.
    """

    class Options(options.Options):
        strength: Fraction = Field(
            default=0.5,
            description="From 0 to 1. The paper's λ is 0.01 strength³, to cover slow and fast "
            "control.",
        )
        depth: Depth = DEPTH

    carries = ("_boosts",)

    def __init__(self, options: Options, platform: Platform) -> None:
        self.depth = options.depth
        # The error adds up over all viewers, so gains that differ in effect span powers of ten.
        self._gain = _FULL_GAIN * options.strength**3
        self._history = platform.history
        self._slot_weights = slot_weights(platform.slate_size)
        self._boosts = np.zeros(platform.history.creator_count)

    def rerank(self, candidates: Candidates, catalog: Catalog, streams: Streams) -> Ints:
        offer = items_on_offer(candidates, catalog, len(self._boosts))
        present = offer > 0
        columns = empty_slots(candidates, len(self._slot_weights))
        if not present.any():
            return items_at(candidates, columns)
        merits = offer * self._interactions_per_item(catalog)
        _serve(
            candidates.items,
            candidates.scores,
            catalog.creators,
            serving_order(candidates, streams),
            self._slot_weights,
            self._gain * merits[present].mean() / np.where(present, merits, np.inf),
            self._boosts,
            columns,
        )
        lags = self._boosts[present] - np.median(self._boosts[present])
        self._boosts[present] = lags.clip(-_GREATEST_BOOST, _GREATEST_BOOST)
        return items_at(candidates, columns)

    def _interactions_per_item(self, catalog: Catalog) -> Floats:
        """By creator, in the real history. None counts as one, since merit is a divisor."""
        history, count = self._history, len(self._boosts)
        interactions = np.bincount(catalog.creators[history.items], minlength=count)
        items = np.bincount(catalog.creators[: history.item_count], minlength=count)
        rates: Floats = np.maximum(interactions, 1) / np.maximum(items, 1)
        return rates


@numba.njit(cache=True)  # type: ignore[untyped-decorator]
def _serve(
    items: Ints,
    scores: Floats,
    creators: Ints,
    order: Ints,
    weights: Floats,
    costs: Floats,
    boosts: Floats,
    columns: Ints,
) -> None:
    """`costs` is what a unit of exposure takes from each creator's boost."""
    for row in order:
        take_best(items[row], scores[row], creators, 1.0, boosts, columns[row])
        for slot in range(len(weights)):
            if columns[row, slot] != EMPTY:
                creator = creators[items[row, columns[row, slot]]]
                boosts[creator] -= weights[slot] * costs[creator]
