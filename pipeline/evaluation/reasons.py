"""A verdict's reason, in a few sentences."""

import re
from collections.abc import Sequence

from pipeline.evaluation.candidates import Candidate, Crash
from pipeline.evaluation.catalogue import Metric
from pipeline.evaluation.pairs import LEVEL, Pair
from pipeline.evaluation.rule import Finding, verdict
from pipeline.evaluation.settling import SEED_COUNTS, Turn
from pipeline.past_tests.designs import settling_test
from pipeline.report.metrics import PERIODS, in_sentence, percent, relative_cell
from pipeline.report.metrics import Metric as Written
from pipeline.report.wording import counted, listed, one_line

IN_THE_TEST = (
    "The doubt is in what its test leaves open, which seeds cannot settle. A larger test, or one "
    "that reports more, would narrow it."
)

_CRASH = re.compile(r"\b(raised|died)\b")  # a run can also fail by a time limit, or at its gate
_LONGEST_ERROR = 300
_MOST_COSTS = 4
_UNCORRECTED = "once corrected for the candidates that share its baseline"


def evidence(findings: Sequence[Finding], early: Pair | None) -> str:
    """The primary, and the guardrails that decide the verdict or leave it open."""
    primary, *guardrails = findings
    deciding = "fail" if verdict(findings) == "hold" else "open"
    told = [finding for finding in guardrails if finding.outcome == deciding]
    told.insert(len(told) if deciding == "fail" and primary.outcome != "fail" else 0, primary)
    text = "; ".join(_clause(finding, told[0].period) for finding in told if finding.pair)
    if verdict(findings) == "ship":
        text += (
            ", and every guardrail is within its margin"
            if guardrails
            else ", with no guardrail set"
        )
    return f"{PERIODS[told[0].period].capitalize()}: {text}.{_beside(primary, early)}"


def comparison(primary: Finding, early: Pair | None) -> str:
    """The primary's figures, with no judgement of them."""
    if not primary.pair:
        return ""
    change = f"{_name(primary)} {_change(primary, primary.pair)}"
    return f"{PERIODS[primary.period].capitalize()}: {change}.{_beside(primary, early)}"


def crashed(crash: Crash, candidate: Candidate) -> str:
    who = "It" if crash.scenario == candidate.scenario else "Its baseline"
    error = one_line(crash.error)
    error = error if len(error) <= _LONGEST_ERROR else f"{error[:_LONGEST_ERROR]}…"
    verb = "crashed" if _CRASH.search(error) else "failed"
    return (
        f"{who} {verb} on {crash.failed} of {counted(crash.seeds, 'seed')}, so there is no ship or "
        f"hold until that is mended. {error}"
    )


def seeds_needed(enough: int | None, ample: int | None) -> str:
    most = f"{SEED_COUNTS[-1]:,}"
    if enough is None:
        return f"Even {most} seeds are unlikely to settle it."
    if enough == ample:
        return f"About {enough:,} seeds in all would settle it 9 times in 10."
    return (
        f"About {enough:,} seeds in all would settle it half of the time, and 9 times in 10 takes "
        f"{f'about {ample:,}' if ample else f'over {most}'}."
    )


def costs(found: Sequence[tuple[Metric, Pair]]) -> str | None:
    named = [f"{in_sentence(one.label)} {percent(pair.relative.change)}" for one, pair in found]
    return listed(named, _MOST_COSTS) or None


def turns_on(finding: Finding, turn: Turn) -> str:
    return f"The doubt is in an assumption, which seeds cannot settle: {_passes(finding, turn)}"


def on_average(finding: Finding, turn: Turn) -> str:
    return f"That is an average over the assumptions: {_passes(finding, turn)}"


def no_difference(primary: Finding, *, is_twin: bool) -> str:
    when = PERIODS[primary.period]
    if is_twin:
        return (
            f"Every metric is the same as in the baseline {when}, so no number of seeds would "
            "settle it."
        )
    return (
        f"No seed shows any change in {_name(primary)} {when}, so more seeds are unlikely to show "
        "a gain."
    )


def undefined(findings: Sequence[Finding]) -> str:
    names = listed([_name(finding) for finding in findings if not finding.pair])
    return f"No seed gives a value of {names} both here and in the baseline."


def _name(finding: Finding) -> str:
    return in_sentence(finding.metric.label)


def _passes(finding: Finding, turn: Turn) -> str:
    return (
        f"the change in {_name(finding)} passes only where {turn.assumption} is "
        f"{'above' if turn.passes_above else 'below'} about {turn.value:.2g}. "
        f"{settling_test(turn.assumption, turn.width)}"
    ).strip()


def _beside(primary: Finding, early: Pair | None) -> str:
    if not early:
        return ""
    return f" {PERIODS['first'].capitalize()}: {_name(primary)} {_change(primary, early)}."


def _clause(finding: Finding, period: str) -> str:
    assert finding.pair is not None
    when = f" {PERIODS[finding.period]}" * (finding.period != period)
    return f"{_name(finding)} {_change(finding, finding.pair)}{when}, {_judgement(finding)}"


def _judgement(finding: Finding) -> str:
    is_shown_alone = finding.p_value <= LEVEL
    if finding.margin is not None:
        margin = f"its margin of {percent(finding.margin)}"
        if finding.outcome == "fail":
            return f"past {margin}"
        if is_shown_alone:
            return f"not shown to be within {margin} {_UNCORRECTED}"
        return f"perhaps past {margin}"
    if finding.outcome != "open":
        return f"shown to be {'better' if finding.outcome == 'pass' else 'worse'}"
    if is_shown_alone:
        return f"not shown {_UNCORRECTED}"
    if (pair := finding.pair) and pair.count > 1 and pair.mean and not pair.deviation:
        return "the same on each of too few seeds"
    return "not shown to be better or worse"


def _change(finding: Finding, pair: Pair) -> str:
    """Return the relative change, or the two levels where the base is too small for one."""
    levels = {"baseline_mean": pair.theirs.mean(), "mean": pair.ours.mean(), "seeds": pair.count}
    cell = relative_cell(Written(unit=finding.metric.unit), levels | pair.relative._asdict())
    return f"{cell.text} ({cell.interval})" if cell.interval and pair.deviation else cell.text
