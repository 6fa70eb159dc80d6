"""The hidden pull of each item, in the logit of a click. No ranker but the oracle is told."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pipeline.simulation.arrays import Floats, Ints, appended
from pipeline.simulation.creators.protocol import is_placeholder
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.streams import Streams
from pipeline.world.clicks.effects import Posterior
from pipeline.world.fitted.world import FittedWorld


@dataclass(frozen=True)
class ItemEffects:
    """One seed's draw of an effect that is a creator's plus its item's own."""

    by_creator: Floats  # the real ones
    own: Floats  # by real item
    spread: float  # of new items' own

    @classmethod
    def of_posteriors(
        cls, creator: Posterior, item: Posterior, world: FittedWorld, purpose: str
    ) -> Self:
        """Draw both. A creator with few items is uncertain even where each of them is known."""
        rng, creators = Streams(world.seed).stream(purpose), world.data.sample.item_creators
        known = 1 - (item.deviation / item.spread) ** 2
        precision = np.bincount(creators, known, len(creator.mean)) / item.spread**2
        moves = rng.normal(0, (precision + creator.spread**-2) ** -0.5)
        own = rng.normal(item.mean - known * moves[creators], item.deviation)
        return cls(creator.mean + moves, own, item.spread)

    @classmethod
    def of_rewards(cls, world: FittedWorld) -> Self:
        """Draw the log of real rewards, against their mean."""
        data, spreads, rng = world.data, world.fit.spreads, Streams(world.seed).stream("rewards")
        logs = np.log1p(data.videos.rewards)
        known = spreads.standings(data.videos.creators, logs, len(data.sample.creator_ids))
        by_creator = spreads.between * rng.normal(*known)
        own = logs[data.item_videos] - spreads.mean - by_creator[data.sample.item_creators]
        unknown = rng.normal(0, spreads.within, len(own))
        return cls(by_creator, np.where(np.isnan(own), unknown, own), spreads.within)

    def scaled(self, creators: float, items: float) -> Self:
        return type(self)(creators * self.by_creator, items * self.own, items * self.spread)

    def own_of(self, items: Ints, catalog: Catalog, seed: int, purpose: str) -> Floats:
        """A new item's is drawn by its key, so that it is equal in every scenario that has it."""
        drawn = self.spread * Streams(seed).normals(purpose, catalog.keys[items])
        return np.where(
            items < len(self.own), self.own[np.minimum(items, len(self.own) - 1)], drawn
        )


APPEAL = "item appeal"


def appeal_effects(world: FittedWorld) -> ItemEffects:
    if not (log := world.data.log):
        share = world.draws.appeal_share
        return ItemEffects.of_rewards(world).scaled(share * world.fit.creator_scale, share)
    drawn = ItemEffects.of_posteriors(log.clicks["creator"], log.clicks["item"], world, "appeal")
    by_creator = drawn.by_creator - world.draws.unlogged_penalty * log.is_unlogged
    return ItemEffects(by_creator, drawn.own, drawn.spread).scaled(world.fit.creator_scale, 1)


class Appeal:
    """An item's creator's appeal and practice, plus its own, plus that of a written title.

    All follows from the seed and the catalog, so there is nothing to checkpoint.
    """

    def __init__(self, world: FittedWorld) -> None:
        self._world, self._effects = world, appeal_effects(world)
        self._by_creator: Floats = world.with_newcomers(self._effects.by_creator)
        self._by_item: Floats = (
            self._by_creator[world.data.sample.item_creators] + self._effects.own
        )
        real = np.bincount(world.data.videos.creators)
        self._uploads = np.append(real, np.zeros(len(world.templates), np.int64))
        self._practised = np.log(world.with_newcomers(real))  # as the appeal was fitted
        self._used_titles: set[tuple[str, ...]] | None = None

    def of(self, catalog: Catalog) -> Floats:
        """Return it by item."""
        if len(items := np.arange(len(self._by_item), len(catalog))):
            creators, uploads = catalog.creators[items], []
            for creator in creators.tolist():
                self._uploads[creator] += 1
                uploads.append(self._uploads[creator])
            new = self._by_creator[creators]
            new += self._world.rules.practice * (np.log(uploads) - self._practised[creators])
            new += self._effects.own_of(items, catalog, self._world.seed, APPEAL)
            for row in np.flatnonzero(catalog.sources[items] < 0):  # borrowed titles gain nothing
                new[row] += self._of_title(catalog.titles[items[row]], catalog)
            self._by_item = appended(self._by_item, new)
        return self._by_item

    def _of_title(self, title: str, catalog: Catalog) -> float:
        world, effect = self._world, self._world.fit.titles
        if not world.draws.title_slope or is_placeholder(title):
            return 0.0
        if self._used_titles is None:
            self._used_titles = set(map(effect.key_of, catalog.titles[: len(world.sample.items)]))
        key = effect.key_of(title)
        gain = min(effect.gain(key), 0) if key in self._used_titles else effect.gain(key)
        self._used_titles.add(key)
        return gain * world.draws.title_slope * self._effects.spread / world.fit.spreads.within
