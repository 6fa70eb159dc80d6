"""The hidden pull of each item, and a viewer's odds of watching it. No ranker but one is told."""

import numpy as np

from pipeline.simulation.arrays import Floats, Ints
from pipeline.simulation.creators.protocol import is_placeholder
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.streams import Streams
from pipeline.simulation.viewers.taste import SharesNow, intercept_for_rate
from pipeline.world.fitted.data import YEAR
from pipeline.world.fitted.interest import bands_of
from pipeline.world.fitted.world import FittedWorld

_CALIBRATION_PAIRS = 20_000


class Appeal:
    """An item's creator's appeal, plus its own, plus its title's, in the log-odds of a watch.

    All follows from the seed and the catalog, so there is nothing to checkpoint.
    """

    def __init__(self, world: FittedWorld) -> None:
        data, spreads, draws = world.data, world.fit.spreads, world.draws
        self._world, streams = world, Streams(world.seed)
        logs = np.log1p(data.videos.rewards)
        known = spreads.standings(data.videos.creators, logs, len(data.sample.creator_ids))
        means, doubts = map(world.with_newcomers, known)
        standings = streams.stream("creator appeal").normal(means, doubts)
        self._by_creator = draws.creator_appeal * standings

        creators = data.sample.item_creators
        usual = spreads.mean + spreads.between * standings[creators]
        own = (logs[data.item_videos] - usual) / spreads.within
        own = np.where(np.isnan(own), streams.stream("item appeal").standard_normal(len(own)), own)
        self._by_item: Floats = self._by_creator[creators] + draws.item_appeal * own
        self._used_titles: set[tuple[str, ...]] | None = None

    def of(self, catalog: Catalog) -> Floats:
        """By item."""
        if (first := len(self._by_item)) < len(catalog):
            new = self._of_new(catalog.creators[first:], catalog.steps[first:])
            for row in np.flatnonzero(catalog.sources[first:] < 0):  # borrowed titles gain nothing
                new[row] += self._of_title(catalog.titles[first + row], catalog)
            self._by_item = np.append(self._by_item, new)
        return self._by_item

    def _of_new(self, creators: Ints, steps: Ints) -> Floats:
        """Drawn by creator and step, so that an item is as good in every scenario that has it."""
        own, waiting = np.zeros(len(creators)), np.ones(len(creators), bool)
        for step in np.unique(steps).tolist():
            rng = Streams(self._world.seed, step).stream("item appeal")
            while len(rows := np.flatnonzero(waiting & (steps == step))):
                rows = rows[np.unique(creators[rows], return_index=True)[1]]
                own[rows] = rng.standard_normal(len(self._by_creator))[creators[rows]]
                waiting[rows] = False
        appeal: Floats = self._by_creator[creators] + self._world.draws.item_appeal * own
        return appeal

    def _of_title(self, title: str, catalog: Catalog) -> float:
        world, effect = self._world, self._world.fit.titles
        if not world.draws.title_slope or is_placeholder(title):
            return 0.0
        if self._used_titles is None:
            self._used_titles = set(map(effect.key_of, catalog.titles[: len(world.sample.items)]))
        key = effect.key_of(title)
        gain = min(effect.gain(key), 0) if key in self._used_titles else effect.gain(key)
        self._used_titles.add(key)
        return gain * world.draws.title_slope * world.draws.item_appeal / world.fit.spreads.within


class FittedOdds:
    def __init__(self, world: FittedWorld) -> None:
        self._world, self._appeal = world, Appeal(world)
        self._intercept = self._first_slot_intercept() + world.fit.click_shift

    def logits(
        self, users: Ints, items: Ints, catalog: Catalog, now: SharesNow | None = None
    ) -> Floats:
        """Of a watch in the first slot."""
        ages = np.maximum(catalog.step - catalog.steps[items], 0)
        fresh = self._when_new(users, items, catalog, now) + self._intercept
        return fresh + self._world.half_interest[bands_of(ages)]

    def position_factors(self, slots: int) -> Floats:
        return self._world.position_factors(slots)

    def _when_new(
        self, users: Ints, items: Ints, catalog: Catalog, now: SharesNow | None = None
    ) -> Floats:
        return (
            self._world.taste.logits(users, items, catalog, now) + self._appeal.of(catalog)[items]
        )

    def _first_slot_intercept(self) -> float:
        """At which the last year's real items, when new, would be watched at `click_rate`."""
        world, rng = self._world, Streams(0).stream("calibration")
        items = rng.choice(np.flatnonzero(world.data.item_days > -YEAR), _CALIBRATION_PAIRS)
        users = rng.integers(len(world.sample.user_ids), size=_CALIBRATION_PAIRS)
        logits = self._when_new(users, items, world.real_catalog())
        return intercept_for_rate(logits, world.rules.click_rate)
