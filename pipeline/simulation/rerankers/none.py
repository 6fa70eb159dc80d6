"""No re-ranking."""

from pipeline.simulation.arrays import Ints
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.rerankers.protocol import Candidates
from pipeline.simulation.streams import Streams


class TopK:
    """The ranker's own order."""

    carries = ()

    def __init__(self, slate_size: int) -> None:
        self.depth = slate_size

    def rerank(self, candidates: Candidates, catalog: Catalog, streams: Streams) -> Ints:
        return candidates.items
