"""What mmr and dpp share: each fills slates by scores and by the similarity of items."""

from abc import ABC, abstractmethod
from typing import Any

from pipeline.core.arrays import Ints
from pipeline.core.luck import Luck
from pipeline.core.rerankers.protocol import Candidates
from pipeline.core.rerankers.similarity import SimilarityOptions
from pipeline.core.rerankers.slates import DEPTH, Depth, Fraction, empty_slots, items_at
from pipeline.core.setup import Platform
from pipeline.core.world.catalog import Catalog


class Diversifier(ABC):
    class Options(SimilarityOptions):
        strength: Fraction
        depth: Depth = DEPTH

    carries = ()

    def __init__(self, options: Options, platform: Platform) -> None:
        self.depth = options.depth
        self._options = options
        self._slate_size = platform.slate_size

    def rerank(self, candidates: Candidates, catalog: Catalog, luck: Luck) -> Ints:
        options, columns = self._options, empty_slots(candidates, self._slate_size)
        self._fill(
            candidates.items,
            candidates.scores,
            catalog.genres,
            catalog.creators,
            options.same_genre,
            options.same_creator,
            options.strength,
            columns,
        )
        return items_at(candidates, columns)

    @abstractmethod
    def _fill(self, *arguments: Any) -> None:
        """The method's kernel, which writes its picks into the last argument."""
