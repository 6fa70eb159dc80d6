"""Which differences are established and which are open, in plain sentences."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from pipeline.report.comparison import Difference
from pipeline.report.metrics import percent
from pipeline.report.wording import counted, listed

_ESTABLISHED = ("better", "worse", "higher", "lower")  # the last two where there is no direction


def overall(rows: Sequence[Difference]) -> str:
    findings = Counter(row.finding for row in rows)
    if findings["one seed"] == len(rows):
        return "No difference can be established from one finished seed."
    established = sum(findings[finding] for finding in _ESTABLISHED)
    counts = {
        "established after correcting for many comparisons": established,
        "unclear": findings["unclear"],
        "exactly 0 on every seed": findings["identical"],
        "untested, with one seed": findings["one seed"],
    }
    parts = [
        f"{count or 'none'} {'are' if count > 1 else 'is'} {words}"
        for words, count in counts.items()
        if count or words.startswith("established")
    ]
    return f"Of {counted(len(rows), 'difference')} from a baseline, {listed(parts)}."


def about_scenario(rows: Sequence[Difference]) -> str:
    """From one scenario's rows."""
    if all(row.finding == "identical" for row in rows):
        return "Every metric is identical on every seed."
    if all(row.finding == "one seed" for row in rows):
        return "One seed gives no interval for any metric."
    sentences = [
        f"{finding.capitalize()}: {'; '.join(found)}."
        for finding in _ESTABLISHED
        if (found := [f"{r.unit.in_sentence}, {_levels(r)}" for r in rows if r.finding == finding])
    ]
    return " ".join(sentences) or "No difference is established."


def about_metric(
    rows: Sequence[Difference], label: Callable[[str], str], watches: Mapping[str, float | None]
) -> str:
    """From one metric's rows, for many scenarios. `watches` has each one's relative change."""
    sentences = []
    for finding in _ESTABLISHED:
        if not (found := [row for row in rows if row.finding == finding]):
            continue
        most = max(found, key=lambda row: abs(row.difference))
        where = f"{counted(len(found), 'scenario')}, most in " if len(found) > 1 else ""
        sentences.append(
            f"{finding.capitalize()} in {where}{label(most.scenario)}: {_levels(most)}."
        )
        cheapest = max(found, key=lambda row: watches.get(row.scenario) or 0)
        if finding == "better" and cheapest is not most and most.metric != "user_welfare":
            sentences.append(
                f"Cheapest in {label(cheapest.scenario)}: {_levels(cheapest)}, with watches "
                f"{percent(watches.get(cheapest.scenario))}."
            )
    return " ".join(sentences) or "No difference is established."


def _levels(row: Difference) -> str:
    text = row.unit.from_to(row.baseline_mean, row.baseline_mean + row.difference)
    is_amount = row.unit.unit in ("count", "hours") and row.change is not None
    return f"{text} ({percent(row.change)})" if is_amount else text
