"""Texts in any language, as TF-IDF rows."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np
from scipy import sparse

from pipeline.simulation.arrays import Floats

_MOST_TERMS = 30_000
_LONGEST_TEXT = 1000
# Thai, Lao, Burmese, Khmer, Japanese and Chinese put no spaces between words.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]+")
# `\w` leaves out the vowel signs of Hebrew, Arabic and the Indic scripts.
_WORD = re.compile("[\\w\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff]+")


def terms_of(text: str) -> list[str]:
    """Return a text's distinct words. In a script without spaces, they are pairs of characters."""
    text = unicodedata.normalize("NFKC", text[:_LONGEST_TEXT]).casefold()
    pairs = []
    if not text.isascii():
        runs = _UNSPACED.findall(text)
        pairs = [run[start : start + 2] for run in runs for start in range(max(len(run) - 1, 1))]
        text = _UNSPACED.sub(" ", text)
    return list(dict.fromkeys(_WORD.findall(text) + pairs))


@dataclass(frozen=True)
class Vocabulary:
    columns: dict[str, int]
    idf: Floats

    @classmethod
    def fit(cls, texts: Sequence[str]) -> Self:
        """Keep the terms that recur, since a term of one text likens it to no other."""
        counts = Counter(chain.from_iterable(map(terms_of, texts))).most_common(_MOST_TERMS)
        kept = {term: count for term, count in counts if count > 1}
        idf = np.log((1 + len(texts)) / np.array(list(kept.values()), float))
        return cls({term: column for column, term in enumerate(kept)}, idf)

    def tf_idf(self, texts: Sequence[str]) -> sparse.csr_array:
        """Return a row of unit length for each text, or an empty one where no term is known."""
        known = self.columns
        rows = [[known[term] for term in terms_of(text) if term in known] for text in texts]
        sizes = np.fromiter(map(len, rows), np.int64, len(rows))
        columns = np.fromiter(chain.from_iterable(rows), np.int64)
        owners, values = np.repeat(np.arange(len(rows)), sizes), self.idf[columns]
        values = values / np.sqrt(np.bincount(owners, values**2))[owners]
        return sparse.csr_array(
            (values.astype(np.float32), columns, np.append(0, sizes.cumsum())),
            shape=(len(rows), len(known)),
        )
