"""SimuLine's creator: make something near one of your own recent hits.

The eight heaviest words of the hit and of a real item near it become the new item's tags. So it
reaches another genre only through shared words.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from pydantic import Field
from scipy import sparse
from scipy.special import softmax

from pipeline.settings.options import Options as BaseOptions
from pipeline.simulation.creators.plain import plain_creation
from pipeline.simulation.creators.protocol import Creation, CreatorView, OwnItem
from pipeline.simulation.platform.sample import Sample

_TAGS = 8
_GENRE = "genre:"  # no word holds a colon, so a genre's term cannot be taken for one


class SimuLineCreator:
    """Items are TF-IDF vectors. A new one lies between its parent and a real item near that.

    Its heaviest words become its tags, which are all that is needed to place it again.
    """

    carries = ()

    class Options(BaseOptions):
        recent_items: int = Field(
            default=5, ge=1, description="How many of its newest items it may build on."
        )
        temperature: float = Field(
            default=1.0,
            gt=0,
            description="Of the softmax over those, in watches. At 1 the most watched nearly "
            "always wins.",
        )
        neighbours: int = Field(default=10, ge=1, description="How many real items count as near.")

    def __init__(self, options: Options, sample: Sample) -> None:
        from sklearn.feature_extraction.text import TfidfVectorizer  # slow to import

        self._options = options
        self._words = TfidfVectorizer(stop_words="english").build_analyzer()
        self._space = TfidfVectorizer(analyzer=list)  # it is handed terms, not text
        self._real = sparse.csr_array(self._space.fit_transform(map(self._terms, sample.items)))
        self._real_by_term = self._real.T.tocsr()
        self._real_genres = [item.genre for item in sample.items]
        self._vocabulary = self._space.get_feature_names_out()

    def create(self, views: Sequence[CreatorView]) -> list[Creation]:
        return [self._create(view) for view in views]

    def _create(self, view: CreatorView) -> Creation:
        parent = self._parent(view)
        vector = sparse.csr_array(self._space.transform([self._terms(parent)]))
        near = (vector @ self._real_by_term).tocoo()
        if not near.nnz:  # it shares neither a word nor its genre with a real item
            return replace(plain_creation(view, parent.genre, "simuline"), tags=parent.tags)
        # Ties are broken by luck, or items without text would favour the sample's first creators.
        order = np.lexsort((view.luck.random(near.nnz), -near.data))
        neighbour = int(near.col[view.luck.choice(order[: self._options.neighbours])])
        between = (vector + self._real[[neighbour]]).tocoo()
        terms = self._vocabulary[between.col[np.lexsort((between.col, -between.data))]]
        tags = tuple(str(term) for term in terms if not term.startswith(_GENRE))[:_TAGS]
        return replace(plain_creation(view, self._real_genres[neighbour], "simuline"), tags=tags)

    def _parent(self, view: CreatorView) -> OwnItem:
        recent = view.items[-self._options.recent_items :]
        watches = np.array([sum(item.watches) for item in recent])
        probabilities = softmax(watches / self._options.temperature)
        return recent[int(view.luck.choice(len(recent), p=probabilities))]

    def _terms(self, item: OwnItem) -> list[str]:
        title = item.title if item.is_real else ""  # a simulated one is a placeholder
        return [_GENRE + item.genre, *self._words(" ".join([title, *item.tags]))]
