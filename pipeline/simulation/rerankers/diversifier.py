"""What mmr and dpp share: each fills slates by scores and by the similarity of items."""

from abc import ABC, abstractmethod
from typing import Any

from pipeline.simulation.arrays import Ints
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.rerankers.protocol import Candidates
from pipeline.simulation.rerankers.similarity import Likeness, SimilarityOptions
from pipeline.simulation.rerankers.slates import DEPTH, Depth, Fraction, empty_slots, items_at
from pipeline.simulation.setup import Platform
from pipeline.simulation.streams import Streams


class Diversifier(ABC):
    class Options(SimilarityOptions):
        strength: Fraction
        depth: Depth = DEPTH

    carries = ()

    def __init__(self, options: Options, platform: Platform) -> None:
        self.depth = options.depth
        self._options = options
        self._slate_size = platform.slate_size

    def rerank(self, candidates: Candidates, catalog: Catalog, streams: Streams) -> Ints:
        options, columns = self._options, empty_slots(candidates, self._slate_size)
        vectors = catalog.vectors.view()
        vectors.flags.writeable = False  # or the kernel would be compiled for each kind
        weights = options.same_genre, options.same_creator, options.content_weight
        likeness = Likeness(catalog.genres, catalog.creators, vectors, *map(float, weights))
        self._fill(candidates.items, candidates.scores, likeness, options.strength, columns)
        return items_at(candidates, columns)

    @abstractmethod
    def _fill(self, *arguments: Any) -> None:
        """The method's kernel, which writes its picks into the last argument."""
