"""What a viewer that reads is shown of an item, and the search box over that."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from pipeline.agents.language import Embedder
from pipeline.agents.prompts.formats import GENRE_LENGTH, TITLE_LENGTH, plain
from pipeline.simulation.arrays import NO_ITEM, Ints
from pipeline.simulation.creators.protocol import is_placeholder
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.platform.sample import Sample


class Titles:
    """An item that no model wrote borrows the title of one of its creator's real ones."""

    def __init__(self, sample: Sample) -> None:
        self._genres = sample.genres
        self._real: dict[tuple[int, int], list[str]] = defaultdict(list)
        for item, *kind in zip(sample.items, sample.item_creators, sample.item_genres, strict=True):
            if item.title.strip():
                self._real[int(kind[0]), int(kind[1])].append(item.title)

    def title(self, item: int, catalog: Catalog) -> str:
        title = catalog.titles[item]
        alike = self._real.get((int(catalog.creators[item]), int(catalog.genres[item])))
        if alike and is_placeholder(title):
            title = alike[item % len(alike)]
        return plain(title, TITLE_LENGTH) or "Untitled"

    def genre(self, item: int, catalog: Catalog) -> str:
        return plain(self._genres[catalog.genres[item]], GENRE_LENGTH)


class Search:
    """Ranks by the cosine between a query and an item's title and genre."""

    def __init__(self, sample: Sample, embedder: Embedder, slate_size: int) -> None:
        self._titles, self._embedder, self._size = Titles(sample), embedder, slate_size

    def results(
        self,
        queries: Sequence[str],
        pool: Ints,
        unlisted: Collection[int],
        shown: Ints,
        catalog: Catalog,
    ) -> Ints:
        """A slate for each query. An unlisted item comes first if it is named, or not at all."""
        slates = np.full((len(queries), self._size), NO_ITEM)
        if not (len(queries) and len(pool)):
            return slates
        titles = [self._titles.title(item, catalog) for item in pool]
        genres = [self._titles.genre(item, catalog) for item in pool]
        texts = [f"{title} ({genre})" for title, genre in zip(titles, genres, strict=True)]
        cosines = self._embedder.embed(queries) @ self._embedder.embed(texts).T
        for slate, query, scores, seen in zip(slates, queries, cosines, shown, strict=True):
            for column in np.flatnonzero(np.isin(pool, list(unlisted))):
                scores[column] = 2 if titles[column].casefold() in query.casefold() else -np.inf
            scores[np.isin(pool, seen)] = -np.inf
            order = np.argsort(-scores, kind="stable")[: min(self._size, np.isfinite(scores).sum())]
            slate[: len(order)] = pool[order]
        return slates
