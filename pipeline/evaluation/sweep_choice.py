"""eval.sweep_choice: a sweep's best value, chosen on some seeds and confirmed on the others.

The best of several noisy figures is too high, so the seeds that chose it are no part of its figure.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from pipeline.evaluation import reasons
from pipeline.evaluation.candidates import Candidate
from pipeline.evaluation.decision import Row, judge
from pipeline.evaluation.pairs import LEVEL
from pipeline.evaluation.rule import Finding, Rule


def choose_in_sweeps(
    candidates: Sequence[Candidate], rule: Rule, held: Collection[str]
) -> Iterator[Row]:
    """`held` names the candidates whose verdict on all seeds is hold."""
    sweeps: dict[tuple[str, str], list[Candidate]] = {}
    for one in candidates:
        if one.sweep and rule.settings.primary in one.pairs and one.is_judged:
            sweeps.setdefault((one.sweep, one.baseline), []).append(one)
    sweeps = {key: rivals for key, rivals in sweeps.items() if len(rivals) > 1}
    sharing = Counter(baseline for _, baseline in sweeps)
    for (sweep, baseline), rivals in sweeps.items():
        row = {"sweep": sweep, "baseline": baseline, "candidates": len(rivals)}
        yield row | _choose(rivals, rule, held, LEVEL / sharing[baseline])


def _choose(rivals: Sequence[Candidate], rule: Rule, held: Collection[str], level: float) -> Row:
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
    best, _ = max(passing, key=lambda entry: entry[1][0].slack)
    confirming = _on(best, fresh)
    findings = _findings(confirming, rule, level)
    row: Row = counts | judge(confirming, findings)
    if best.scenario in held and row["verdict"] != "hold":
        reason = f"{reasons.comparison(findings[0], confirming.early)} On all the seeds it is held."
        return row | {"verdict": "hold", "reason": reason}
    # Only every other new seed would be a fresh one.
    if enough := row.get("seeds_to_settle"):
        evidence = reasons.evidence(findings, confirming.early)
        row["reason"] = f"{evidence} {reasons.more_seeds(len(seeds), 2 * enough)}"
    return row


def _on(candidate: Candidate, seeds: Collection[int]) -> Candidate:
    pairs = {metric: pair.on(seeds) for metric, pair in candidate.pairs.items()}
    early = candidate.early.on(seeds) if candidate.early else None
    return replace(
        candidate,
        pairs={metric: pair for metric, pair in pairs.items() if pair.count},
        early=early if early and early.count else None,
    )


def _findings(candidate: Candidate, rule: Rule, level: float = LEVEL) -> list[Finding]:
    """Only one value of each sweep is tested on the fresh seeds."""
    primary = candidate.pairs.get(rule.settings.primary)
    p_value = primary.p_value if primary else None
    return rule.findings(
        candidate.pairs, is_fitted=candidate.is_fitted, level=level, p_adjusted=p_value
    )


def _is_within_margins(findings: Sequence[Finding]) -> bool:
    return all(f.pair and (f.is_primary or f.slack >= 0) for f in findings)
