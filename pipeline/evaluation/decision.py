"""eval.decision and eval.decision_metrics: ship, hold or open for each candidate."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pipeline.evaluation import reasons
from pipeline.evaluation.pairs import Pair, holm
from pipeline.evaluation.rule import Finding, Rule, verdict
from pipeline.evaluation.settling import Draws, seeds_to_settle, turning_point

Row = dict[str, Any]

_TOTALS = ("count", "hours")  # units that grow with the size of a run


@dataclass(frozen=True)
class Candidate:
    scenario: str
    baseline: str
    pairs: Mapping[str, Pair]  # by metric
    is_fitted: bool = False
    differs_in_size: bool = False
    sweep: str | None = None
    draws: Draws = field(default_factory=dict)

    def compares(self, rule: Rule) -> bool:
        findings = rule.findings(self.pairs, None, is_fitted=self.is_fitted)
        return not (self.differs_in_size and any(f.metric.unit in _TOTALS for f in findings))


def decide(candidates: Sequence[Candidate], rule: Rule) -> Iterator[tuple[Row, list[Finding]]]:
    """The primary is corrected over the candidates that share a baseline, and over nothing else."""
    families: dict[str, list[Pair]] = {}
    for candidate in candidates:
        pair = candidate.pairs.get(rule.settings.primary)
        if pair and pair.count > 1 and candidate.compares(rule):
            families.setdefault(candidate.baseline, []).append(pair)
    adjusted = {
        pair.scenario: p
        for family in families.values()
        for pair, p in zip(family, holm(family), strict=True)
    }
    for candidate in candidates:
        p_adjusted, rivals = adjusted.get(candidate.scenario), families.get(candidate.baseline, [])
        findings = rule.findings(candidate.pairs, p_adjusted, is_fitted=candidate.is_fitted)
        row = judge(candidate, findings, rule, len(rivals))
        row["reason"] = f"{row['reason']} {rule.settings.defaults_note}".strip()
        yield row, findings


def judge(candidate: Candidate, findings: Sequence[Finding], rule: Rule, rivals: int) -> Row:
    primary = findings[0]
    row = figures(primary) | {
        "scenario": candidate.scenario,
        "baseline": candidate.baseline,
        "verdict": verdict(findings),
        "primary_metric": primary.metric.name,
        "p_adjusted": primary.p_adjusted,
        "used_defaults": bool(rule.settings.defaults_note),
    }
    if not candidate.compares(rule):
        reason = "Its steps, warm-up or viewers are not its baseline's, so totals do not compare."
        return row | {"verdict": "open", "reason": reason}
    if row["verdict"] != "open":
        return row | {"reason": reasons.evidence(findings)}
    return row | _why_open(candidate, findings, rivals)


def _why_open(candidate: Candidate, findings: Sequence[Finding], rivals: int) -> Row:
    if not candidate.pairs:
        return {"reason": "No seed finished both here and in the baseline."}
    pairs = [finding.pair for finding in findings if finding.pair]
    if len(pairs) < len(findings):
        return {"reason": reasons.undefined(findings)}
    if min(pair.count for pair in pairs) < 2:
        advice = "One seed gives no interval; run at least 2 more seeds."
        return {"reason": f"{reasons.evidence(findings[:1])} {advice}"}
    if not pairs[0].differences.any():
        is_twin = not any(pair.differences.any() for pair in candidate.pairs.values())
        return {"reason": reasons.no_difference(findings[0], is_twin=is_twin)}
    evidence = reasons.evidence(findings)
    for finding in findings:
        if finding.outcome == "open" and (turn := turning_point(finding, candidate.draws)):
            reason = f"{evidence} {reasons.turns_on(finding, turn)}"
            return {"reason": reason, "turns_on": turn.assumption}
    enough = seeds_to_settle(findings, rivals)
    reason = f"{evidence} {reasons.more_seeds(max(pair.count for pair in pairs), enough)}"
    return {"reason": reason, "seeds_to_settle": enough}


def figures(finding: Finding) -> Row:
    """Its levels, and its relative change, which a baseline of 0 leaves undefined."""
    if not (pair := finding.pair):
        return {"seeds": 0}
    row: Row = {"seeds": pair.count, "baseline_mean": pair.theirs.mean(), "mean": pair.ours.mean()}
    if finding.scale:
        row["change"] = pair.mean / finding.scale
        if pair.interval:
            row["ci_low"], row["ci_high"] = (end / finding.scale for end in pair.interval)
    return row


def metric_rows(scenario: str, findings: Sequence[Finding]) -> list[Row]:
    return [
        figures(finding)
        | {
            "scenario": scenario,
            "metric": finding.metric.name,
            "role": "primary" if finding.is_primary else "guardrail",
            "margin": finding.margin,
            "outcome": finding.outcome,
        }
        for finding in findings
    ]
