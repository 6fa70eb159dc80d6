"""Maximal marginal relevance (Carbonell and Goldstein, 1998)."""

from typing import Any

import numba
import numpy as np
from pydantic import Field

from pipeline.simulation.arrays import NO_ITEM, Floats, Ints
from pipeline.simulation.rerankers.diversifier import Diversifier
from pipeline.simulation.rerankers.similarity import Likeness, similarity
from pipeline.simulation.rerankers.slates import Fraction, holds


class Mmr(Diversifier):
    """Each slot takes the best score, less the greatest similarity to an item above it."""

    class Options(Diversifier.Options):
        strength: Fraction = Field(
            default=0.3, description="From 0 to 1. The paper's λ is 1 - strength."
        )

    def _fill(self, *arguments: Any) -> None:
        _choose(*arguments)


@numba.njit(cache=True)  # type: ignore[untyped-decorator]
def _choose(
    items: Ints, scores: Floats, likeness: Likeness, strength: float, columns: Ints
) -> None:
    for row in range(len(items)):
        slate = columns[row]
        for slot in range(len(slate)):
            best, pick = -np.inf, slate[slot]
            for column in range(items.shape[1]):
                item, ceiling = items[row, column], (1 - strength) * scores[row, column]
                if item == NO_ITEM or ceiling <= best:  # scores only fall from here
                    break
                if holds(slate, column):
                    continue
                nearest = 0.0
                for above in range(slot):
                    other = items[row, slate[above]]
                    alike = similarity(item, other, likeness)
                    nearest = max(nearest, alike)
                gain = ceiling - strength * nearest
                if gain > best:
                    best, pick = gain, column
            slate[slot] = pick
