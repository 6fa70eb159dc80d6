"""How a language model's pace follows reward, as one slope that a full-size run can use."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy
from scipy.special import softmax, stdtrit

_WIDEST = 4.0  # a reward counts as at most this many times the usual, or that fraction of it
_STEEPEST = 1e9  # only a bracket for the search
_LEAST_DECISIONS, _LEAST_CREATORS = 10, 5


@dataclass(frozen=True)
class PacedDecision:
    creator_id: str
    reward: float  # the last item's, as a multiple of the usual
    expected_pace: float


@dataclass(frozen=True)
class PaceResponse:
    """The change in log pace for each unit of log reward: the unit of `reward_response`."""

    slope: float
    error: float  # its standard error, with a creator's decisions counted as one cluster
    creators: int

    @property
    def interval(self) -> tuple[float, float]:
        margin = float(stdtrit(self.creators - 1, 0.975)) * self.error
        return self.slope - margin, self.slope + margin

    def draw(self, rng: np.random.Generator) -> float:
        return self.slope + self.error * float(rng.standard_t(self.creators - 1))


def fit_pace_response(decisions: Sequence[PacedDecision]) -> PaceResponse | None:
    """By Poisson regression, since a break's pace has no log. None where they cannot show one."""
    _, creators = np.unique([each.creator_id for each in decisions], return_inverse=True)
    rewards = np.log(np.clip([each.reward for each in decisions], 1 / _WIDEST, _WIDEST))
    paces, count = np.array([each.expected_pace for each in decisions]), len(set(creators))
    if len(decisions) < _LEAST_DECISIONS or count < _LEAST_CREATORS:
        return None
    if len(set(rewards[paces > 0])) < 2:  # the slope would be undefined, or endless
        return None
    centred = rewards - np.average(rewards, weights=paces)
    slope = scipy.optimize.brentq(lambda b: softmax(b * centred) @ centred, -_STEEPEST, _STEEPEST)
    means = paces.sum() * softmax(slope * centred)
    scores = np.bincount(creators, centred * (paces - means))
    error = np.sqrt(count / (count - 1) * (scores**2).sum()) / (means * centred**2).sum()
    return PaceResponse(float(slope), float(error), count)
