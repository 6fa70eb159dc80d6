"""RecAgent's remedy for the information cocoon (Wang et al., 2023)."""

import numpy as np
from pydantic import Field

from pipeline.settings.options import Options as BaseOptions
from pipeline.simulation.arrays import NO_ITEM, Ints
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.rerankers.protocol import Candidates
from pipeline.simulation.setup import Platform
from pipeline.simulation.streams import Streams


class Swap:
    """Gives random slots to items drawn evenly from the candidates that missed the slate."""

    class Options(BaseOptions):
        count: int = Field(1, ge=0, description="How many slots get a random item.")
        depth: int = Field(
            1000, ge=1, description="How many of a viewer's best items it is drawn from."
        )

    carries = ()

    def __init__(self, options: Options, platform: Platform) -> None:
        self.depth = options.depth
        self._size, self._count = platform.slate_size, options.count

    def rerank(self, candidates: Candidates, catalog: Catalog, streams: Streams) -> Ints:
        slates, others = candidates.items[:, : self._size].copy(), candidates.items[:, self._size :]
        count, draws = min(self._count, self._size, others.shape[1]), streams.stream("swap")
        slots = draws.random(slates.shape).argsort(axis=1)[:, :count]
        order = np.where(others == NO_ITEM, 2, draws.random(others.shape)).argsort(axis=1)
        drawn = np.take_along_axis(others, order[:, :count], axis=1)
        kept = np.take_along_axis(slates, slots, axis=1)
        np.put_along_axis(slates, slots, np.where(drawn == NO_ITEM, kept, drawn), axis=1)
        return slates
