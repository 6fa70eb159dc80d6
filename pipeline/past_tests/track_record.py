"""eval.track_record, and what a team's own tests mean for each verdict."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import hypot
from typing import Any, Self

import numpy as np

from pipeline.errors import InputError
from pipeline.evaluation.catalogue import Metric, meant_metric
from pipeline.evaluation.pairs import Change, Pair
from pipeline.past_tests.settings import PastTest, Result
from pipeline.report.metrics import percent
from pipeline.report.wording import counted, listed
from pipeline.settings.model import Settings
from pipeline.storage.database import Connection, records

Row = dict[str, Any]

_FIRST_DAYS = 14  # of the period `first`
_NEAR = 0.05  # of a change; that near is right, however exact both figures are


def period_of(test: PastTest) -> str:
    return "first" if test.days == _FIRST_DAYS else f"first_{test.days}"


def other_lengths(settings: Settings) -> list[int]:
    """Return the days of the tests that need a period of their own."""
    tests = settings.past_tests.values()
    return sorted({test.days for test in tests if test.side == "viewers"} - {_FIRST_DAYS})


def require_known_metrics(settings: Settings, metrics: Mapping[str, Metric]) -> None:
    for name, test in settings.past_tests.items():
        for metric in sorted(test.results.keys() - metrics.keys()):
            raise InputError(f"[past_tests.{name}]: {meant_metric(metric, metrics)}")


@dataclass(frozen=True)
class PastTests:
    tests: Mapping[str, PastTest] = field(default_factory=dict)
    from_tests: Mapping[str, str] = field(default_factory=dict)  # each such scenario's test
    aims: Mapping[str, Mapping[int, Sequence[float]]] = field(default_factory=dict)  # by seed
    simulated: Mapping[tuple[str, str], Row] = field(default_factory=dict)  # by test and metric

    @classmethod
    def load(cls, connection: Connection, settings: Settings) -> Self:
        from_tests = {name: s.from_test for name, s in settings.scenarios.items() if s.from_test}
        aims: dict[str, dict[int, Sequence[float]]] = {name: {} for name in from_tests}
        for row in records(connection, "from models.tilts") if from_tests else []:
            aims[row["scenario"]][row["seed"]] = row["aims"]
        is_any = settings.past_tests and settings.fitted_scenarios
        rows = records(connection, "from models.simulated_tests") if is_any else []
        simulated = {(row["test"], row["metric"]): row for row in rows}
        return cls(settings.past_tests, from_tests, aims, simulated)

    @property
    def periods(self) -> set[str]:
        return {period_of(test) for test in self.tests.values() if test.side == "viewers"}

    def with_doubt(self, pair: Pair) -> Pair:
        """Add the spread that the seeds' aims explain, since more seeds do not settle a test."""
        if pair.scenario not in self.aims or not pair.deviation:
            return pair
        aims = np.log1p([self.aims[pair.scenario][seed] for seed in pair.seeds.tolist()])
        explained = pair.deviation**2
        if (freedom := pair.count - 1 - aims.shape[1]) >= 2:
            design, changes = aims - aims.mean(axis=0), pair.changes - pair.mean
            residuals = changes - design @ np.linalg.lstsq(design, changes)[0]
            explained -= float(residuals @ residuals) / freedom
        told = self.tests[self.from_tests[pair.scenario]].results.get(pair.metric)
        return replace(pair, doubt=max(max(explained, 0) ** 0.5, told.error if told else 0))

    def track_record(self, pairs: Mapping[str, Sequence[Pair]], primary: str) -> list[Row]:
        """`pairs` are by period."""
        found = []
        for name in self.tests:
            rows = list(self._rows(name, pairs))
            judged = {row["metric"]: row["is_right"] for row in rows if row["is_right"] is not None}
            is_right = judged.get(primary, True) and 2 * sum(judged.values()) > len(judged)
            found += [row | {"test_is_right": is_right if judged else None} for row in rows]
        return found

    def objections(
        self, pairs: Mapping[str, Sequence[Pair]], record: Sequence[Row]
    ) -> "Objections":
        right, tried = tally(record)
        missed = {}
        for scenario, name in self.from_tests.items():
            test = self.tests[name]
            # The simulator's own error is no excuse here, as the change was fitted to these.
            found = {
                pair.metric: replace(pair, model_error=0, doubt=0).relative
                for pair in pairs[period_of(test)]
                if pair.scenario == scenario
            }
            missed[scenario] = [
                f"{metric} ({percent(found[metric].change)} against {percent(real.change)})"
                for metric, real in test.results.items()
                if metric in found and _is_right(real, found[metric]) is False
            ]
        return Objections(tried - right, tried, missed)

    def _rows(self, name: str, pairs: Mapping[str, Sequence[Pair]]) -> Iterator[Row]:
        test = self.tests[name]
        fitted = [scenario for scenario, own in self.from_tests.items() if own == name]
        scenario = test.scenario or next(iter(fitted), None)
        set_responses = any(
            row["responses"] for row in self.simulated.values() if row["test"] == name
        )
        found = {
            p.metric: p.relative for p in pairs.get(period_of(test), ()) if p.scenario == scenario
        }
        for metric, real in test.results.items():
            predicted = found.get(metric, Change())
            if not scenario and (row := self.simulated.get((name, metric))):
                predicted = Change(row["change"], row["low"], row["high"])
            yield {
                "test": name,
                "metric": metric,
                "scenario": scenario,
                "days": test.days,
                **{"real": real.change, "real_low": real.low, "real_high": real.high},
                **dict(
                    zip(("predicted", "predicted_low", "predicted_high"), predicted, strict=True)
                ),
                "was_fitted": scenario in fitted or set_responses,
                "is_right": _is_right(real, predicted),
            }


@dataclass(frozen=True)
class Objections:
    """What past tests hold against a ship."""

    wrong: int = 0  # of the tests that were not fitted to
    tried: int = 0
    missed: Mapping[str, Sequence[str]] = field(default_factory=dict)  # by scenario with from_test

    def to(self, scenario: str) -> list[str]:
        found = []
        if 2 * self.wrong > self.tried:
            found.append(
                f"The simulator missed {self.wrong} of {counted(self.tried, 'past test')}."
            )
        if missed := self.missed.get(scenario):
            found.append(f"No change to the baseline gave the test's {listed(list(missed))}.")
        return found


def tally(record: Sequence[Row]) -> tuple[int, int]:
    """Count the tests that were predicted rightly, and all that are evidence."""
    tests = {row["test"]: row["test_is_right"] for row in record if not row["was_fitted"]}
    judged = [is_right for is_right in tests.values() if is_right is not None]
    return sum(judged), len(judged)


def _is_right(real: Result, predicted: Change) -> bool | None:
    """However wide its interval, a prediction is wrong if its sign is shown to be."""
    change, low, high = predicted
    if change is None:
        return None
    if real.low * real.high > 0 and change * real.change <= 0:
        return False
    ours, theirs = (high, real.low) if change < real.change else (low, real.high)
    reach = 0 if ours is None else ours - change
    allowed = max(hypot(reach, theirs - real.change), _NEAR * abs(real.change))
    return abs(change - real.change) <= allowed
