"""eval.sweep_choice: a sweep's best value, chosen on some seeds and confirmed on the others.

The best of several noisy figures is too high, so the seeds that chose it are no part of its figure.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from pipeline.evaluation import reasons
from pipeline.evaluation.decision import Candidate, Row, judge
from pipeline.evaluation.rule import Finding, Rule


def choose_in_sweeps(
    candidates: Sequence[Candidate], rule: Rule, held: Collection[str]
) -> Iterator[Row]:
    """`held` names the candidates whose verdict on all seeds is hold."""
    sweeps: dict[tuple[str, str], list[Candidate]] = {}
    for one in candidates:
        if one.sweep and rule.settings.primary in one.pairs and one.compares(rule):
            sweeps.setdefault((one.sweep, one.baseline), []).append(one)
    for (sweep, baseline), rivals in sweeps.items():
        if len(rivals) > 1:
            row = {"sweep": sweep, "baseline": baseline, "candidates": len(rivals)}
            yield row | _choose(rivals, rule, held)


def _choose(rivals: Sequence[Candidate], rule: Rule, held: Collection[str]) -> Row:
    primary = rule.settings.primary
    seeds = sorted({seed for one in rivals for seed in one.pairs[primary].seeds.tolist()})
    choosing, fresh = seeds[: len(seeds) // 2], seeds[len(seeds) // 2 :]
    counts = {"choosing_seeds": len(choosing), "fresh_seeds": len(fresh)}
    if not choosing:
        reason = "One seed cannot both choose a value and confirm it; run 4 seeds or more."
        return counts | {"verdict": "open", "reason": reason}
    found = [(one, _findings(_on(one, choosing), rule)) for one in rivals]
    passing = [(one, findings) for one, findings in found if _is_within_margins(findings)]
    if not passing:
        reason = "No value is within every guardrail on the seeds that choose, so none is chosen."
        is_refused = all(one.scenario in held for one in rivals)
        return counts | {"verdict": "hold" if is_refused else "open", "reason": reason}
    best, _ = max(passing, key=lambda entry: _merit(entry[1]))
    confirming = _on(best, fresh)
    findings = _findings(confirming, rule)
    row: Row = counts | judge(confirming, findings, rule, rivals=1)
    if best.scenario in held and row["verdict"] != "hold":
        reason = f"{reasons.evidence(findings[:1])} On all the seeds it is held."
        return row | {"verdict": "hold", "reason": reason}
    # Only every other new seed would be a fresh one.
    if enough := row.get("seeds_to_settle"):
        row["reason"] = f"{reasons.evidence(findings)} {reasons.more_seeds(len(seeds), 2 * enough)}"
    return row


def _on(candidate: Candidate, seeds: Collection[int]) -> Candidate:
    pairs = {metric: pair.on(seeds) for metric, pair in candidate.pairs.items()}
    return replace(candidate, pairs={metric: pair for metric, pair in pairs.items() if pair.count})


def _findings(candidate: Candidate, rule: Rule) -> list[Finding]:
    """Uncorrected, since only one value is tested on the fresh seeds."""
    primary = candidate.pairs.get(rule.settings.primary)
    p_value = primary.p_value if primary else None
    return rule.findings(candidate.pairs, p_value, is_fitted=candidate.is_fitted)


def _is_within_margins(findings: Sequence[Finding]) -> bool:
    return all(f.pair and (f.is_primary or f.slack(f.pair.mean) >= 0) for f in findings)


def _merit(findings: Sequence[Finding]) -> float:
    primary = findings[0]
    return primary.slack(primary.pair.mean) if primary.pair else 0.0
