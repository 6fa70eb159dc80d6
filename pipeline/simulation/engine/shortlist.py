"""Retrieval from a pool too large to score for everyone. It works with any ranker.

A few viewers, the scouts, score the whole pool. Every viewer follows the scout whose scores of some
random items are most like its own, and scores only that scout's best.
"""

import numpy as np

from pipeline.simulation.arrays import NO_ITEM, Flags, Ints
from pipeline.simulation.engine.retrieval import retrieve
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.rankers.protocol import Ranker
from pipeline.simulation.rerankers.protocol import Candidates
from pipeline.simulation.streams import Streams

_VIEWERS_PER_SCOUT = 250
_FEWEST_SCOUTS = 32  # or a whole taste could go without one
_SCOUTS_PER_CHUNK = 100
_TEST_ITEMS = 128
_VIEWERS_PER_CHUNK = 8192
_FEW_SCORES = 5_000_000  # so many take less time than shortlisting saves


def retrieve_by_shortlist(
    ranker: Ranker,
    viewers: Ints,
    pool: Ints,
    shown: Ints,
    depth: int,
    catalog: Catalog,
    streams: Streams,
    length: int,
    reserved: Flags | None = None,
) -> Candidates:
    """As `retrieve`. A `length` of 0 scores the whole pool."""

    def among(items: Ints, rows: Ints | slice) -> Candidates:
        return retrieve(
            ranker,
            viewers[rows],
            items,
            shown[rows],
            depth,
            catalog,
            streams,
            reserved,
            keyed_ties=True,
        )

    if not 0 < length < len(pool) / 2 or len(viewers) * len(pool) <= _FEW_SCORES or depth > length:
        return among(pool, slice(None))
    rng = streams.stream("shortlist")
    pool = pool[np.argsort(streams.uniforms("test items", catalog.keys[pool]))]
    kept = np.flatnonzero(reserved[pool]) if reserved is not None else pool[:0]
    count = min(max(len(viewers) // _VIEWERS_PER_SCOUT, _FEWEST_SCOUTS), len(viewers))
    scouts = viewers[np.argsort(streams.uniforms("scouts", viewers))[:count]]
    followed = _likest(ranker, viewers, scouts, pool[:_TEST_ITEMS], catalog, rng)
    order = np.argsort(followed, kind="stable")
    groups = np.split(order, np.bincount(followed, minlength=len(scouts)).cumsum()[:-1])
    shape = len(viewers), depth if reserved is None else 2 * depth
    items, scores = np.full(shape, NO_ITEM), np.zeros(shape)
    for start in range(0, len(scouts), _SCOUTS_PER_CHUNK):
        some = slice(start, start + _SCOUTS_PER_CHUNK)
        opinions = ranker.score(scouts[some], pool, catalog, rng)
        for rows, opinion in zip(groups[some], opinions, strict=True):
            # With the worst item, so that scores are scaled over about the whole pool's range.
            columns = np.union1d(np.argpartition(-opinion, length)[:length], [opinion.argmin()])
            best = among(pool[np.union1d(columns, kept[np.argsort(-opinion[kept])[:length]])], rows)
            items[rows], scores[rows] = best.items, best.scores
    return Candidates(viewers, items, scores)


def _likest(
    ranker: Ranker,
    viewers: Ints,
    scouts: Ints,
    items: Ints,
    catalog: Catalog,
    rng: np.random.Generator,
) -> Ints:
    def centred(some: Ints) -> np.ndarray:
        scores = np.asarray(ranker.score(some, items, catalog, rng), np.float32)
        return np.asarray(scores - scores.mean(axis=1, keepdims=True))

    theirs = centred(scouts)
    halves = (theirs**2).sum(axis=1) / 2
    chunks = np.array_split(viewers, 1 + len(viewers) // _VIEWERS_PER_CHUNK)
    return np.concatenate([(centred(some) @ theirs.T - halves).argmax(axis=1) for some in chunks])
