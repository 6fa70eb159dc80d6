"""Cuts a record that is too long down to the lines that bear most on what is asked."""

from collections.abc import Sequence

import numpy as np

from pipeline.agents.language import Embedder
from pipeline.agents.notes import record_line
from pipeline.people.prediction.people import Fact


def excerpt(
    record: Sequence[Fact], topics: Sequence[str], characters: int, embedder: Embedder | None
) -> list[str]:
    """Coarse facts come first. Without an embedder, the opening lines follow."""
    texts = [fact.text for fact in record]
    if sum(map(len, texts)) + len(record_line("") + "\n") * len(texts) <= characters:
        return texts
    relevance = np.zeros(len(texts))
    if embedder:
        vectors = embedder.embed([*topics, *texts])
        relevance = (vectors[len(topics) :] @ vectors[: len(topics)].T).max(axis=1).round(5)
    kept = []
    for place in sorted(range(len(texts)), key=lambda i: (not record[i].is_coarse, -relevance[i])):
        if (length := len(record_line(texts[place])) + 1) <= characters:
            characters -= length
            kept.append(place)
    return [texts[place] for place in sorted(kept)]
