"""Stand-ins for the negatives that comments do not give."""

import numba
import numpy as np

from pipeline.simulation.arrays import Flags, Ints


class PairSet:
    """Pairs of a user and an item."""

    def __init__(self, users: Ints, items: Ints) -> None:
        stride = items.max(initial=0) + 1
        self._items = np.sort(users * stride + items) % stride  # by user, then by item
        self._starts = np.append(0, np.bincount(users).cumsum())

    def holds(self, users: Ints, items: Ints) -> Flags:
        found: Flags = _search(self._starts, self._items, users, items)
        return found


class NegativeSampler:
    """Draws from the items that have an interaction, as a user could have met any of those."""

    def __init__(self, users: Ints, items: Ints) -> None:
        self._candidates = np.flatnonzero(np.bincount(items))
        self.touched = PairSet(users, items)

    def draw(self, users: Ints, rng: np.random.Generator) -> tuple[Ints, Flags]:
        """An item for each user, and whether it is usable: one that the user never touched."""
        items = rng.choice(self._candidates, len(users))
        return items, ~self.touched.holds(users, items)


@numba.njit(cache=True)  # type: ignore[untyped-decorator]
def _search(starts: Ints, known: Ints, users: Ints, items: Ints) -> Flags:
    found = np.zeros(len(users), np.bool_)
    for row, user in enumerate(users):
        if user + 1 < len(starts) and starts[user + 1] > starts[user]:
            at, span = starts[user], starts[user + 1] - starts[user]
            while span > 1:  # bisection with no branch for the processor to guess wrongly
                half = span // 2
                at += half * (known[at + half] <= items[row])
                span -= half
            found[row] = known[at] == items[row]
    return found
