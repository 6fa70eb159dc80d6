"""BG/NBD (Fader, Hardie and Lee, 2005), the standard model of who stays, as a yardstick.

A creator uploads at a gamma-distributed rate, and after each repeat upload day quits for good with
a beta-distributed chance.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy
from scipy.special import betaln, expit, gammaln

from pipeline.simulation.arrays import Floats
from pipeline.world.uploads import traces as at


@dataclass(frozen=True)
class BgNbd:
    """The paper's parameters. It reads traces of creators with an upload, as of day 0."""

    r: float
    alpha: float
    a: float
    b: float

    @classmethod
    def fit(cls, traces: Floats) -> Self:
        def loss(logs: Floats) -> float:
            return -float(np.logaddexp(*cls(*np.exp(logs))._log_likelihoods(traces)).mean())

        start = np.log([0.5, 10.0, 1.0, 3.0])
        best = scipy.optimize.minimize(
            loss, start, method="L-BFGS-B", bounds=[(-9, 12)] * 4, tol=1e-11
        )
        return cls(*np.exp(best.x).tolist())

    def upload_probabilities(self, traces: Floats, horizon: int) -> Floats:
        repeats, _, age = _summary(traces)
        silent = (1 + horizon / (self.alpha + age)) ** -(self.r + repeats)
        return self._alive(traces) * (1 - silent)

    def expected_upload_days(self, traces: Floats, horizon: int) -> Floats:
        """Sums over the k-th upload, as the paper's closed form overflows for busy creators."""
        repeats, _, age = _summary(traces)
        quiet_share = (self.alpha + age) / (self.alpha + age + horizon)
        staying, expected = self._alive(traces), np.zeros(len(traces))
        rows = np.arange(len(traces))
        done = 0
        while len(rows):
            term = staying[rows] * scipy.stats.nbinom.sf(
                done, self.r + repeats[rows], quiet_share[rows]
            )
            expected[rows] += term
            staying *= 1 - self.a / (self.a + self.b + repeats + done)
            rows, done = rows[term > 1e-7], done + 1
        return expected

    def _alive(self, traces: Floats) -> Floats:
        alive, gone = self._log_likelihoods(traces)
        probabilities: Floats = expit(alive - gone)
        return probabilities

    def _log_likelihoods(self, traces: Floats) -> tuple[Floats, Floats]:
        """Of each history with the creator still there, and with it gone since its last upload."""
        repeats, last, age = _summary(traces)
        r, alpha, a, b = self.r, self.alpha, self.a, self.b
        shared = gammaln(r + repeats) - gammaln(r) + r * np.log(alpha) - betaln(a, b)
        alive = shared + betaln(a, b + repeats) - (r + repeats) * np.log(alpha + age)
        quitting = betaln(a + 1, b + np.maximum(repeats - 1, 0))
        gone = shared + quitting - (r + repeats) * np.log(alpha + last)
        return alive, np.where(repeats > 0, gone, -np.inf)


def _summary(traces: Floats) -> tuple[Floats, Floats, Floats]:
    """Repeat upload days, and the days from the first upload to the last and to day 0."""
    first = traces[:, at.FIRST_DAY]
    return traces[:, at.TOTAL] - 1, traces[:, at.LAST_DAY] - first, -first
