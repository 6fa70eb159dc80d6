"""Leaving for good, taken out of the forecast's own silences.

After an upload, the forecast gives the probability of a year with no other. Most of that is put
down to having left, and those who stay upload so much more often that the two together are still
the forecast. A response scales the hazard of leaving. A month of silence settles who has left.
"""

from typing import Any

import numpy as np
from scipy.special import expit

from pipeline.simulation.arrays import Floats, Ints
from pipeline.world.uploads.model import UploadModel
from pipeline.world.uploads.state import UploadState

LEAVING_SHARE = 0.8  # of a year's silence; the others may yet return
SETTLED_AFTER_DAYS = 30

_DAYS = np.array([1, 2, 3, 4, 5, 6, 7, 9, 12, 16, 22, 30, 45, 66, 100, 150, 230, 365])
_SPANS = np.gradient(_DAYS.astype(float))  # the days that each of those stands for


def with_hazard_times(risks: Floats, factors: Floats) -> Floats:
    scaled: Floats = 1 - (1 - risks) ** factors
    return scaled


class Leaving:
    """Arrays are by row of `state`. `shift` is in the logit of an upload."""

    def __init__(self, state: UploadState, model: UploadModel, shift: float) -> None:
        self._state, self._model, self._shift = state, model, shift
        rows = len(state.traces)
        self.risks = np.zeros(rows)  # of having left at the last upload, by the forecast
        self._silences = np.ones(rows)  # the forecast's probability of none since
        self._has_left = np.zeros(rows, bool)
        self._restart(np.flatnonzero(state.days_since_upload < SETTLED_AFTER_DAYS))

    def upload_factors(self, hazard_factors: Floats) -> Floats:
        """Return the factor on each forecast probability of an upload today."""
        is_open = self._state.days_since_upload < SETTLED_AFTER_DAYS
        staying = np.where(is_open, self._staying(hazard_factors), ~self._has_left)
        return staying * self._silences / self._silent_and_staying()

    def end_day(self, forecast: Floats, hazard_factors: Floats, uniforms: Floats) -> Ints:
        """Follow a day's uploads, and return the rows that are now known to have left."""
        self._silences = np.maximum(self._silences * (1 - forecast), 1e-100)
        silent_days = self._state.days_since_upload
        self._restart(np.flatnonzero(silent_days == 0))
        leaves = (silent_days == SETTLED_AFTER_DAYS) & (uniforms > self._staying(hazard_factors))
        self._has_left |= leaves
        return np.flatnonzero(leaves)

    def save(self) -> dict[str, Any]:
        arrays = {"risks": self.risks, "silences": self._silences, "left": self._has_left}
        return {name: array.copy() for name, array in arrays.items()}

    def restore(self, state: dict[str, Any]) -> None:
        self.risks, self._silences, self._has_left = (
            state["risks"],
            state["silences"],
            state["left"],
        )

    def _silent_and_staying(self) -> Floats:
        # After a year the forecast's silence goes on falling, and would pass the risk.
        return np.maximum(self._silences - self.risks, self._silences * (1 - LEAVING_SHARE) / 2)

    def _staying(self, hazard_factors: Floats) -> Floats:
        """Return the probability of not having left, given the silence so far."""
        risks = with_hazard_times(self.risks, hazard_factors)
        staying = (1 - risks) * self._silent_and_staying() / (1 - self.risks)
        probabilities: Floats = staying / (staying + risks)
        return probabilities

    def _restart(self, rows: Ints) -> None:
        daily = expit(self._state.silent_log_odds(self._model, rows, _DAYS) + self._shift)
        self.risks[rows] = LEAVING_SHARE * np.exp(np.log1p(-daily.clip(max=0.999)) @ _SPANS)
        self._silences[rows] = 1
