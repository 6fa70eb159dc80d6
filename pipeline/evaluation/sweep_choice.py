"""eval.sweep_choice: a sweep's best value, by the verdicts of eval.decision.

Those verdicts are already corrected for the number of values, so choosing among them needs no
second test. The best of several noisy figures is still too high, so the gain is also estimated by
choosing on half of the seeds and measuring on the others.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from pipeline.evaluation.candidates import Candidate
from pipeline.evaluation.decision import Row
from pipeline.evaluation.reasons import seeds_needed
from pipeline.evaluation.rule import Rule


def choose_in_sweeps(
    candidates: Sequence[Candidate], rule: Rule, decided: Mapping[str, Row]
) -> Iterator[Row]:
    """`decided` has the rows of eval.decision, by scenario."""
    for (sweep, baseline), rivals in _sweeps(candidates, rule).items():
        row = {"sweep": sweep, "baseline": baseline, "candidates": len(rivals)}
        yield row | _choose(rivals, rule, decided) | _on_fresh_seeds(rivals, rule)


def keep_one_advice(
    candidates: Sequence[Candidate], rule: Rule, decided: Mapping[str, Row]
) -> None:
    """Take the advice on seeds out of the reasons of all but a sweep's most promising value."""
    primary = rule.metrics[rule.settings.primary]
    for rivals in _sweeps(candidates, rule).values():
        ranked = sorted(rivals, key=lambda one: -primary.sign * one.pairs[primary.name].mean)
        rows = [decided[one.scenario] for one in ranked]
        rows = [row for row in rows if "seeds_to_settle" in row]
        chosen = _choose(rivals, rule, decided).get("scenario")
        for row in [row for row in rows if row["scenario"] != chosen] if chosen else rows[1:]:
            advice = seeds_needed(row["seeds_to_settle"], row["seeds_to_settle_high"])
            row["reason"] = row["reason"].replace(f" {advice}", "")


def _sweeps(candidates: Sequence[Candidate], rule: Rule) -> dict[tuple[str, str], list[Candidate]]:
    """Group those that are judged by sweep and baseline."""
    sweeps: dict[tuple[str, str], list[Candidate]] = {}
    for one in candidates:
        if one.sweep and rule.settings.primary in one.pairs and one.is_judged:
            sweeps.setdefault((one.sweep, one.baseline), []).append(one)
    return {key: rivals for key, rivals in sweeps.items() if len(rivals) > 1}


def _choose(rivals: Sequence[Candidate], rule: Rule, decided: Mapping[str, Row]) -> Row:
    verdicts = {one.scenario: decided[one.scenario]["verdict"] for one in rivals}
    for verdict in ("ship", "open"):
        if best := _best([one for one in rivals if verdicts[one.scenario] == verdict], rule):
            reason = decided[best.scenario]["reason"]
            return {"scenario": best.scenario, "verdict": verdict, "reason": reason}
    if set(verdicts.values()) == {"hold"}:
        return {"verdict": "hold", "reason": "Every value is held."}
    reason = "So far, no value improves the primary metric within the guardrails."
    return {"verdict": "open", "reason": reason}


def _best(rivals: Sequence[Candidate], rule: Rule) -> Candidate | None:
    """Return the greatest mean gain within every margin, or None if doing nothing is better."""
    gains = []
    for one in rivals:
        primary, *guardrails = rule.findings(one.pairs, is_fitted=one.is_fitted)
        if primary.slack > 0 and all(finding.pair and finding.slack >= 0 for finding in guardrails):
            gains.append((primary.slack, one))
    return max(gains, key=lambda entry: entry[0])[1] if gains else None


def _on_fresh_seeds(rivals: Sequence[Candidate], rule: Rule) -> Row:
    primary = rule.settings.primary
    seeds = sorted({seed for one in rivals for seed in one.pairs[primary].seeds.tolist()})
    choosing, fresh = seeds[: len(seeds) // 2], seeds[len(seeds) // 2 :]
    counts: Row = {"choosing_seeds": len(choosing), "fresh_seeds": len(fresh)}
    if not (best := _best([_on(one, choosing) for one in rivals], rule)):
        return counts
    whole = next(one for one in rivals if one.scenario == best.scenario)
    return counts | whole.pairs[primary].on(fresh).relative._asdict()


def _on(candidate: Candidate, seeds: Collection[int]) -> Candidate:
    pairs = {metric: pair.on(seeds) for metric, pair in candidate.pairs.items()}
    return replace(candidate, pairs={metric: pair for metric, pair in pairs.items() if pair.count})
