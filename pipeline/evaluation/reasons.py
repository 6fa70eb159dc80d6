"""A verdict's reason, in a sentence."""

from collections.abc import Sequence

from pipeline.evaluation.rule import Finding, verdict
from pipeline.evaluation.settling import SEED_COUNTS, Turn
from pipeline.report.metrics import in_sentence, percent
from pipeline.report.wording import counted, listed


def evidence(findings: Sequence[Finding]) -> str:
    """What decides the verdict, or leaves it open."""
    primary, *guardrails = findings
    if failed := [finding for finding in findings if finding.outcome == "fail"]:
        return _sentence("; ".join(map(_clause, failed)))
    if verdict(findings) == "ship":
        rest = ", and every guardrail is shown to hold" if guardrails else ", with no guardrail set"
        return _sentence(_clause(primary) + rest)
    return _sentence("; ".join(_clause(f) for f in findings if f.is_primary or f.outcome == "open"))


def more_seeds(have: int, enough: int | None) -> str:
    if enough is None:
        return f"Even {SEED_COUNTS[-1]:,} seeds are unlikely to settle it."
    return (
        f"About {counted(enough - have, 'more seed')} ({enough:,} in all) would more likely than "
        "not settle it."
    )


def turns_on(finding: Finding, turn: Turn) -> str:
    return (
        f"No number of seeds would settle it, as the doubt is in an assumption: "
        f"the change in {in_sentence(finding.metric.label)} passes only where {turn.assumption} is "
        f"{'above' if turn.passes_above else 'below'} about {turn.value:.2g}."
    )


def no_difference(primary: Finding, *, is_twin: bool) -> str:
    if is_twin:
        return "Every metric is the same as in the baseline, so no number of seeds would settle it."
    return (
        f"No seed shows any change in {in_sentence(primary.metric.label)}, so more seeds are "
        "unlikely to show a gain."
    )


def undefined(findings: Sequence[Finding]) -> str:
    names = listed([in_sentence(f.metric.label) for f in findings if not f.pair])
    return f"No seed gives a value of {names} both here and in the baseline."


def _clause(finding: Finding) -> str:
    name = in_sentence(finding.metric.label)
    change = f"{name} {_change(finding)}"
    if finding.margin is None:
        words = {"pass": "shown to be better", "fail": "shown to be worse"}.get(finding.outcome)
        return f"{change}, {words or _unproven(finding)}"
    doubt = "" if finding.outcome == "fail" else "perhaps "
    return f"{change}, {doubt}past its margin of {percent(finding.margin)}"


def _unproven(finding: Finding) -> str:
    pair = finding.pair
    if pair and pair.interval and pair.interval[0] * pair.interval[1] > 0:
        if pair.deviation:
            return "not shown once corrected for the candidates that share its baseline"
        return "the same on each of too few seeds"
    return "not shown to be better or worse"


def _change(finding: Finding) -> str:
    """Relative, unless the baseline is 0."""
    pair, scale = finding.pair, finding.scale
    assert pair is not None
    mean, *ends = (
        percent(value / scale) if scale else f"{value:+.3g}"
        for value in (pair.mean, *(pair.interval or ()))
    )
    return f"{mean} ({ends[0]} to {ends[1]})" if ends and pair.deviation else mean


def _sentence(text: str) -> str:
    is_name = "_" in text.split()[0]  # a user's metric with no label
    return f"{text if is_name else text[0].upper() + text[1:]}."
