"""Counts a run's views, so that it can be observed as the real platform is."""

from typing import Any

import numpy as np

from pipeline.simulation.arrays import Floats, Ints
from pipeline.simulation.engine.events import Impressions
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.streams import Streams
from pipeline.simulation.viewers.protocol import Action
from pipeline.world.fitted.data import Videos
from pipeline.world.fitted.facts import Facts, Observed, facts_of, real_windows, top_percent_share
from pipeline.world.fitted.world import FittedWorld


class Tally:
    def __init__(self, world: FittedWorld) -> None:
        self._world = world
        self._catalog: Catalog
        self._counts = {
            "by item": np.zeros(0),
            "other by item": np.zeros(0),
            "by viewer": np.zeros(len(world.sample.user_ids)),
            "by age": np.zeros(world.rules.max_item_age + 1),
            "after the warm-up": np.zeros(2),  # impressions, and expected watches
        }

    def add(self, shown: Impressions, catalog: Catalog, live: Ints, other_views: Floats) -> None:
        self._catalog, counts = catalog, self._counts
        is_watch = shown.actions == Action.WATCH
        items = shown.items[is_watch]
        if (lacking := len(catalog) - len(counts["by item"])) > 0:
            for name in ("by item", "other by item"):
                counts[name] = np.append(counts[name], np.zeros(lacking + len(catalog) // 4))
        counts["other by item"][live] += other_views
        np.add.at(counts["by item"], items, 1.0)
        np.add.at(counts["by viewer"], shown.viewers[is_watch], 1.0)
        np.add.at(counts["by age"], catalog.step - catalog.steps[items], 1.0)
        if catalog.step > self._world.rules.warmup_steps:
            counts["after the warm-up"] += len(is_watch), shown.expected_watches.sum()

    @property
    def by_age(self) -> Floats:
        return self._counts["by age"]

    def beside_the_data(self, level: float) -> list[dict[str, Any]]:
        """Return the rows of sim.facts. `level` is the feed's watches of an upload today."""
        world, views = self._world, self._views(level)
        ours, windows = self._observed(views), real_windows(world)
        common = min(filter(None, [ours.reward_level, windows[0].reward_level]), default=None)
        real, rows = [facts_of(window, common) for window in windows], []
        for fact, value in (facts_of(ours, common) | self._own_facts(views)).items():
            known = [found for each in real if (found := each.get(fact)) is not None]
            span = {"real_low": min(known, default=None), "real_high": max(known, default=None)}
            rows.append({"fact": fact, "real": real[0].get(fact), "simulated": value, **span})
        return rows

    def save(self) -> dict[str, Any]:
        return {name: counts.copy() for name, counts in self._counts.items()}

    def restore(self, state: dict[str, Any]) -> None:
        self._counts = state

    def _views(self, level: float) -> Floats:
        """Return them by item, from the feed or not."""
        share, count = self._world.draws.feed_share, len(self._catalog)
        means = self._counts["other by item"][:count] * level * (1 - share) / share
        other = Streams(self._world.seed).stream("other views").poisson(means.clip(max=1e15))
        views: Floats = self._counts["by item"][:count] + other
        return views

    def _observed(self, views: Floats) -> Observed:
        """Return the real uploads, and then the run's."""
        world, catalog, real = self._world, self._catalog, self._world.data.videos
        kept, made = np.isin(real.creators, world.real_creators), catalog.steps > 0
        videos = Videos(
            np.append(real.creators[kept], catalog.creators[made]),
            np.append(real.days[kept], catalog.steps[made]) - catalog.step,
            np.append(np.full(kept.sum(), np.nan), views[made]),
        )
        by_viewer = self._counts["by viewer"][world.viewers]
        return Observed(catalog.step, 2 * catalog.step, videos, by_viewer, self.by_age)

    def _own_facts(self, views: Floats) -> Facts:
        world, catalog = self._world, self._catalog
        on_offer = catalog.creators[catalog.steps > -world.rules.max_item_age]
        totals = np.bincount(catalog.creators, views).astype(float)
        impressions, watches = self._counts["after the warm-up"].tolist()
        return {
            "click_rate": watches / impressions if impressions else None,
            "top_percent_share": top_percent_share(
                totals[np.intersect1d(on_offer, world.creators)]
            ),
        }
