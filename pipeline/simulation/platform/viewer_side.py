"""The viewers' side of the platform: who is left, who comes, and what each has been shown."""

from typing import Any

import numpy as np

from pipeline.simulation.arrays import NO_ITEM, Flags, Ints
from pipeline.simulation.engine.events import Impressions
from pipeline.simulation.platform.cohort import World
from pipeline.simulation.streams import Streams
from pipeline.simulation.viewers.protocol import Action, LivingViewers, Response, ViewerModel
from pipeline.world.clicks.log_fit import earlier_alike, pair_keys


class ViewerSide:
    def __init__(self, world: World) -> None:
        self._users, self._usual = len(world.sample.user_ids), world.visit_probabilities
        self._repeats = world.repeats
        self.remaining = self.visitors = world.viewers
        # An item leaves the pool within this many steps, so older slates need no remembering.
        lifetime = world.remembered_steps
        self._shown = np.full((self._users, lifetime, world.rules.slate_size), NO_ITEM, np.int32)
        self.expected_visitors = 0.0
        self.eagerness = np.ones(self._users)  # a factor on each one's odds of a visit
        self.presence = np.ones(self._users)  # and one on the probability

    @property
    def present(self) -> int:
        return round(float(self.presence[self.remaining].sum()))

    def active(self, model: ViewerModel, streams: Streams) -> Ints:
        draws = streams.stream("viewer activity").random(self._users)
        usual = model.activity if isinstance(model, LivingViewers) else self._usual
        probabilities = self.presence * usual * self.eagerness / (1 + usual * (self.eagerness - 1))
        self.expected_visitors = float(probabilities[self.remaining].sum())
        self.visitors = self.remaining[(draws < probabilities)[self.remaining]]
        return self.visitors

    def shown(self, viewers: Ints) -> Ints:
        """Return a row for each, of the items that it will not be shown again."""
        so_far: Any = self._shown[viewers]  # in 32 bits, to spare memory
        rows: Ints = so_far.reshape(len(viewers), so_far.shape[1] * so_far.shape[2])
        return rows

    def remember(self, viewers: Ints, items: Ints, days: Ints, watched: Flags) -> None:
        """Note what was shown before the run, up to a slate a day."""
        _, lifetime, width = self._shown.shape
        kept = self._is_spent(watched) & (days > -lifetime)
        viewers, items, places = viewers[kept], items[kept], days[kept].clip(max=0) % lifetime
        fits = (slots := earlier_alike(pair_keys(viewers, places))) < width
        self._shown[viewers[fits], places[fits], slots[fits]] = items[fits]

    def show(
        self, viewers: Ints, slates: Ints, response: Response, step: int, page: int = 0
    ) -> Impressions:
        """Positions go on from page to page."""
        left, watched = response.actions == Action.LEAVE, response.actions == Action.WATCH
        seen = (slates != NO_ITEM) & (left.cumsum(axis=1) - left == 0)
        start, end = page * slates.shape[1], (page + 1) * slates.shape[1]
        if (lacking := end - self._shown.shape[2]) > 0:
            self._shown = np.pad(
                self._shown, [(0, 0), (0, 0), (0, lacking)], constant_values=NO_ITEM
            )
        self._shown[viewers, step % self._shown.shape[1], start:end] = np.where(
            seen & self._is_spent(watched), slates, NO_ITEM
        )
        rows, slots = np.nonzero(seen)
        expected = watched if response.probabilities is None else response.probabilities
        return Impressions(
            viewers[rows],
            start + slots + 1,
            slates[seen],
            response.actions[seen],
            response.decided_by,
            response.fallbacks,
            None if response.deciders is None else response.deciders[rows],
            expected[seen].astype(float),
        )

    def depart(self, viewers: Ints) -> None:
        self.remaining = self.remaining[~np.isin(self.remaining, viewers)]

    def save(self) -> dict[str, Any]:
        factors = {"eagerness": self.eagerness, "presence": self.presence}
        return {"remaining": self.remaining, "shown": self._shown.copy()} | factors

    def restore(self, state: dict[str, Any]) -> None:
        self.remaining, self._shown = state["remaining"], state["shown"]
        self.eagerness, self.presence = state["eagerness"], state["presence"]

    def _is_spent(self, watched: Flags) -> Flags:
        spent: Flags = (self._repeats == "none") | (watched & (self._repeats == "skipped"))
        return spent
