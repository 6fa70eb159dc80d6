"""Counts a run's watches, so that it can be observed as the real platform is."""

from typing import Any

import numpy as np

from pipeline.simulation.engine.events import Impressions
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.viewers.protocol import Action
from pipeline.world.fitted.data import Videos
from pipeline.world.fitted.facts import Facts, Observed, facts_of, top_percent_share
from pipeline.world.fitted.world import FittedWorld


class Tally:
    def __init__(self, world: FittedWorld) -> None:
        self._world = world
        self._catalog: Catalog
        self._counts = {
            "by item": np.zeros(0),
            "by viewer": np.zeros(len(world.sample.user_ids)),
            "by age": np.zeros(world.rules.max_item_age + 1),
            "after the warm-up": np.zeros(2),  # impressions, and watches
        }

    def add(self, shown: Impressions, catalog: Catalog) -> None:
        self._catalog, counts = catalog, self._counts
        is_watch = shown.actions == Action.WATCH
        items = shown.items[is_watch]
        counts["by item"] = np.pad(counts["by item"], (0, len(catalog) - len(counts["by item"])))
        np.add.at(counts["by item"], items, 1)
        np.add.at(counts["by viewer"], shown.viewers[is_watch], 1)
        np.add.at(counts["by age"], catalog.step - catalog.steps[items], 1)
        if catalog.step > self._world.rules.warmup_steps:
            counts["after the warm-up"] += len(is_watch), len(items)

    def observed(self) -> Observed:
        """The real uploads, and then the run's."""
        world, catalog, real = self._world, self._catalog, self._world.data.videos
        kept, made = np.isin(real.creators, world.real_creators), catalog.steps > 0
        videos = Videos(
            np.append(real.creators[kept], catalog.creators[made]),
            np.append(real.days[kept], catalog.steps[made]) - catalog.step,
            np.append(np.full(kept.sum(), np.nan), self._counts["by item"][made]),
        )
        by_viewer = self._counts["by viewer"][world.viewers]
        return Observed(catalog.step, 2 * catalog.step, videos, by_viewer, self._counts["by age"])

    def facts(self, reward_level: float | None) -> Facts:
        world, catalog = self._world, self._catalog
        on_offer = catalog.creators[catalog.steps > -world.rules.max_item_age]
        totals = np.bincount(catalog.creators, self._counts["by item"]).astype(float)
        impressions, watches = self._counts["after the warm-up"].tolist()
        return facts_of(self.observed(), reward_level) | {
            "click_rate": watches / impressions if impressions else None,
            "top_percent_share": top_percent_share(
                totals[np.intersect1d(on_offer, world.creators)]
            ),
        }

    def save(self) -> dict[str, Any]:
        return {name: counts.copy() for name, counts in self._counts.items()}

    def restore(self, state: dict[str, Any]) -> None:
        self._counts = state
