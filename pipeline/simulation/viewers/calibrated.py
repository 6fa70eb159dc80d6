"""Viewers who follow a probability model fitted to the real interactions."""

import numpy as np
from scipy.special import expit

from pipeline.simulation.arrays import Floats, Ints
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.platform.cohort import World
from pipeline.simulation.platform.rules import PaperRules
from pipeline.simulation.streams import Streams
from pipeline.simulation.viewers.actions import actions_of, slot_draws
from pipeline.simulation.viewers.protocol import Response
from pipeline.simulation.viewers.taste import SharesNow, TasteModel, intercept_for_rate
from pipeline.world.clicks.odds import FittedOdds
from pipeline.world.fitted.world import FittedWorld

_CALIBRATION_PAIRS = 100_000


class PaperOdds:
    def __init__(self, world: World) -> None:
        if "taste" not in world.fits:
            taste = TasteModel.fit(world.sample)
            world.fits["taste"] = taste.weights, taste.intercept, _intercept(taste, world)
        weights, intercept, shift = world.fits["taste"]
        self._intercept = float(shift)
        self._taste = TasteModel(world.sample, weights, intercept)
        assert isinstance(world.rules, PaperRules)
        self._decay, self._user_count = world.rules.position_decay, len(world.sample.user_ids)

    def logits(
        self, users: Ints, items: Ints, catalog: Catalog, now: SharesNow | None = None
    ) -> Floats:
        """Of a watch in the first slot."""
        return self._taste.logits(users, items, catalog, now) + self._intercept

    def probabilities(
        self, viewers: Ints, slates: Ints, catalog: Catalog, now: SharesNow | None, draws: Floats
    ) -> Floats:
        slots = slates.shape[1]
        logits = self.logits(np.repeat(viewers, slots), slates.ravel(), catalog, now)
        probabilities: Floats = expit(logits.reshape(slates.shape)) * self._decay ** np.arange(
            slots
        )
        return probabilities

    def draws(self, viewers: Ints, slates: Ints, catalog: Catalog, streams: Streams) -> Floats:
        return slot_draws(viewers, slates.shape[1], self._user_count, streams)


def watch_odds(world: World) -> PaperOdds | FittedOdds:
    return FittedOdds(world) if isinstance(world, FittedWorld) else PaperOdds(world)


class CalibratedViewer:
    carries = ()

    def __init__(self, world: World, shares_now: SharesNow | None = None) -> None:
        self._rules, self._shares_now = world.rules, shares_now
        self._odds = watch_odds(world)

    def respond(self, viewers: Ints, slates: Ints, catalog: Catalog, streams: Streams) -> Response:
        draws = self._odds.draws(viewers, slates, catalog, streams)
        probabilities = self._odds.probabilities(
            viewers, slates, catalog, self._shares_now, draws[0]
        )
        actions = actions_of(draws, probabilities, self._rules.leave_after_skip)
        return Response(actions, "calibrated", probabilities=probabilities)


def _intercept(taste: TasteModel, world: World) -> float:
    """The intercept at which a random item in the first slot is watched at `click_rate`.

    Comments tell who likes what, not how often people click, so the fitted one will not do.
    A random item is one that the cohort might make: creators count by their rates.
    """
    sample, rng = world.sample, Streams(0).stream("calibration")
    rates = np.zeros(len(sample.creator_ids))
    rates[world.creators] = world.rates
    weights = rates[sample.item_creators] / np.bincount(sample.item_creators)[sample.item_creators]
    items = rng.choice(len(weights), _CALIBRATION_PAIRS, p=weights / weights.sum())
    viewers = rng.choice(world.viewers, _CALIBRATION_PAIRS)
    logits = taste.logits(viewers, items, Catalog.of_real_items(sample))
    return intercept_for_rate(logits, world.rules.click_rate)
