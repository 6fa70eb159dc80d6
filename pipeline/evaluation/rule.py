"""The rule of a verdict: what each metric must show, and whether it has."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from pipeline.evaluation.catalogue import Metric
from pipeline.evaluation.pairs import LEVEL, Pair
from pipeline.evaluation.settings import DecisionSettings


@dataclass(frozen=True)
class Finding:
    """One metric of one candidate, held against its limit."""

    metric: Metric
    period: str
    margin: float | None  # the worst relative change allowed; None for the primary
    pair: Pair | None  # None where the metric is undefined
    level: float = LEVEL  # the greatest p-value that passes
    p_adjusted: float | None = None  # the primary's, by which it fails

    @property
    def is_primary(self) -> bool:
        return self.margin is None

    @property
    def role(self) -> str:
        return "primary" if self.is_primary else "guardrail"

    @property
    def limit(self) -> float:
        """On the pair's scale."""
        return self.pair.scale.of(self.margin or 0) if self.pair else 0.0

    @property
    def slack(self) -> float:
        """How far the mean change is on the good side of the limit."""
        return self.metric.sign * (self.pair.mean - self.limit) if self.pair else 0.0

    @property
    def p_value(self) -> float:
        """Two-sided, against the limit."""
        pair = self.pair
        if not pair or pair.count < 2:
            return 1.0
        if self.is_primary or pair.deviation:
            return pair.p_value_on(pair.count, self.limit)
        # Two counts are often equal by chance, and leave the interval no width.
        return 1.0 if pair.count == 2 and pair.mean else 0.0

    @property
    def p_to_pass(self) -> float:
        return self.p_value if self.slack >= 0 else 1.0

    @property
    def outcome(self) -> str:
        """pass, fail or open."""
        if self.slack >= 0:
            return "pass" if self.p_value <= self.level else "open"
        p_value = self.p_adjusted if self.is_primary else self.p_value
        return "fail" if p_value is not None and p_value <= LEVEL else "open"


def verdict(findings: Sequence[Finding]) -> str:
    outcomes = {finding.outcome for finding in findings}
    return "hold" if "fail" in outcomes else "open" if "open" in outcomes else "ship"


@dataclass(frozen=True)
class Rule:
    settings: DecisionSettings
    metrics: Mapping[str, Metric]
    whole_run_only: Collection[str] = ()  # metrics that have no value for a period

    def period(self, metric: str) -> str:
        return "all" if metric in self.whole_run_only else self.settings.period

    def findings(
        self,
        pairs: Mapping[str, Pair],
        *,
        is_fitted: bool,
        level: float = LEVEL,
        p_adjusted: float | None = None,
    ) -> list[Finding]:
        """The primary comes first. `pairs` is by metric."""
        margins = self.settings.margins(is_fitted=is_fitted)
        return [
            Finding(
                self.metrics[name], self.period(name), margin, pairs.get(name), level, p_adjusted
            )
            for name, margin in [(self.settings.primary, None), *margins.items()]
        ]
