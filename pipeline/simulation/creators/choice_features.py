"""How each genre looks to a creator that is about to choose one, from its own items alone.

Four features are for the last item's genre: alone, and times the log of the streak, the creator's
rate of switching and the last reward. Three are a genre's share of its items, its recent share and
its mean reward. Five are for a genre that it never made: alone, and times its log items, its rate
of switching, the last reward and the log share of genres that are still new.
"""

import math
from collections.abc import Sequence

import numba
import numpy as np

from pipeline.simulation.arrays import Floats, Ints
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
    made = [place.get(item.genre, len(genres)) for item in items]
    earned = [sum(item.watches) / len(item.watches) if item.watches else np.nan for item in items]
    features: Floats = _features(np.array(made), np.array(earned), len(genres))
    return features


@numba.njit(cache=True)  # type: ignore[untyped-decorator]
def _features(made: Ints, earned: Floats, genres: int) -> Floats:
    """An item's reward is the share of its creator's that it beat, less the share that beat it.

    A rank has no unit, so a model fitted to comments can be handed watches. An item that was
    never live is ranked against nothing and stands at 0, as a middling one does.
    """
    ranked, count = np.sort(earned[~np.isnan(earned)]), len(made)
    counts, recent, rewards, known = np.zeros((4, genres + 1))
    reward, switches, streak = 0.0, 0, 0
    for place, genre in enumerate(made):
        has_switched = place > 0 and genre != made[place - 1]
        switches, streak = switches + has_switched, 1 if has_switched else streak + 1
        counts[genre] += 1
        recent[genre] += _DECAY ** (count - 1 - place)
        reward = 0.0
        if not np.isnan(earned[place]):
            above = len(ranked) - np.searchsorted(ranked, earned[place], "right")
            reward = (np.searchsorted(ranked, earned[place]) - above) / len(ranked)
            known[genre] += 1
        rewards[genre] += reward
    features, switching = np.zeros((12, genres)), switches / count
    # Lets the probability of exploring be shared among new genres, not grow with their number.
    choice = math.log(max((counts[:genres] == 0).sum(), 1) / genres)
    for genre in range(genres):
        last, new = 1.0 * (genre == made[-1]), 1.0 * (counts[genre] == 0)
        row = (
            last,
            last * math.log(streak),
            last * switching,
            last * reward,
            counts[genre] / count,
            recent[genre] / recent.sum(),
            rewards[genre] / max(known[genre], 1.0),
            new,
            new * math.log(count),
            new * switching,
            new * reward,
            new * choice,
        )
        for index in range(len(row)):
            features[index, genre] = row[index]
    return features
