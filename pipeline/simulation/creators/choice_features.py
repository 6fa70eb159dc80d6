"""How each genre looks to a creator that is about to choose one, from its own items alone."""

import math
from collections.abc import Sequence

import numpy as np

from pipeline.simulation.arrays import Floats
from pipeline.simulation.creators.protocol import OwnItem

FEATURES = (
    "last",
    "last_by_streak",
    "last_by_switching",
    "last_by_reward",
    "share",
    "recent_share",
    "genre_reward",
    "new",
    "new_by_experience",
    "new_by_switching",
    "new_by_reward",
    "new_by_choice",
)
_DECAY = 0.7  # of an item's weight in the recent share, per later item


def genre_features(genres: Sequence[str], items: Sequence[OwnItem]) -> Floats:
    """FEATURES by genre. Items are oldest first, and there is at least one."""
    place = {genre: number for number, genre in enumerate(genres)}
    # A genre made before but not on offer now is counted in a last column, which is dropped.
    made = np.array([place.get(item.genre, len(genres)) for item in items])

    def total(weights: Floats | None = None) -> Floats:
        return np.bincount(made, weights, len(genres) + 1)[:-1].astype(float)

    counts = total()
    last, new = np.arange(len(genres)) == made[-1], counts == 0
    switches = np.flatnonzero(made[1:] != made[:-1]) + 1
    streak = len(items) - switches.max(initial=0)
    switching = len(switches) / len(items)
    recency = _DECAY ** np.arange(len(items), dtype=float)[::-1]
    rewards, known = _relative_rewards(items)
    return np.array(
        [
            last,
            last * math.log(streak),
            last * switching,
            last * rewards[-1],
            counts / len(items),
            total(recency) / recency.sum(),
            total(rewards) / np.maximum(total(known), 1),
            new,
            new * math.log(len(items)),
            new * switching,
            new * rewards[-1],
            # Lets the chance of exploring be shared among new genres, not grow with their number.
            new * math.log(max(int(np.count_nonzero(new)), 1) / len(genres)),
        ]
    )


def _relative_rewards(items: Sequence[OwnItem]) -> tuple[Floats, Floats]:
    """The share of own items that each beat less the share that beat it, and 1 where it is known.

    A rank has no unit, so a model fitted to comments can be handed watches. An item that was
    never live is ranked against nothing and stands at 0, as a middling one does.
    """
    values = np.array([sum(i.watches) / len(i.watches) if i.watches else np.nan for i in items])
    known = ~np.isnan(values)
    ranked = np.sort(values[known])
    below = ranked.searchsorted(values, "left")
    above = len(ranked) - ranked.searchsorted(values, "right")
    return known * (below - above) / max(len(ranked), 1), known.astype(float)
