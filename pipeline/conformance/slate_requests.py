"""A few steps' worth of what the engine asks of a re-ranker."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from pipeline.conformance.worlds import borrowed_content
from pipeline.simulation.arrays import NO_ITEM, Flags, Floats, Ints, Scores
from pipeline.simulation.engine.retrieval import retrieve
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.platform.cohort import World
from pipeline.simulation.rankers.protocol import Feedback
from pipeline.simulation.rerankers.protocol import Candidates
from pipeline.simulation.streams import Streams


@dataclass(frozen=True)
class Request:
    candidates: Candidates
    catalog: Catalog
    streams: Streams
    slate_size: int


@dataclass(frozen=True)
class _NarrowRanker:
    """Favours one genre for each viewer and popular creators for all, so there is work to do."""

    popularity: Floats  # by creator, up to 1
    genre_count: int
    scale: float
    shift: float

    def fit(self, feedback: Feedback, catalog: Catalog, rng: np.random.Generator) -> None:
        """There is nothing to learn."""

    def score(
        self, viewers: Ints, items: Ints, catalog: Catalog, rng: np.random.Generator
    ) -> Scores:
        liked = catalog.genres[items] == viewers[:, None] % self.genre_count
        noise = rng.normal(0, 0.1, liked.shape)
        scores: Scores = 0.5 * liked + self.popularity[catalog.creators[items]] + noise
        return scores * self.scale + self.shift


def requests(
    world: World,
    depth: int,
    steps: int = 6,
    viewers: int = 60,
    pool_size: int = 120,
    new_items: int = 0,
    scale: float = 1.0,
    shift: float = 0.0,
    reserved: Callable[[Catalog], Flags] | None = None,
) -> Iterator[Request]:
    """Viewers and pool change at each step, and the pool holds all of the step's `new_items`."""
    sample, size = world.sample, world.rules.slate_size
    catalog, genre_count = Catalog.of_real_items(sample), len(sample.genres)
    liked = sample.item_creators[sample.interaction_items]
    popularity = np.bincount(liked, minlength=len(sample.creator_ids))
    ranker = _NarrowRanker(popularity / popularity.max(), genre_count, scale, shift)
    for step in range(1, steps + 1):
        streams = Streams(0, world.rules.warmup_steps + step)
        draw = streams.stream("request")
        old = draw.permutation(np.flatnonzero(np.isin(catalog.creators, world.creators)))
        pool = np.concatenate([len(catalog) + np.arange(new_items), old])[:pool_size]
        catalog = catalog.extended(
            draw.choice(world.creators, new_items),
            draw.integers(genre_count, size=new_items),
            draw.random(new_items),
            ["A new item"] * new_items,
            **borrowed_content(np.arange(new_items)),
        )
        active = np.sort(draw.permutation(world.viewers)[:viewers])
        # Each viewer has been shown a few items, so that rows differ in length.
        shown = draw.choice(np.append(pool, [NO_ITEM] * 3), (len(active), 3))
        width = max(min(depth, len(pool)), size)
        kept = reserved(catalog) if reserved else None
        candidates = retrieve(ranker, active, pool, shown, width, catalog, streams, kept)
        yield Request(candidates, catalog, streams, size)
