"""No re-ranking."""

from pipeline.core.arrays import Ints
from pipeline.core.luck import Luck
from pipeline.core.rerankers.protocol import Candidates
from pipeline.core.world.catalog import Catalog


class TopK:
    """The ranker's own order."""

    carries = ()

    def __init__(self, slate_size: int) -> None:
        self.depth = slate_size

    def rerank(self, candidates: Candidates, catalog: Catalog, luck: Luck) -> Ints:
        return candidates.items
