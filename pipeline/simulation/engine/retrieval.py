"""Each viewer's best items among those that it has not been shown."""

import numba
import numpy as np

from pipeline.errors import RunError
from pipeline.simulation.arrays import NO_ITEM, Flags, Floats, Ints, Scores
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.rankers.protocol import Ranker
from pipeline.simulation.rerankers.protocol import Candidates
from pipeline.simulation.streams import Streams

_SCORES_PER_CHUNK = 1_000_000
_FEW = 16  # up to this depth, inserting each item in its place beats sorting
_BUCKETS_PER_ITEM = 2


def retrieve(
    ranker: Ranker,
    viewers: Ints,
    pool: Ints,
    shown: Ints,
    depth: int,
    catalog: Catalog,
    streams: Streams,
    reserved: Flags | None = None,
    *,
    keyed_ties: bool = False,
) -> Candidates:
    """`shown` has a row of items for each of `viewers`.

    Each row also gets its `depth` best among the items that `reserved` marks, however low they
    rank. With `keyed_ties`, a tie between two items goes the same way whatever else is in the pool.
    """
    kinds: list[Flags | None] = [None] if reserved is None else [None, reserved]
    items = np.full((len(kinds), len(viewers), depth), NO_ITEM)
    best = np.zeros(items.shape)
    if len(pool):
        if keyed_ties:  # either way, ties favour no creator
            pool = pool[np.argsort(streams.uniforms("ties", catalog.keys[pool]))]
        else:
            pool = streams.stream("ties").permutation(pool)
        eligible = [np.ones(len(pool), bool) if kind is None else kind[pool] for kind in kinds]
        columns = np.full(len(catalog) + 1, len(pool))  # the last stands for NO_ITEM
        columns[pool] = np.arange(len(pool))
        keep = _keep_few if depth <= _FEW else _keep_best
        chunk = max(1, _SCORES_PER_CHUNK // len(pool))
        for start in range(0, len(viewers), chunk):
            rows = slice(start, start + chunk)
            scores = ranker.score(viewers[rows], pool, catalog, streams.stream("score", start))
            if not np.isfinite(scores).all():
                raise RunError(
                    f"At step {streams.step} the ranker gave a score that is not finite. If it "
                    "learns, lower its learning rate."
                )
            for among, kept, values in zip(eligible, items, best, strict=True):
                keep(scores, pool, columns, among, shown[rows], kept[rows], values[rows])
    if reserved is None:
        return Candidates(viewers, items[0], best[0])
    # The reserved items that are among the best anyway lead their own row, and are left out of it.
    places = np.arange(depth) + (reserved[items[0]] & (items[0] != NO_ITEM)).sum(axis=1)[:, None]
    rest = np.arange(len(viewers))[:, None], np.minimum(places, depth - 1)
    return Candidates(
        viewers,
        np.hstack([items[0], np.where(places < depth, items[1][rest], NO_ITEM)]),
        np.hstack([best[0], np.where(places < depth, best[1][rest], 0)]),
    )


def relevance(candidates: Candidates, slates: Ints) -> float:
    """The sum of the slates' scores, each weighted by 1 / log2(slot + 1)."""
    return float(_discounted_sum(candidates.items, candidates.scores, np.ascontiguousarray(slates)))


@numba.njit(cache=True)  # type: ignore[untyped-decorator]
def _discounted_sum(items: Ints, scores: Floats, slates: Ints) -> float:
    weights = 1 / np.log2(np.arange(slates.shape[1]) + 2)
    total = 0.0
    for row in range(len(slates)):
        for slot in range(slates.shape[1]):
            for column in range(items.shape[1]):
                if items[row, column] == slates[row, slot]:
                    total += weights[slot] * scores[row, column]
                    break
    return total


@numba.njit(cache=True)  # type: ignore[untyped-decorator]
def _keep_few(
    scores: Scores,
    pool: Ints,
    columns: Ints,
    eligible: Flags,
    shown: Ints,
    items: Ints,
    best: Floats,
) -> None:
    """Do as `_keep_best` does, in one pass that touches only a new highest or lowest score."""
    depth = items.shape[1]
    shown_to = np.full(len(pool) + 1, -1)
    for row in range(len(scores)):
        for item in shown[row]:
            shown_to[columns[item]] = row
        own, top = scores[row], best[row]
        kept, low, high, bar = 0, np.inf, -np.inf, -np.inf
        for column in range(len(pool)):
            value = own[column]
            if low <= value <= bar or shown_to[column] == row:
                continue
            low, high = min(low, value), max(high, value)
            if value > bar and eligible[column]:
                slot = min(kept, depth - 1)
                while slot > 0 and top[slot - 1] < value:
                    items[row, slot], top[slot] = items[row, slot - 1], top[slot - 1]
                    slot -= 1
                items[row, slot], top[slot] = pool[column], value
                kept = min(kept + 1, depth)
                bar = top[-1] if kept == depth else bar
        span = high / 2 - low / 2
        for slot in range(kept):
            top[slot] = (top[slot] / 2 - low / 2) / span if span > 0 else 1.0


@numba.njit(cache=True)  # type: ignore[untyped-decorator]
def _keep_best(
    scores: Scores,
    pool: Ints,
    columns: Ints,
    eligible: Flags,
    shown: Ints,
    items: Ints,
    best: Floats,
) -> None:
    """Fill `items` and `best`, best first. Of equal scores, the earlier column comes first."""
    depth = items.shape[1]
    shown_to = np.full(len(pool) + 1, -1)
    unseen, values = np.empty(len(pool), np.int64), np.empty(len(pool))
    order = np.empty(len(pool), np.int64)
    for row in range(len(scores)):
        for item in shown[row]:
            shown_to[columns[item]] = row
        count, low, high = 0, np.inf, -np.inf
        for column in range(len(pool)):
            if shown_to[column] != row:
                value = scores[row, column]
                unseen[count], values[count] = pool[column], value
                low, high = min(low, value), max(high, value)
                count += eligible[column]
        span = high / 2 - low / 2  # halved, since the difference of two finite scores may not be
        if not span > 0:
            arrivals = np.arange(count)
        else:
            arrivals = _roughly_best_first(values[:count], high, span)
        kept = 0
        for index in arrivals:
            value = values[index]
            if kept < depth:
                kept += 1
            elif value <= values[order[kept - 1]]:
                continue
            slot = kept - 1
            while slot > 0 and values[order[slot - 1]] < value:
                order[slot] = order[slot - 1]
                slot -= 1
            order[slot] = index
        for slot in range(kept):
            items[row, slot] = unseen[order[slot]]
            best[row, slot] = (values[order[slot]] / 2 - low / 2) / span if span > 0 else 1.0


@numba.njit(cache=True)  # type: ignore[untyped-decorator]
def _roughly_best_first(values: Floats, high: float, span: float) -> Ints:
    """A stable bucket sort, after which insertion has little left to move."""
    last = _BUCKETS_PER_ITEM * len(values)
    buckets = np.empty(len(values), np.int64)
    starts = np.zeros(last + 2, np.int64)
    for index in range(len(values)):
        buckets[index] = int((high / 2 - values[index] / 2) / span * last)
        starts[buckets[index] + 1] += 1
    for bucket in range(last):
        starts[bucket + 1] += starts[bucket]
    arrivals = np.empty(len(values), np.int64)
    for index in range(len(values)):
        arrivals[starts[buckets[index]]] = index
        starts[buckets[index]] += 1
    return arrivals
