"""P-MMF, max-min fairness for creators by online dual descent (Xu et al., 2023)."""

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
    best_first,
    empty_slots,
    items_at,
    serving_order,
    take_best,
)
from pipeline.simulation.setup import Platform
from pipeline.simulation.streams import Streams

# Boosts average 1 at most, so this outranks any score. Without it, a creator that few viewers can
# be shown would draw the whole allowance of boosts to itself.
_GREATEST_BOOST = 2.0
_CREATORS_PER_VIEWER = 64  # an update visits every creator, so with more of them viewers share one


class Pmmf:
    """Maximises the mean score + strength x the least exposure relative to a creator's budget.

    A boost is minus the paper's dual variable. It is never negative, since a budget is no ceiling
    here: as one, it evens out exposure whatever the strength.
    """

    class Options(options.Options):
        strength: Fraction = Field(default=0.25, description="From 0 to 1. It is the paper's λ.")
        depth: Depth = DEPTH
        learning_rate: float = Field(
            default=0.01,
            gt=0,
            le=1,
            description="How far one slot moves the price of a creator with the mean budget. It "
            "scales with 1 / budget².",
        )
        momentum: float = Field(
            default=0.5,
            ge=0,
            lt=1,
            description="The weight of the previous gradient: 1 - the paper's alpha.",
        )

    carries = ("_boosts", "_gradients")

    def __init__(self, options: Options, platform: Platform) -> None:
        self.depth = options.depth
        self._options = options
        self._slate_size = platform.slate_size
        self._boosts = np.zeros(platform.history.creator_count)
        self._gradients = np.zeros(platform.history.creator_count)

    def rerank(self, candidates: Candidates, catalog: Catalog, streams: Streams) -> Ints:
        offer = items_on_offer(candidates, catalog, len(self._boosts))
        present = offer > 0
        columns = empty_slots(candidates, self._slate_size)
        if count := int(present.sum()):
            budgets = offer[present] / offer.sum() * (1 + 1 / count)
            boosts, gradients = self._boosts[present], self._gradients[present]
            _serve(
                candidates.items,
                candidates.scores,
                (present.cumsum() - 1)[catalog.creators],  # numbered among those present
                serving_order(candidates, streams),
                budgets,
                self._options.learning_rate * (budgets.mean() / budgets) ** 2,
                self._options.momentum,
                self._options.strength,
                boosts,
                gradients,
                columns,
            )
            self._boosts[present], self._gradients[present] = boosts, gradients
        return items_at(candidates, best_first(columns))


@numba.njit(cache=True)  # type: ignore[untyped-decorator]
def _serve(
    items: Ints,
    scores: Floats,
    creators: Ints,
    order: Ints,
    budgets: Floats,
    rates: Floats,
    momentum: float,
    strength: float,
    boosts: Floats,
    gradients: Floats,
    columns: Ints,
) -> None:
    batch = 1 + len(budgets) // _CREATORS_PER_VIEWER
    used, slots = np.zeros(len(budgets)), 0
    project(boosts, budgets, strength)  # the budgets have changed since the last step
    for turn, row in enumerate(order):
        take_best(items[row], scores[row], creators, 1.0, boosts, columns[row])
        for column in columns[row]:
            if column != EMPTY:
                used[creators[items[row, column]]] += 1
                slots += 1
        if (turn + 1) % batch and turn + 1 < len(order):
            continue
        for creator in range(len(budgets)):
            unspent = budgets[creator] * slots - used[creator]
            gradients[creator] = momentum * gradients[creator] + (1 - momentum) * unspent
            boost = boosts[creator] + rates[creator] * gradients[creator]
            boosts[creator], used[creator] = min(max(boost, 0.0), _GREATEST_BOOST), 0
        slots = 0
        project(boosts, budgets, strength)


@numba.njit(cache=True)  # type: ignore[untyped-decorator]
def project(boosts: Floats, budgets: Floats, radius: float) -> None:
    """Move budgets x boosts, which is not negative, to the nearest point of the L1 ball.

    Michelot's method: raise a cut until what stands above it adds up to the radius.
    """
    cut, standing = 0.0 if radius > 0 else np.inf, len(boosts) + 1
    while True:
        total, count = 0.0, 0
        for creator in range(len(boosts)):
            scaled = budgets[creator] * boosts[creator]
            if scaled > cut:
                total += scaled
                count += 1
        if total <= radius or count >= standing:
            break
        cut, standing = (total - radius) / count, count
    for creator in range(len(boosts)):
        boosts[creator] = max(boosts[creator] - cut / budgets[creator], 0.0)
