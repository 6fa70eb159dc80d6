"""What creators without a language model share: reading a briefing, and making a plain item."""

from dataclasses import replace

import numpy as np

from pipeline.simulation.arrays import Floats
from pipeline.simulation.creators.protocol import Creation, CreatorView, placeholder_title


def plain_creation(view: CreatorView, genre: str, policy: str) -> Creation:
    return Creation(genre, placeholder_title(view, genre), decided_by=policy, written_by=policy)


def draw_creation(view: CreatorView, weights: Floats, policy: str) -> Creation:
    """An item of a genre drawn in proportion to `weights`, which follow `view.genres`."""
    probabilities = weights / weights.sum()
    genre = view.genres[probabilities.cumsum()[:-1].searchsorted(view.luck.random(), "right")]
    made = {item.genre for item in view.items}
    explore = float(probabilities[[genre not in made for genre in view.genres]].sum())
    return replace(plain_creation(view, genre, policy), explore_probability=min(explore, 1.0))


def briefed_audience(view: CreatorView) -> Floats | None:
    """The briefing's share for each of `view.genres`; None if it gives none of them an audience."""
    shares = np.array([view.briefing.audience.get(genre, 0.0) for genre in view.genres], float)
    return np.maximum(shares, 0.0) if (shares > 0).any() else None
