"""CPFair, for fairness between groups of viewers and of creators (Naghiaei et al., 2022)."""

import numba
import numpy as np
from pydantic import Field

from pipeline.settings import options
from pipeline.simulation.arrays import NO_ITEM, Flags, Floats, Ints
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.rerankers.offer import items_on_offer
from pipeline.simulation.rerankers.protocol import Candidates
from pipeline.simulation.rerankers.slates import (
    DEPTH,
    Depth,
    Fraction,
    best_first,
    empty_slots,
    items_at,
    take_best,
)
from pipeline.simulation.setup import Platform
from pipeline.simulation.streams import Streams


class CpFair:
    """Maximises the scores, less two gaps: active over inactive viewers, and head over tail.

    Both gaps are linear in the slates, so a top K of adjusted scores solves the paper's program.
    """

    class Options(options.Options):
        strength: Fraction = Field(
            default=0.3, description="From 0 to 1. It is twice the paper's λ₂."
        )
        depth: Depth = DEPTH
        viewer_weight: float = Field(
            default=0.5,
            ge=0,
            lt=1,
            description="The paper's λ₁ over `strength`. 0 treats all viewers alike.",
        )
        active_share: Fraction = Field(
            default=0.05,
            description="The share of viewers, by real interactions, that count as active.",
        )
        head_share: Fraction = Field(
            default=0.2,
            description="The share of creators that are the head, by real interactions plus slots "
            "so far.",
        )

    carries = ("_slots_given",)

    def __init__(self, options: Options, platform: Platform) -> None:
        self.depth = options.depth
        self._options = options
        self._slate_size = platform.slate_size
        history = self._history = platform.history
        activity = np.bincount(history.viewers, minlength=history.viewer_count)
        active = _foremost(activity, platform.viewers, options.active_share)
        self._weights = 1 + options.strength * options.viewer_weight * np.where(active, -1, 1)
        self._slots_given = np.zeros(history.creator_count, np.int64)

    def rerank(self, candidates: Candidates, catalog: Catalog, streams: Streams) -> Ints:
        options, count = self._options, len(self._slots_given)
        # A head fixed by the history would only hand its place to the strongest of the tail.
        real = np.bincount(catalog.creators[self._history.items], minlength=count)
        present = np.flatnonzero(items_on_offer(candidates, catalog, count))
        head = _foremost(real + self._slots_given, present, options.head_share)
        columns = empty_slots(candidates, self._slate_size)
        _choose(
            candidates.items,
            candidates.scores,
            catalog.creators,
            self._weights[candidates.viewers],
            options.strength / 2 * np.where(head, -1, 1),
            columns,
        )
        slates = items_at(candidates, best_first(columns))
        self._slots_given += np.bincount(catalog.creators[slates[slates != NO_ITEM]], None, count)
        return slates


def _foremost(counts: Ints, members: Ints, share: float) -> Flags:
    """Marks the given share of the members that has the greatest counts."""
    ranked = members[np.argsort(-counts[members], kind="stable")]
    marked = np.zeros(len(counts), bool)
    marked[ranked[: round(share * len(members))]] = True
    return marked


@numba.njit(cache=True)  # type: ignore[untyped-decorator]
def _choose(
    items: Ints, scores: Floats, creators: Ints, weights: Floats, boosts: Floats, columns: Ints
) -> None:
    for row in range(len(items)):
        take_best(items[row], scores[row], creators, weights[row], boosts, columns[row])
