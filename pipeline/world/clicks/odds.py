"""A viewer's odds of a click in the fitted world, as one seed has drawn them."""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from pipeline.simulation.arrays import NO_ITEM, Floats, Ints
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.streams import Streams
from pipeline.simulation.viewers.taste import SharesNow, intercept_for_rate
from pipeline.world.clicks.appeal import Appeal
from pipeline.world.clicks.effects import CONTENT
from pipeline.world.clicks.from_comments import profiles_of
from pipeline.world.clicks.from_log import age_bands, log_lengths
from pipeline.world.clicks.log_fit import LogFit, earlier_alike, find, pair_keys
from pipeline.world.fitted.data import YEAR
from pipeline.world.fitted.interest import bands_of
from pipeline.world.fitted.world import FittedWorld

ASSUMED_TIRING = -0.2  # in the logit, for each unit of log(1 + the creator's items above it)

_CALIBRATION_PAIRS = 20_000


class _CommentedTastes:
    """What interactions tell: the fitted features of a viewer's past, and its taste for content."""

    tiring, after_click, log_slot = ASSUMED_TIRING, 0.0, 0.0

    def __init__(self, world: FittedWorld) -> None:
        self._world = world
        self.content = world.draws.content_weight * profiles_of(world.data.sample)
        self.by_age = world.half_interest[bands_of(np.arange(world.rules.max_item_age + 1))]

    def logits(self, users: Ints, items: Ints, catalog: Catalog, now: SharesNow | None) -> Floats:
        return self._world.taste.logits(users, items, catalog, now)


class _LoggedTastes:
    """Effects drawn from their posterior, and from their prior where the log has no row."""

    def __init__(self, world: FittedWorld, log: LogFit) -> None:
        self._world, self._log, effects = world, log, log.clicks
        rng, users = Streams(world.seed).stream("tastes"), len(world.sample.user_ids)
        viewer, genre, self.content, age = (
            rng.normal(effects[name].mean, effects[name].deviation).reshape(rows, -1)
            for name, rows in (("viewer", users), ("genre", users), (CONTENT, users), ("age", 1))
        )
        self._by_genre = effects["constant"].value + viewer + genre
        ages = np.arange(world.rules.max_item_age + 1)
        self.by_age = age[0, age_bands(ages)] + effects["log_age"].value * np.log1p(ages)
        self.by_age -= world.draws.unlogged_penalty * log.unlogged_ages.take(ages, mode="clip")
        self.tiring, self.after_click = (
            min(effects[name].value, 0) for name in ("tiring", "after_click")
        )
        self.log_slot = 0 if world.rules.is_set("position_power") else effects["log_slot"].value
        self._early = np.pad(log.early_by_creator, (0, len(world.templates)))

    def logits(self, users: Ints, items: Ints, catalog: Catalog, now: SharesNow | None) -> Floats:
        world, log, creators = self._world, self._log, catalog.creators[items]
        pair, (places, is_logged) = log.clicks["pair"], find(log.pairs, pair_keys(users, creators))
        noise = Streams(world.seed).normals("pairs", users, creators)
        logged = pair.mean[places] + pair.deviation[places] * noise
        logits: Floats = np.where(is_logged, logged, pair.spread * noise)
        expected = np.log1p(log.early_by_viewer[users] * self._early[creators])
        logits -= log.clicks["pair_favour"].value * expected
        logits += self._by_genre[users, catalog.genres[items]]
        logits += log.clicks["length"].value * log_lengths(catalog.durations[items], world.data)
        logits += log.clicks["seen"].value * find(catalog.seen, pair_keys(users, items))[1]
        if now:  # a log cannot tell how tastes move, so they move as they would without one
            logits += world.taste.logits(users, items, catalog, now)
            logits -= world.taste.logits(users, items, catalog)
        return logits


class FittedOdds:
    def __init__(self, world: FittedWorld) -> None:
        self._world, self.appeal, log = world, Appeal(world), world.data.log
        self._tastes = _LoggedTastes(world, log) if log else _CommentedTastes(world)
        self._content = self._tastes.content.astype(np.float32)
        self._intercept = 0.0
        if not world.has_logged_click_rate:
            self._intercept = self._first_slot_intercept()
        self._intercept += world.fit.click_shift

    def logits(
        self, users: Ints, items: Ints, catalog: Catalog, now: SharesNow | None = None
    ) -> Floats:
        """Return those of a click in the first slot."""
        ages = (catalog.step - catalog.steps[items]).clip(0, self._world.rules.max_item_age)
        follows = find(catalog.follows, pair_keys(users, catalog.creators[items]))[1]
        logits: Floats = (
            self._intercept
            + self.appeal.of(catalog)[items]
            + self._tastes.by_age[ages]
            + self._tastes.logits(users, items, catalog, now)
            + np.einsum("ij,ij->i", self._content[users], catalog.vectors[items])
            + self._world.rules.follow_pull * follows
        )
        return logits

    def probabilities(
        self, viewers: Ints, slates: Ints, catalog: Catalog, now: SharesNow | None, draws: Floats
    ) -> Floats:
        """Return each slot's, given the creators above it and any click that `draws` made there."""
        tastes, slots = self._tastes, slates.shape[1]
        users, items = np.repeat(viewers, slots), np.where(slates == NO_ITEM, 0, slates).ravel()
        above = earlier_alike(pair_keys(users, catalog.creators[items]))
        logits = self.logits(users, items, catalog, now) + tastes.tiring * np.log1p(above)
        logits = logits.reshape(slates.shape) + tastes.log_slot * np.log1p(np.arange(slots))
        factors = self._world.position_factors(slots)
        clicks = draws < factors * expit(logits)
        follows_a_click = clicks.cumsum(axis=1) > clicks
        probabilities: Floats = factors * expit(logits + tastes.after_click * follows_a_click)
        return probabilities

    def draws(self, viewers: Ints, slates: Ints, catalog: Catalog, streams: Streams) -> Floats:
        """Key them by item, so that a viewer who is shown it in two scenarios acts alike."""
        kinds = np.arange(2)[:, None, None]
        return streams.uniforms("respond", kinds, viewers[:, None], catalog.keys[slates])

    def _first_slot_intercept(self) -> float:
        """Find where the last year's real items, when new, would be watched at `click_rate`."""
        world, rng = self._world, Streams(0).stream("calibration")
        items = rng.choice(np.flatnonzero(world.data.item_days > -YEAR), _CALIBRATION_PAIRS)
        users = rng.integers(len(world.sample.user_ids), size=_CALIBRATION_PAIRS)
        catalog = world.real_catalog()
        when_new = replace(catalog, steps=np.zeros_like(catalog.steps))
        return intercept_for_rate(self.logits(users, items, when_new), world.rules.click_rate)
