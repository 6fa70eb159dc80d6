"""`calibrated` viewers whose tastes move, and who may leave."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pipeline.simulation.arrays import Ints
from pipeline.simulation.engine.events import Impressions
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.setup import Setup
from pipeline.simulation.society.activity import pareto_activity
from pipeline.simulation.society.contacts import Contacts
from pipeline.simulation.society.drift import MovingTastes
from pipeline.simulation.society.options import CrowdOptions
from pipeline.simulation.streams import Streams
from pipeline.simulation.viewers.calibrated import CalibratedViewer
from pipeline.simulation.viewers.protocol import Action, LivingViewers, Response


class Crowd(LivingViewers):
    carries: tuple[str, ...] = ("lives",)

    def __init__(self, options: CrowdOptions, setup: Setup, circles: Sequence[Ints] = ()) -> None:
        world, users = setup.world, len(setup.world.sample.user_ids)
        self._crowd_options = options
        self._tastes = MovingTastes(world.sample)
        self._calibrated = CalibratedViewer(world, self._tastes.of)
        self._disappointments = np.zeros(users, np.int64)  # visits in a row with no watch
        self.contacts = Contacts(
            options, setup, [*circles, *[world.viewers] * (options.influence > 0)]
        )
        self.can_leave = options.patience > 0
        self.activity = world.visit_probabilities
        if options.activity == "pareto":
            self.activity = pareto_activity(world)

    @property
    def lives(self) -> dict[str, Any]:
        return {
            "tastes": self._tastes.save(),
            "contacts": self.contacts.save(),
            "disappointments": self._disappointments,
        }

    @lives.setter
    def lives(self, state: dict[str, Any]) -> None:
        self._tastes.restore(state["tastes"])
        self.contacts.restore(state["contacts"])
        self._disappointments = state["disappointments"]

    def respond(self, viewers: Ints, slates: Ints, catalog: Catalog, streams: Streams) -> Response:
        return self._calibrated.respond(viewers, slates, catalog, streams)

    def end_step(
        self, viewers: Ints, shown: Impressions, catalog: Catalog, streams: Streams
    ) -> Ints:
        options, is_watch = self._crowd_options, shown.actions == Action.WATCH
        users, items = shown.viewers[is_watch], shown.items[is_watch]
        if options.drift:
            self._tastes.drift(users, items, catalog, options.drift)
        if options.influence:
            self._tastes.follow(self.contacts.matrix, users, items, catalog, options.influence)
        self.contacts.announce()
        if not options.patience:
            return viewers[:0]
        self._disappointments[viewers] += 1
        self._disappointments[users] = 0
        return viewers[self._disappointments[viewers] >= options.patience]
