"""Creation memory: a creator's own items, real and simulated."""

from collections.abc import Sequence

from pipeline.agents.memory.retrieval import best, word_relevance
from pipeline.simulation.creators.protocol import OwnItem


def recall(items: Sequence[OwnItem], genre: str, count: int, decay: float) -> list[OwnItem]:
    """The items, given oldest first, that best serve a new one in `genre`; best first.

    Relevance is 1 for an item of that genre, and otherwise how far its words name the genre.
    Age is counted in later items, since real items have no step.
    """
    texts = [" ".join([item.title, *item.tags, item.description]) for item in items]
    relevance = [
        1.0 if item.genre == genre else by_words
        for item, by_words in zip(items, word_relevance(genre, texts), strict=True)
    ]
    recency = [decay**age for age in reversed(range(len(items)))]
    return [items[index] for index in best(count, relevance, recency)]
