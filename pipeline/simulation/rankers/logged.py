"""Ranks as the ranker behind the impression log did."""

from typing import Any

import numpy as np
from pydantic import Field

from pipeline.settings import options
from pipeline.simulation.arrays import Ints, Scores
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.rankers import noise
from pipeline.simulation.rankers.protocol import Feedback
from pipeline.world.fitted.data import RealPlatform
from pipeline.world.imitation.days import arm_number, days_of
from pipeline.world.imitation.signals import Signals

_PAIR_SIGNALS = 5


class LoggedRanker:
    """It starts with what the log's last days taught, and goes on learning from its own clicks.

    What its signals do not explain of the log's slates, it draws.
    """

    class Options(options.Options):
        arm: str | None = Field(
            default=None,
            description="The log's arm to imitate. Unset, the only one that is not random.",
        )

    carries = ("learnt",)

    def __init__(self, options: Options, data: RealPlatform, seed: int) -> None:
        arm = arm_number(data.log, options.arm)
        assert data.log
        cuts = [_PAIR_SIGNALS, -len(data.sample.creator_ids)]
        self._on_pairs, self._on_items, favours = np.split(data.log.policies[str(arm)], cuts)
        self._favours = np.append(favours, 0)  # the last stands for every newcomer
        self._signals, self._seed = Signals(data), seed
        for day in days_of(data, data.log):
            rows = day.rows
            self._signals.learn(rows.viewers, rows.items, rows.slots, rows.clicked, day.catalog)

    @property
    def learnt(self) -> tuple[Any, Any]:
        return self._signals.tallies, self._signals.tastes

    @learnt.setter
    def learnt(self, saved: tuple[Any, Any]) -> None:
        self._signals.tallies, self._signals.tastes = saved

    def fit(self, feedback: Feedback, catalog: Catalog, rng: np.random.Generator) -> None:
        """It learns after every step instead."""

    def observe(self, feedback: Feedback, catalog: Catalog) -> None:
        shown = feedback.viewers, feedback.items, feedback.positions - 1
        self._signals.learn(*shown, feedback.watched, catalog)

    def score(
        self, viewers: Ints, items: Ints, catalog: Catalog, rng: np.random.Generator
    ) -> Scores:
        scores: Scores = self._signals.weighted_pairs(self._on_pairs, viewers, items, catalog)
        scores += self._signals.of_items(items, catalog) @ self._on_items
        scores += self._favours.take(catalog.creators[items], mode="clip")
        draws = noise.uniforms(self._seed, viewers, items, catalog).clip(1e-16)
        scores -= np.log(-np.log(draws))  # with Gumbel noise, the best are a draw from the model
        return scores
