"""What a title adds to an item's log reward, where later videos bear that out.

A ridge model on TF-IDF predicts log reward against the creator's last ten videos, and is fitted on
the earlier 70% of videos. A title counts by that model's slope on the rest, and not at all unless
the slope is established. A title with the same known words as an earlier one gains nothing.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from pipeline.simulation.arrays import Floats, Ints
from pipeline.world.fitted.data import Videos

_LAST_ITEMS = 10  # a video is judged against this many before it
_HELD_OUT_SHARE = 0.3
_FEWEST_TITLES = 200
_MOST_TITLES = 200_000
_MOST_WORDS = 20_000
_PENALTY = 3.0


def words_of(title: str) -> list[str]:
    return sorted(set(re.findall(r"\w\w+", title.casefold())))


@dataclass(frozen=True)
class TitleEffect:
    """A ridge model on TF-IDF, fitted on earlier videos, times its slope on the later ones."""

    slope: float = 0
    error: float | None = None  # of the slope, allowing for creators' many videos
    correlation: float | None = None
    words: dict[str, tuple[float, float]] = field(default_factory=dict)  # rarity, and weight
    centre: float = 0
    limits: tuple[float, float] = (0, 0)  # so that stuffing a title earns no more than real ones

    @property
    def is_established(self) -> bool:
        return self.error is not None and self.slope > 1.96 * self.error

    @classmethod
    def fit(cls, videos: Videos, titles: Sequence[str]) -> Self:
        from sklearn.feature_extraction.text import TfidfVectorizer  # slow to import
        from sklearn.linear_model import Ridge

        rows, gains = _against_earlier_items(videos)
        order = np.argsort(videos.days[rows], kind="stable")[-_MOST_TITLES:]
        rows, gains = rows[order], gains[order]
        split = int(len(rows) * (1 - _HELD_OUT_SHARE))
        if len(rows) < _FEWEST_TITLES:
            return cls()
        texts = [titles[row] for row in rows]
        space = TfidfVectorizer(analyzer=words_of, min_df=3, max_features=_MOST_WORDS)
        try:
            earlier = space.fit_transform(texts[:split])
        except ValueError:  # no word recurs
            return cls()
        weights = Ridge(_PENALTY, solver="lsqr").fit(earlier, gains[:split]).coef_
        predicted = space.transform(texts[split:]) @ weights
        centre, later = float(predicted.mean()), gains[split:] - gains[split:].mean()
        predicted -= centre
        if min(spread := float(predicted @ predicted), float(later @ later)) < 1e-9:
            return cls()
        slope = float(predicted @ later) / spread
        _, creators = np.unique(videos.creators[rows[split:]], return_inverse=True)
        scores = np.bincount(creators, predicted * (later - slope * predicted))
        if len(scores) < 2:
            return cls()
        error = float(np.sqrt(scores @ scores * len(scores) / (len(scores) - 1))) / spread
        pairs = zip(space.idf_.tolist(), weights.tolist(), strict=True)
        return cls(
            slope=slope,
            error=error,
            correlation=float(np.corrcoef(predicted, later)[0, 1]),
            words=dict(zip(space.get_feature_names_out().tolist(), pairs, strict=True)),
            centre=centre,
            limits=(float(np.quantile(predicted, 0.01)), float(np.quantile(predicted, 0.99))),
        )

    def key_of(self, title: str) -> tuple[str, ...]:
        """All of a title that counts. Two with one key are copies, however they are spelt."""
        return tuple(word for word in words_of(title) if word in self.words)

    def gain(self, key: tuple[str, ...]) -> float:
        """The model's prediction, before the slope."""
        if not key:
            return 0.0
        rarities, weights = np.array([self.words[word] for word in key]).T
        predicted = rarities @ weights / np.linalg.norm(rarities) - self.centre
        return float(np.clip(predicted, *self.limits))


def _against_earlier_items(videos: Videos) -> tuple[Ints, Floats]:
    """The videos that have a reward and an earlier one, and their log reward less the usual."""
    rows = np.flatnonzero(~np.isnan(videos.rewards))
    creators, logs = videos.creators[rows], np.log1p(videos.rewards[rows])
    places, sums = np.arange(len(rows)), np.append(0, logs.cumsum())
    since = np.maximum(np.searchsorted(creators, creators), places - _LAST_ITEMS)
    has_past = places > since
    usual = (sums[places] - sums[since])[has_past] / (places - since)[has_past]
    return rows[has_past], logs[has_past] - usual
