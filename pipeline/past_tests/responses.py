"""Finds the responses under which simulating a team's tests gives their results.

A test's effect is nothing where every response is 0, and nearly proportional to each. So runs with
one response at a time give its slopes, and generalised least squares gives its value.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from math import log1p
from typing import Any

import numpy as np

from pipeline.past_tests.settings import RESPONSE_OF, PastTest
from pipeline.past_tests.trials import Measures, boosted_creators, boosted_viewers
from pipeline.simulation.arrays import Floats
from pipeline.simulation.components import Chosen
from pipeline.world.fitted.bench import Bench
from pipeline.world.fitted.calibration import FIRST_SEED, affordable
from pipeline.world.fitted.data import RealPlatform
from pipeline.world.fitted.draws import ranges
from pipeline.world.fitted.fit import WorldFit
from pipeline.world.fitted.world import FittedWorld
from pipeline.world.settings import RESPONSES, FittedRules

Ends = tuple[float, float]

_SEEDS = 6
_LEAST_PROBE = 0.3  # the effect of a weaker response is lost in the runs' noise
_LARGEST = 5.0


@dataclass(frozen=True)
class Trials:
    bench: Bench
    data: RealPlatform
    fit: WorldFit
    today: Chosen
    rules: FittedRules

    def effects(
        self, test: PastTest, responses: Mapping[str, float], seeds: int = _SEEDS
    ) -> dict[str, Floats]:
        """By metric and seed, the log of treatment over control. Other responses are 0."""
        given: dict[str, Any] = dict.fromkeys(RESPONSES, 0.0) | dict(responses)
        steps = {"steps": self.rules.warmup_steps + test.days + 1}
        rules = affordable(self.rules, self.data).model_copy(update=given | steps)
        boost, found = float(np.exp(treatment_of(test)[0])), []
        for seed in range(seeds):
            world = FittedWorld.of(self.data, self.fit, rules, FIRST_SEED + seed)
            treated, control = (self._arm(world, test, factor) for factor in (boost, 1.0))
            found.append({name: np.log(treated[name] / control[name]) for name in control})
        return {name: np.array([one[name] for one in found]) for name in found[0]}

    def _arm(self, world: FittedWorld, test: PastTest, boost: float) -> Measures:
        if test.side == "viewers":
            return boosted_viewers(self.bench, world, self.today, boost, test.days)
        return boosted_creators(self.bench, world, self.today, test.creators, boost, test.days)


def treatment_of(test: PastTest) -> tuple[float, float]:
    """Return the log of the change in what a try earned, and its error. It is 0 if not shown."""
    if test.reward_change:
        return log1p(test.reward_change), 0.0
    visits = test.results.get("active_viewers")
    for metric in ("click_rate", "watch_time", "user_welfare"):
        if result := test.results.get(metric):
            change = result.log - (visits.log if visits and metric != "click_rate" else 0)
            if abs(change) > 1.96 * result.error:
                return change, result.error
    return 0.0, 0.0


def fit_responses(
    trials: Trials, tests: Mapping[str, PastTest]
) -> tuple[dict[str, Ends], list[dict[str, Any]]]:
    """Return the 95% interval of each response that they tell of, and models.simulated_tests."""
    tested: dict[str, Ends] = {}
    rows = []
    for side in RESPONSE_OF:
        own = {
            name: test
            for name, test in tests.items()
            if test.side == side and test.tells_of_responses and treatment_of(test)[0]
        }
        if own:
            model = _Side(trials, side, own)
            tested |= model.solve()
            rows += model.rows()
    return tested, rows


class _Side:
    """One side's results, as a linear model of its two responses."""

    def __init__(self, trials: Trials, side: str, tests: Mapping[str, PastTest]) -> None:
        self._trials, self._tests, told = trials, tests, RESPONSE_OF[side]
        self._keys = [(n, m) for n, test in tests.items() for m in test.results if m in told]
        # The first response moves every metric. The second shows only in those that are its own.
        first = next(iter(told.values()))
        names = dict.fromkeys([first, *(told[metric] for _, metric in self._keys)])
        assumed = ranges(trials.data, trials.fit, trials.rules)
        self._ends = {name: assumed[name] for name in names}
        self._tested: dict[str, Ends] = {}
        self._slopes: dict[str, Floats] = {}
        self._noises: dict[str, Floats] = {}  # the variance of each slope

    def solve(self) -> dict[str, Ends]:
        probes = {name: max(sum(ends) / 2, _LEAST_PROBE) for name, ends in self._ends.items()}
        for name, probe in probes.items():
            self._probe(name, probe)
        for name in (name for name in probes if not self._trials.rules.is_set(name)):
            if (ends := self._estimate(name)) and sum(ends) / 2 > 1.5 * probes[name]:
                self._probe(name, sum(ends) / 2)  # effects are less than proportional that far
                ends = self._estimate(name)
            if ends:
                self._ends[name] = self._tested[name] = ends
        return self._tested

    def rows(self) -> list[dict[str, Any]]:
        middle = sum(self._slopes[name] * sum(ends) / 2 for name, ends in self._ends.items())
        reach = np.sqrt(
            sum((self._slopes[name] * np.ptp(ends) / 2) ** 2 for name, ends in self._ends.items())
        )
        figures = np.expm1([middle, middle - reach, middle + reach]).T.tolist()
        return [
            {"test": test, "metric": metric, "responses": list(self._tested)}
            | dict(zip(("change", "low", "high"), own, strict=True))
            for (test, metric), own in zip(self._keys, figures, strict=True)
        ]

    def _probe(self, name: str, value: float) -> None:
        effects = {n: self._trials.effects(test, {name: value}) for n, test in self._tests.items()}
        slopes = np.array([effects[test][metric] for test, metric in self._keys]) / value
        self._slopes[name] = slopes.mean(axis=1)
        self._noises[name] = slopes.var(axis=1, ddof=1) / slopes.shape[1]

    def _estimate(self, name: str) -> Ends | None:
        """Return nothing if the tests rule out no part of its assumed range."""
        results = [self._tests[test].results[metric] for test, metric in self._keys]
        doses = np.array([treatment_of(self._tests[test]) for test, _ in self._keys])
        left = np.array([result.log for result in results])
        variances = np.array([result.error for result in results]) ** 2
        covariance = np.diag(variances + (left * doses[:, 1] / doses[:, 0]) ** 2)
        for other, (low, high) in self._ends.items():
            covariance += np.diag(self._noises[other] * ((low + high) / 2) ** 2)
            if other != name:
                slopes = self._slopes[other]
                left = left - slopes * (low + high) / 2
                covariance += np.outer(slopes, slopes) * (high - low) ** 2 / 12
        weights = np.linalg.solve(covariance, self._slopes[name])
        if (precision := float(weights @ self._slopes[name])) < _LARGEST**-2:
            return None
        value, margin = float(weights @ left) / precision, 1.96 / precision**0.5
        low, high = np.clip([value - margin, value + margin], -_LARGEST, _LARGEST).tolist()
        return None if low <= self._ends[name][0] and high >= self._ends[name][1] else (low, high)
