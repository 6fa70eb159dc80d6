"""Re-rankers on inputs small enough to work out by hand."""

import numpy as np

from pipeline.simulation.arrays import NO_ITEM
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.rankers.protocol import History
from pipeline.simulation.rerankers.protocol import Candidates
from pipeline.simulation.rerankers.registry import RERANKERS
from pipeline.simulation.setup import Platform
from pipeline.simulation.streams import Streams

HIDDEN = -np.inf  # the score of an item that is not among a viewer's candidates
VIEWERS = 1000


class Case:
    """`creators` and `genres` are by item, and `history` lists real (viewer, item) pairs."""

    def __init__(
        self, name, creators, slate_size, genres=None, history=(), viewers=VIEWERS, **options
    ):
        creators = np.array(creators)
        genres = np.zeros_like(creators) if genres is None else np.array(genres)
        self.catalog = Catalog(creators, genres, np.zeros(len(creators)), ("",) * len(creators))
        pairs = np.array(history, np.int64).reshape(-1, 2).T
        counts = viewers, creators.max() + 1, genres.max() + 1, len(creators)
        names = tuple(map(str, range(genres.max() + 1)))
        self.platform = Platform(
            History(*pairs, *counts), np.unique(creators), np.arange(viewers), names, slate_size, 0
        )
        entry = RERANKERS[name]
        self.reranker = entry.build(entry.options(**options), self)  # it reads only `platform`
        self.step = 0

    def slates(self, scores):
        """The next step's slates, from a matrix of viewers by items."""
        scores = np.array(scores, float)
        items = np.argsort(-scores, axis=1, kind="stable")
        scores = np.take_along_axis(scores, items, 1)
        hidden = scores == HIDDEN
        items[hidden], scores[hidden] = NO_ITEM, 0
        self.step += 1
        candidates = Candidates(np.arange(len(items)), items, scores)
        return self.reranker.rerank(candidates, self.catalog, Streams(0, self.step)).tolist()

    def exposures(self, slates):
        creators = self.catalog.creators
        return np.bincount(creators[np.ravel(slates)], minlength=creators.max() + 1)
