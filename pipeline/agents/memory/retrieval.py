"""Scored retrieval, for any kind of memory."""

import math
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike


def best(count: int, *scores: ArrayLike) -> list[int]:
    """Indices of the memories with the highest sum of min-max scaled scores; later ones on ties."""
    total = np.zeros(np.shape(scores[0]))
    for score in scores:
        values = np.asarray(score, dtype=float)
        if values.size and (spread := np.ptp(values)):
            total += (values - values.min()) / spread
    return [int(index) for index in np.argsort(total, kind="stable")[::-1][:count]]


def word_relevance(query: str, texts: Sequence[str]) -> list[float]:
    """The cosine between the word counts of the query and of each text."""
    asked = _unit_counts(query)
    return [
        sum(weight * asked.get(word, 0.0) for word, weight in _unit_counts(text).items())
        for text in texts
    ]


def _unit_counts(text: str) -> dict[str, float]:
    counts = Counter(re.findall(r"\w+", text.casefold()))
    length = math.hypot(*counts.values())
    return {word: count / length for word, count in counts.items()}
