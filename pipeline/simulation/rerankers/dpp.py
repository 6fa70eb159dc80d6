"""Greedy MAP inference for a determinantal point process (Chen, Zhang and Zhou, 2018)."""

from typing import Any

import numba
import numpy as np
from pydantic import Field

from pipeline.simulation.arrays import NO_ITEM, Floats, Ints
from pipeline.simulation.rerankers.diversifier import Diversifier
from pipeline.simulation.rerankers.similarity import Likeness, similarity
from pipeline.simulation.rerankers.slates import Fraction, holds

# Items that the slate already spans tie at this residual, so their scores fill what is left.
_SPANNED = 1e-9


class Dpp(Diversifier):
    """Each slot adds the most to (1 - strength) x the sum of scores + strength x log det S.

    That is log det of diag(q) S diag(q), rescaled so that q = exp(a x score) cannot overflow.
    """

    class Options(Diversifier.Options):
        strength: Fraction = Field(
            default=0.25, description="From 0 to 1. The paper's θ is 1 - strength."
        )

    def _fill(self, *arguments: Any) -> None:
        _choose(*arguments)


@numba.njit(cache=True)  # type: ignore[untyped-decorator]
def _choose(
    items: Ints, scores: Floats, likeness: Likeness, strength: float, columns: Ints
) -> None:
    width = items.shape[1]
    # Each candidate's row of the Cholesky factor is extended only when it could win a slot.
    factor = np.empty((width, columns.shape[1]))
    residuals, known = np.empty(width), np.empty(width, np.int64)
    for row in range(len(items)):
        slate = columns[row]
        for column in range(width):
            residuals[column], known[column] = 1.0, 0
        for slot in range(len(slate)):
            best, pick = -np.inf, slate[slot]
            for column in range(width):
                item, ceiling = items[row, column], (1 - strength) * scores[row, column]
                if item == NO_ITEM or ceiling <= best:  # scores only fall from here
                    break
                if holds(slate, column):
                    continue
                for above in range(known[column], slot):
                    chosen = slate[above]
                    other = items[row, chosen]
                    entry = similarity(item, other, likeness)
                    for earlier in range(above):
                        entry -= factor[column, earlier] * factor[chosen, earlier]
                    entry /= np.sqrt(residuals[chosen])
                    factor[column, above] = entry
                    residuals[column] = max(residuals[column] - entry * entry, _SPANNED)
                known[column] = slot
                if ceiling + strength * (residuals[column] - 1) <= best:  # as log x <= x - 1
                    continue
                gain = ceiling + strength * np.log(residuals[column])
                if gain > best:
                    best, pick = gain, column
            slate[slot] = pick
