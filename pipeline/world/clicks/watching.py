"""How long a watch lasts. That is apart from the pull of a click, so clickbait can exist."""

import numpy as np

from pipeline.simulation.arrays import Floats, Ints
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.streams import Streams
from pipeline.world.clicks.appeal import APPEAL, ItemEffects, appeal_effects
from pipeline.world.clicks.from_log import log_lengths
from pipeline.world.fitted.world import FittedWorld

ASSUMED_COMPLETION = 0.5  # of an item of the usual length
ASSUMED_SPREAD = 0.2  # of the log share watched: among creators, their items, and viewers


class WatchTime:
    def __init__(self, world: FittedWorld) -> None:
        self._world, data = world, world.data
        rng, self._clicks = Streams(world.seed).stream("watching"), appeal_effects(world)
        if fitted := data.log and data.log.watches:
            self._items = ItemEffects.of_posteriors(
                fitted["creator"], fitted["item"], world, "held"
            )
            viewers = rng.normal(fitted["viewer"].mean, fitted["viewer"].deviation)
            self._by_viewer, self._by_pull = (
                fitted["constant"].value + viewers,
                fitted["pull"].value,
            )
        else:
            counts = map(len, (data.sample.creator_ids, data.sample.items, data.sample.user_ids))
            creators, items, viewers = (rng.normal(0, ASSUMED_SPREAD, count) for count in counts)
            self._items = ItemEffects(creators, items, ASSUMED_SPREAD)
            level = np.log(ASSUMED_COMPLETION * data.usual_duration) - 1.5 * ASSUMED_SPREAD**2
            self._by_viewer, self._by_pull = level + viewers, 0.0
        self._by_creator: Floats = world.with_newcomers(self._items.by_creator)

    def quality(self, items: Ints, catalog: Catalog) -> Floats:
        """Return how long each item holds a viewer, against a usual one of its length."""
        seed = self._world.seed
        logs = self._by_creator[catalog.creators[items]]
        logs += self._items.own_of(items, catalog, seed, "item quality")
        logs += self._by_pull * self._clicks.own_of(items, catalog, seed, APPEAL)
        return np.exp(logs)

    def seconds(self, viewers: Ints, items: Ints, catalog: Catalog) -> Floats:
        """Return those of a watch. It ends with its item, where real lengths are known."""
        world, durations = self._world, catalog.durations[items]
        by_length = (1 - world.draws.watch_length_power) * log_lengths(durations, world.data)
        seconds = np.exp(self._by_viewer[viewers] + by_length) * self.quality(items, catalog)
        return np.minimum(seconds, durations) if world.data.has_durations else seconds
