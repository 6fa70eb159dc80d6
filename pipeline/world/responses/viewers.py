"""Viewers visit, leave and arrive in response to how satisfied they are.

A simulated viewer stands for all the real ones with its tastes. So leaving and arriving change
its `presence`, the expected number of them, which needs no draw.
"""

from typing import Any

import numpy as np

from pipeline.simulation.arrays import Floats, Ints
from pipeline.simulation.platform.viewer_side import ViewerSide
from pipeline.world.fitted.data import MONTH
from pipeline.world.fitted.world import FittedWorld
from pipeline.world.responses.reference import KEPT, Columns, burn_in_weight, log_mean_exp, signal

_PRIOR_VISITS = 0.3  # at the mean satisfaction, in what a viewer is used to


class ViewerResponses:
    """A viewer's signal is its satisfaction in a visit, against what the burn-in gave it."""

    def __init__(self, world: FittedWorld, side: ViewerSide) -> None:
        self._world, self._side, users = world, side, len(world.sample.user_ids)
        self._earned, self._visits, self._usual = np.zeros(users), np.zeros(users), np.ones(users)
        self.boost = 1.0  # on satisfaction, in a simulated experiment
        signals = np.array(world.fit.reference.viewers.get("signal", ()))
        self._visit_offset = log_mean_exp(world.draws.viewer_response * signals)
        self._churn_offset = log_mean_exp(-world.draws.churn_response * signals)

    def add(self, step: int, visitors: Ints, viewers: Ints, satisfaction: Floats) -> None:
        """`viewers` and `satisfaction` are by impression."""
        warmup, users = self._world.rules.warmup_steps, len(self._visits)
        weight = burn_in_weight(step, warmup)
        earned = self.boost * np.bincount(viewers, satisfaction, users)
        self._earned = KEPT * self._earned + weight * earned
        self._visits = KEPT * self._visits + weight * np.bincount(visitors, minlength=users)
        if step == warmup and self._earned.any():
            prior, mean = _PRIOR_VISITS * weight, self._earned.sum() / self._visits.sum()
            self._usual = (self._earned + prior * mean) / (self._visits + prior)

    def respond(self) -> None:
        side, draws, signals = self._side, self._world.draws, self._signals()
        side.eagerness = np.exp(draws.viewer_response * signals - self._visit_offset)
        turnover = self._world.rules.viewer_turnover / MONTH
        hazards = turnover * np.exp(-draws.churn_response * signals - self._churn_offset)
        side.presence = (side.presence + turnover) / (1 + hazards)

    def observed(self) -> dict[str, Columns]:
        """Return this day's part of a `Reference`."""
        own = self._world.viewers
        weights = self._world.visit_probabilities
        return {"viewers": {"signal": self._signals()[own], "weight": weights[own]}}

    def save(self) -> dict[str, Any]:
        return {"earned": self._earned, "visits": self._visits, "usual": self._usual}

    def restore(self, state: dict[str, Any]) -> None:
        self._earned, self._visits, self._usual = state["earned"], state["visits"], state["usual"]

    def _signals(self) -> Floats:
        return signal(self._earned / self._usual, self._visits)
