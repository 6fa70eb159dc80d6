"""The viewers' side of the platform: who is left, who comes, and what each has been shown."""

from typing import Any

import numpy as np

from pipeline.simulation.arrays import NO_ITEM, Ints
from pipeline.simulation.engine.events import Impressions
from pipeline.simulation.platform.cohort import World
from pipeline.simulation.streams import Streams
from pipeline.simulation.viewers.protocol import Action, LivingViewers, Response, ViewerModel


class ViewerSide:
    def __init__(self, world: World) -> None:
        self._users, self._usual = len(world.sample.user_ids), world.visit_probabilities
        self.remaining = world.viewers
        # An item leaves the pool within this many steps, so older slates need no remembering.
        rules = world.rules
        lifetime = min(rules.max_item_age, rules.steps) + 1
        self._shown = np.full((self._users, lifetime, rules.slate_size), NO_ITEM, np.int32)
        self.eagerness = np.ones(self._users)  # a factor on each one's odds of a visit

    def active(self, model: ViewerModel, streams: Streams) -> Ints:
        draws = streams.stream("viewer activity").random(self._users)
        probabilities = model.activity if isinstance(model, LivingViewers) else self._usual
        probabilities = probabilities * self.eagerness / (1 + probabilities * (self.eagerness - 1))
        return self.remaining[(draws < probabilities)[self.remaining]]

    def shown(self, viewers: Ints, step: int) -> Ints:
        """A row of items for each."""
        so_far: Any = self._shown[viewers, : step + 1]  # in 32 bits, to spare memory
        rows: Ints = so_far.reshape(len(viewers), so_far.shape[1] * so_far.shape[2])
        return rows

    def show(
        self, viewers: Ints, slates: Ints, response: Response, step: int, page: int = 0
    ) -> Impressions:
        """Positions go on from page to page."""
        left = response.actions == Action.LEAVE
        seen = (slates != NO_ITEM) & (left.cumsum(axis=1) - left == 0)
        start, end = page * slates.shape[1], (page + 1) * slates.shape[1]
        if (lacking := end - self._shown.shape[2]) > 0:
            self._shown = np.pad(
                self._shown, [(0, 0), (0, 0), (0, lacking)], constant_values=NO_ITEM
            )
        self._shown[viewers, step % self._shown.shape[1], start:end] = np.where(
            seen, slates, NO_ITEM
        )
        rows, slots = np.nonzero(seen)
        return Impressions(
            viewers[rows],
            start + slots + 1,
            slates[seen],
            response.actions[seen],
            response.decided_by,
            response.fallbacks,
            None if response.deciders is None else response.deciders[rows],
        )

    def depart(self, viewers: Ints) -> None:
        self.remaining = self.remaining[~np.isin(self.remaining, viewers)]

    def save(self) -> dict[str, Any]:
        return {"remaining": self.remaining, "shown": self._shown.copy(), "eager": self.eagerness}

    def restore(self, state: dict[str, Any]) -> None:
        self.remaining, self._shown = state["remaining"], state["shown"]
        self.eagerness = state["eager"]
