"""The rule of a verdict: what each metric must show, and whether it has."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pipeline.evaluation.catalogue import Metric
from pipeline.evaluation.pairs import LEVEL, Pair
from pipeline.evaluation.settings import DecisionSettings


@dataclass(frozen=True)
class Finding:
    """One metric of one candidate, held against its limit."""

    metric: Metric
    margin: float | None  # the worst relative change allowed; None for the primary
    pair: Pair | None  # None where the metric is undefined
    p_adjusted: float | None = None  # the primary's

    @property
    def is_primary(self) -> bool:
        return self.margin is None

    @property
    def scale(self) -> float:
        """What a change is relative to."""
        return abs(float(self.pair.theirs.mean())) if self.pair else 0.0

    @property
    def limit(self) -> float:
        """As a difference from the baseline."""
        return (self.margin or 0) * self.scale

    def slack(self, difference: float) -> float:
        """How far a difference is on the good side of the limit."""
        return self.metric.sign * (difference - self.limit)

    @property
    def outcome(self) -> str:
        """pass, fail or open."""
        pair = self.pair
        if not (pair and pair.interval):
            return "open"
        if self.is_primary:
            is_shown = self.p_adjusted is not None and self.p_adjusted <= LEVEL
            return "open" if not is_shown else "pass" if self.slack(pair.mean) > 0 else "fail"
        if pair.count == 2 and pair.mean and not pair.deviation:
            return "open"  # two counts are often equal by chance, and leave the interval no width
        worst, best = sorted(map(self.slack, pair.interval))
        return "pass" if worst >= 0 else "fail" if best < 0 else "open"


def verdict(findings: Sequence[Finding]) -> str:
    outcomes = {finding.outcome for finding in findings}
    return "hold" if "fail" in outcomes else "open" if "open" in outcomes else "ship"


@dataclass(frozen=True)
class Rule:
    settings: DecisionSettings
    metrics: Mapping[str, Metric]

    def findings(
        self, pairs: Mapping[str, Pair], p_adjusted: float | None, *, is_fitted: bool
    ) -> list[Finding]:
        """The primary comes first. `pairs` is by metric."""
        primary = self.settings.primary
        return [
            Finding(self.metrics[primary], None, pairs.get(primary), p_adjusted),
            *(
                Finding(self.metrics[name], margin, pairs.get(name))
                for name, margin in self.settings.margins(is_fitted=is_fitted).items()
            ),
        ]
