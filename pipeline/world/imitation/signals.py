"""What a production ranker is likely to go by. Each can be had from a log, and from a run alike.

None is of past exposure alone. That predicts a log's next day well, but in a run it would only
feed on itself.
"""

from typing import Any

import numpy as np
from scipy import sparse

from pipeline.simulation.arrays import Flags, Floats, Ints
from pipeline.simulation.platform.catalog import Catalog
from pipeline.world.clicks.from_log import AGE_BANDS, age_bands, log_lengths
from pipeline.world.clicks.log_fit import find, pair_keys
from pipeline.world.fitted.data import MONTH, RealPlatform

_KEPT = 0.5 ** (1 / 14)
_FAINT = 0.003  # expected and real clicks, below which a key is dropped
# By what is tallied, the clicks that its prior counts for.
_PRIORS = {"age": 1.0, "creator": 4.0, "item": 4.0, "viewer": 2.0, "genre": 2.0, "pair": 1.0}


class Signals:
    """Fading sums of clicks, and of those that were expected, for each of `_PRIORS` in turn."""

    def __init__(self, data: RealPlatform) -> None:
        self._data = data
        empty = np.zeros(0, np.int64), np.zeros((2, 0))
        self.tallies: dict[str, tuple[Ints, Floats]] = dict.fromkeys(_PRIORS, empty)
        self.tastes = np.zeros((len(data.sample.user_ids), data.catalog.vectors.shape[1]))

    def learn(
        self, viewers: Ints, items: Ints, slots: Ints, clicked: Flags, catalog: Catalog
    ) -> None:
        """Add one day. Slots count from 0."""
        creators = catalog.creators[items]
        keys = {
            "age": age_bands(catalog.ages[items].clip(0)),
            "creator": creators,
            "item": items,
            "viewer": viewers,
            "genre": pair_keys(viewers, catalog.genres[items]),
            "pair": pair_keys(viewers, creators),
        }
        expected = (slots.clip(0) + 1.0) ** -0.5
        expected *= clicked.sum() / max(expected.sum(), 1)
        for name, own in keys.items():
            lifts = np.exp(self._of(name, own)[0])
            self._add(name, own, np.stack([clicked, expected]))
            expected = expected * lifts
        self.tastes *= _KEPT
        np.add.at(self.tastes, viewers, (clicked - expected)[:, None] * catalog.vectors[items])

    def of_items(self, items: Ints, catalog: Catalog) -> Floats:
        """Return a row for each."""
        creators, ages = catalog.creators[items], catalog.ages[items].clip(0)
        firsts = np.full(catalog.creators.max() + 1, np.inf)
        np.minimum.at(firsts, catalog.creators, catalog.steps.astype(float))
        firsts[self._data.partial] = -np.inf
        return np.column_stack(
            [
                *self._of("creator", creators),
                *self._of("item", items),
                np.log1p(ages),
                catalog.step - firsts[creators] < MONTH,
                log_lengths(catalog.durations[items], self._data),
                np.eye(len(AGE_BANDS))[age_bands(ages)],
                np.eye(len(self._data.sample.genres))[catalog.genres[items]],
            ]
        )

    def of_pairs(self, viewers: Ints, items: Ints, catalog: Catalog) -> Floats:
        """Return a row for each viewer with the item beside it."""
        return np.column_stack(
            [
                *self._of("genre", pair_keys(viewers, catalog.genres[items])),
                *self._of("pair", pair_keys(viewers, catalog.creators[items])),
                np.vecdot(self._directions(viewers), catalog.vectors[items]),
            ]
        )

    def weighted_pairs(self, weights: Floats, viewers: Ints, items: Ints, catalog: Catalog) -> Any:
        """Return `of_pairs` times the weights, for every viewer with every item."""
        scores = (weights[4] * self._directions(viewers)) @ catalog.vectors[items].T
        kinds = ("genre", catalog.genres, weights[:2]), ("pair", catalog.creators, weights[2:4])
        for name, columns, own in kinds:
            keys = self.tallies[name][0]
            shape = len(self.tastes), max(columns.max(), (keys % 2**32).max(initial=0)) + 1
            values = own @ _features(self.tallies[name][1], _PRIORS[name])
            table = sparse.csr_array((values, (keys >> 32, keys % 2**32)), shape)
            scores += table[viewers].toarray()[:, columns[items]]
        return scores

    def _directions(self, viewers: Ints) -> Floats:
        tastes = self.tastes[viewers]
        directions: Floats = tastes / np.sqrt(1 + np.vecdot(tastes, tastes))[:, None]
        return directions

    def _of(self, name: str, keys: Ints) -> Floats:
        known, sums = self.tallies[name]
        if not len(known):
            return np.zeros((2, len(keys)))
        places, is_known = find(known, keys)
        return _features(sums[:, places] * is_known, _PRIORS[name])

    def _add(self, name: str, keys: Ints, amounts: Floats) -> None:
        known, sums = self.tallies[name]
        kept = sums.sum(axis=0) > _FAINT
        every: Ints = np.append(known[kept], keys)
        distinct = np.unique(every)
        places, both = np.searchsorted(distinct, every), np.hstack([_KEPT * sums[:, kept], amounts])
        self.tallies[name] = distinct, np.stack([np.bincount(places, row) for row in both])


def _features(sums: Floats, prior: float) -> Floats:
    """Return the logs of clicks over expected ones, and of clicks. Both are 0 with no evidence."""
    return np.stack([np.log((sums[0] + prior) / (sums[1] + prior)), np.log1p(sums[0])])
