"""Adaptive, personalised diversity (Teo et al., 2016)."""

import numba
import numpy as np
from pydantic import Field

from pipeline.settings import options
from pipeline.simulation.arrays import NO_ITEM, Floats, Ints
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.rerankers.protocol import Candidates
from pipeline.simulation.rerankers.slates import (
    DEPTH,
    Depth,
    Fraction,
    empty_slots,
    holds,
    items_at,
)
from pipeline.simulation.setup import Platform
from pipeline.simulation.streams import Streams


class Apdr:
    """Each slot adds the most to the scores and to each genre's weight x log(1 + its count)."""

    class Options(options.Options):
        strength: Fraction = Field(
            default=0.5,
            description="From 0 to 1. The paper's genre weights average strength / (1 - strength).",
        )
        depth: Depth = DEPTH
        smoothing: float = Field(
            default=50,
            gt=0,
            le=1e9,
            description="Added to a viewer's real interactions in each genre, to give its weights."
            " A low value follows its history, which can narrow slates.",
        )

    carries = ()

    def __init__(self, options: Options, platform: Platform) -> None:
        self.depth = options.depth
        self._options = options
        self._platform = platform
        self._weights: Floats | None = None

    def rerank(self, candidates: Candidates, catalog: Catalog, streams: Streams) -> Ints:
        if self._weights is None:  # the history's genres come only with the catalog
            self._weights = self._genre_weights(catalog)
        strength, slate_size = self._options.strength, self._platform.slate_size
        columns = empty_slots(candidates, slate_size)
        _choose(
            candidates.items,
            candidates.scores,
            catalog.genres,
            1 - strength,
            strength * self._weights[candidates.viewers],
            np.diff(np.log1p(np.arange(slate_size + 1))),
            columns,
        )
        return items_at(candidates, columns)

    def _genre_weights(self, catalog: Catalog) -> Floats:
        """Each viewer's Dirichlet posterior mean, scaled so that its genres average 1."""
        history = self._platform.history
        counts = np.full(
            (history.viewer_count, history.genre_count), self._options.smoothing, float
        )
        np.add.at(counts, (history.viewers, catalog.genres[history.items]), 1)
        weights: Floats = counts / counts.mean(axis=1, keepdims=True)
        return weights


@numba.njit(cache=True)  # type: ignore[untyped-decorator]
def _choose(
    items: Ints,
    scores: Floats,
    genres: Ints,
    score_weight: float,
    genre_weights: Floats,
    increments: Floats,
    columns: Ints,
) -> None:
    """`increments[n]` is what a genre's next item adds to the logarithm, after n of them."""
    counts = np.empty(genre_weights.shape[1], np.int64)
    for row in range(len(items)):
        slate, greatest = columns[row], 0.0
        for genre in range(len(counts)):
            counts[genre] = 0
            greatest = max(greatest, genre_weights[row, genre] * increments[0])
        for slot in range(len(slate)):
            best, pick = -np.inf, slate[slot]
            for column in range(items.shape[1]):
                item, base = items[row, column], score_weight * scores[row, column]
                if item == NO_ITEM or base + greatest <= best:  # scores only fall from here
                    break
                gain = base + genre_weights[row, genres[item]] * increments[counts[genres[item]]]
                if gain > best and not holds(slate, column):
                    best, pick = gain, column
            if best == -np.inf:
                break
            slate[slot] = pick
            counts[genres[items[row, pick]]] += 1
