"""Stands for a change that is known only by its results. It is told what no real ranker knows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pipeline.simulation.arrays import NO_ITEM, Flags, Ints
from pipeline.simulation.engine.state import declares_state, restore, state_of
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.rerankers.protocol import Candidates, Reranker, Reserving
from pipeline.simulation.streams import Streams
from pipeline.world.clicks.from_log import log_lengths
from pipeline.world.clicks.odds import FittedOdds
from pipeline.world.fitted.world import FittedWorld


@dataclass(frozen=True)
class Tilt:
    """Weights, against which an item that ranks twice as low stands 0.7 behind."""

    accuracy: float = 0  # on the true logit of a click
    small: float = 0
    new: float = 0
    length: float = 0  # on the log of an item's duration
    taste_share: float = 0.5  # of the accuracy; the rest is of the appeal that all viewers feel


class Tilted:
    """Reorders the ranker's best items, and hands them to the baseline's own re-ranker.

    The gaps between ranks are drawn, so that a slight tilt changes a few slates and none changes
    none. With fixed gaps, a tilt would do nothing until it changed every slate at once.
    """

    def __init__(self, inner: Reranker, tilt: Tilt, world: FittedWorld) -> None:
        self._inner, self._tilt, self._world, self._odds = inner, tilt, world, FittedOdds(world)
        self.depth = max(inner.depth, 4 * world.rules.slate_size + 20)
        self.carries = ("inner_state",) if declares_state(inner) else None

    @property
    def inner_state(self) -> dict[str, Any]:
        return state_of(self._inner)

    @inner_state.setter
    def inner_state(self, state: dict[str, Any]) -> None:
        restore(self._inner, state)

    def reserved(self, catalog: Catalog) -> Flags:
        is_new: Flags = self._world.is_new(catalog.step)[catalog.creators]
        inner = self._inner
        return is_new | inner.reserved(catalog) if isinstance(inner, Reserving) else is_new

    def rerank(self, candidates: Candidates, catalog: Catalog, streams: Streams) -> Ints:
        viewers, is_item = candidates.viewers, candidates.items != NO_ITEM
        ranks = np.arange(1, is_item.shape[1] + 1)
        gaps = -np.log(streams.uniforms("tilt", viewers[:, None], ranks)) / ranks
        merits = np.where(is_item, -gaps.cumsum(axis=1), -np.inf)
        rows, columns = np.nonzero(is_item)
        merits[is_item] += self._gains(viewers[rows], candidates.items[rows, columns], catalog)
        order = np.argsort(-merits, axis=1, kind="stable")
        wanted = max(self._inner.depth, self._world.rules.slate_size)
        kept = slice(None if isinstance(self._inner, Reserving) else wanted)
        items = np.take_along_axis(candidates.items, order, axis=1)[:, kept]
        # Scores stay with their ranks, so that they still fall along a row.
        scores = -np.sort(-candidates.scores, axis=1)[:, kept]
        tilted = Candidates(viewers, np.ascontiguousarray(items), np.ascontiguousarray(scores))
        return self._inner.rerank(tilted, catalog, streams)

    def _gains(self, viewers: Ints, items: Ints, catalog: Catalog) -> Any:
        tilt, world, creators = self._tilt, self._world, catalog.creators[items]
        appeal = self._odds.appeal.of(catalog)[items]
        taste = self._odds.logits(viewers, items, catalog) - appeal
        return (
            2 * tilt.accuracy * (tilt.taste_share * taste + (1 - tilt.taste_share) * appeal)
            + tilt.small * world.is_small[creators]
            + tilt.new * world.is_new(catalog.step)[creators]
            + tilt.length * log_lengths(catalog.durations[items], world.data)
        )
