"""Creators upload, leave and arrive in response to the views that their uploads earn."""

from typing import Any

import numpy as np

from pipeline.simulation.arrays import Floats, Ints, appended
from pipeline.simulation.engine.events import Impressions
from pipeline.simulation.platform.catalog import Catalog
from pipeline.world.clicks.appeal import APPEAL, ItemEffects
from pipeline.world.fitted.creator_side import FittedCreatorSide
from pipeline.world.fitted.data import MONTH, YEAR
from pipeline.world.fitted.measures import reward_by_age
from pipeline.world.fitted.world import FittedWorld
from pipeline.world.responses.reference import (
    KEPT,
    Columns,
    burn_in_weight,
    classes_of,
    felt,
    signal,
    views,
)


class OtherViews:
    """Views that do not come from the feed. They follow real rewards, whatever is ranked."""

    def __init__(self, world: FittedWorld) -> None:
        self._seed, self._effects = world.seed, ItemEffects.of_rewards(world)
        self._by_creator: Floats = world.with_newcomers(self._effects.by_creator)
        real = np.exp(self._by_creator[world.data.sample.item_creators] + self._effects.own)
        self._mean = real[world.data.item_days > -YEAR].mean()
        self._by_item: Floats = real / self._mean

    def of(self, catalog: Catalog) -> Floats:
        """Return each item's over its life, where the mean item's are 1."""
        if len(new := np.arange(len(self._by_item), len(catalog))):
            logs = self._by_creator[catalog.creators[new]]
            logs += self._effects.own_of(new, catalog, self._seed, APPEAL)
            self._by_item = appended(self._by_item, np.exp(logs) / self._mean)
        return self._by_item


class CreatorResponses:
    """Keeps fading sums for each of the world's creators, and sets their factors for the next day.

    `due` counts an upload as its views fall due, so that a new one does not look like a failure.
    """

    def __init__(self, world: FittedWorld, side: FittedCreatorSide) -> None:
        self._world, self._side, self._other = world, side, OtherViews(world)
        self._rows = np.zeros(len(world.sample.creator_ids), np.int64)
        self._rows[world.creators] = np.arange(len(world.creators))
        by_age = reward_by_age(world.data, world.rules.max_item_age)
        self._due_by_age = by_age / by_age.sum()
        self._sums = {name: np.zeros(len(world.creators)) for name in ("feed", "other", "due")}
        self._newcomers = np.zeros(2)  # fading sums of their weighted signals, and of the weights
        self.level = 1.0  # the feed's watches of an upload, during the burn-in

        draws, reference, fade = world.draws, world.fit.reference, world.rules.response_fade
        self._typical = reference.typical_views(draws.feed_share)
        self._exit_offsets = reference.exit_offsets(draws.exit_response, draws.feed_share, fade)
        usual = reference.signals("newcomers", draws.feed_share)
        self._usual_welcome = float(usual.mean()) if len(usual) else 0.0
        self._upload_offsets: dict[tuple[float, float], Floats] = {}

    def add(self, shown: Impressions, expected: Floats) -> tuple[Ints, Floats]:
        """Count a step. Return the items on offer, and their other views in units of `level`."""
        catalog, rules, live = self._side.catalog, self._world.rules, self._side.live()
        due = self._due_by_age[catalog.step - catalog.steps[live]]
        other = due * self._other.of(catalog)[live]
        weight = burn_in_weight(catalog.step, rules.warmup_steps)
        today = {"feed": (shown.items, expected), "other": (live, other), "due": (live, due)}
        for name, (items, amounts) in today.items():
            sums = np.bincount(self._rows[catalog.creators[items]], amounts, len(self._sums[name]))
            self._sums[name] = KEPT * self._sums[name] + weight * sums
        if catalog.step <= rules.warmup_steps and self._sums["feed"].any():
            self.level = float(self._sums["feed"].sum() / max(self._sums["due"].sum(), 1e-9))
        return live, other

    def respond(self, own_response: float | None) -> None:
        """`own_response` is a language model's. It was measured on all, and so does not fade."""
        side, draws, fade = self._side, self._world.draws, self._world.rules.response_fade
        signals = signal(views(self._table(), draws.feed_share) / self._typical, self._sums["due"])
        days = side.experience.astype(float)
        classes, feelings = classes_of(days), felt(signals, days, fade)
        side.exit_factors = np.exp(-draws.exit_response * feelings - self._exit_offsets[classes])

        weights = self._newcomer_weights()
        self._newcomers = KEPT * self._newcomers + [weights @ signals, weights.sum()]
        welcome = (self._newcomers[0] + self._usual_welcome) / (self._newcomers[1] + 1)
        side.entry_factor = float(np.exp(draws.entry_response * (welcome - self._usual_welcome)))

        response = draws.reward_response
        if own_response is not None:
            response, fade, feelings = own_response, np.inf, signals
        if (response, fade) not in self._upload_offsets:
            offsets = self._world.fit.reference.upload_offsets(response, draws.feed_share, fade)
            self._upload_offsets[response, fade] = offsets
        side.shifts = response * feelings - self._upload_offsets[response, fade][classes]

    def observed(self) -> dict[str, Columns]:
        """Return this day's parts of a `Reference`."""
        side, weights = self._side, self._newcomer_weights()
        uploaders = {"upload_days": side.experience.astype(float), "risk": side.leaving.risks}
        return {
            "uploaders": self._table() | uploaders | {"weight": side.probabilities},
            "newcomers": {
                name: column[weights > 0]
                for name, column in (self._table() | {"weight": weights}).items()
            },
        }

    def save(self) -> dict[str, Any]:
        return {"sums": dict(self._sums), "newcomers": self._newcomers, "level": self.level}

    def restore(self, state: dict[str, Any]) -> None:
        self._sums, self._newcomers, self.level = state["sums"], state["newcomers"], state["level"]

    def _table(self) -> dict[str, Floats]:
        return self._sums | {"feed": self._sums["feed"] / self.level}

    def _newcomer_weights(self) -> Floats:
        """Each newcomer counts once, however much it uploads."""
        is_new = (self._side.experience > 0) & (self._side.tenure_days < MONTH)
        weights: Floats = np.minimum(self._sums["due"], 1) * is_new
        return weights
