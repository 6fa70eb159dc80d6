"""Which differences are established and which are open, in plain sentences."""

from collections import Counter
from collections.abc import Callable, Sequence

from pipeline.report.comparison import Difference
from pipeline.report.wording import counted, listed

_MANY_SEEDS = 1000  # an estimate beyond this only says that the difference is tiny


def overall(rows: Sequence[Difference]) -> str:
    verdicts = Counter(row.verdict for row in rows)
    if verdicts["one seed"] == len(rows):
        return "No difference can be established from one seed. Set seeds to 3 or more."
    counts = {
        "established after correcting for many comparisons": verdicts["higher"] + verdicts["lower"],
        "open": verdicts["open"],
        "exactly 0 on every seed": verdicts["identical"],
        "untested, with one seed": verdicts["one seed"],
    }
    parts = [
        f"{count or 'none'} {'are' if count > 1 else 'is'} {words}"
        for words, count in counts.items()
        if count or words.startswith("established")
    ]
    return f"Of {counted(len(rows), 'difference')} from a baseline, {listed(parts)}."


def about_scenario(rows: Sequence[Difference]) -> str:
    """From one scenario's rows."""
    if all(row.verdict == "identical" for row in rows):
        return "Every metric is identical on every seed."
    changes = [
        f"it {verb} {listed(found)}"
        for verdict, verb in (("higher", "raises"), ("lower", "lowers"))
        if (
            found := [f"{r.unit.in_sentence} by {_amount(r)}" for r in rows if r.verdict == verdict]
        )
    ]
    sentences = [
        f"Established: {'; '.join(changes)}." if changes else "No difference is established."
    ]
    if found := [f"{r.unit.in_sentence} ({_to_settle(r)})" for r in rows if r.verdict == "open"]:
        sentences.append(f"Open, with the seeds that would settle each: {listed(found)}.")
    if found := [row.unit.in_sentence for row in rows if _lost_to_correction(row)]:
        sentences.append(f"Without the correction, {listed(found)} would have passed.")
    if found := [row.unit.in_sentence for row in rows if row.verdict == "identical"]:
        sentences.append(f"Identical: {listed(found)}.")
    if found := [row.unit.in_sentence for row in rows if row.verdict == "one seed"]:
        what = "any metric" if len(found) == len(rows) else listed(found)
        sentences.append(f"One seed gives no interval for {what}.")
    return " ".join(sentences)


def about_metric(rows: Sequence[Difference], label: Callable[[str], str]) -> str:
    """From one metric's rows, where scenarios are too many to take one by one."""
    sentences = []
    for verdict in ("higher", "lower"):
        if found := [row for row in rows if row.verdict == verdict]:
            most = max(found, key=lambda row: abs(row.difference))
            where = f"{counted(len(found), 'scenario')}, most in " if len(found) > 1 else ""
            sentences.append(
                f"Established as {verdict} in {where}{label(most.scenario)}, by {_amount(most)}."
            )
    if not sentences:
        sentences.append("No difference is established.")
    if found := [row for row in rows if row.verdict == "open"]:
        sentences.append(f"Open in {len(found)}; {_to_settle_many(found)}.")
    for verdict, words in (("identical", "Identical"), ("one seed", "Untested, with one seed,")):
        if count := sum(row.verdict == verdict for row in rows):
            sentences.append(f"{words} in {count}.")
    return " ".join(sentences)


def _amount(row: Difference) -> str:
    text = row.unit.format(abs(row.difference)) + (" bits" if row.unit.unit == "bits" else "")
    if row.unit.unit == "count" and row.baseline_mean:
        return f"{text} ({abs(row.difference) / row.baseline_mean:.1%})"
    return text


def _is_within_reach(row: Difference) -> bool:
    return row.seeds_to_settle is not None and row.seeds_to_settle <= _MANY_SEEDS


def _to_settle(row: Difference) -> str:
    return f"about {row.seeds_to_settle}" if _is_within_reach(row) else f"over {_MANY_SEEDS:,}"


def _to_settle_many(rows: Sequence[Difference]) -> str:
    needs = sorted(row.seeds_to_settle or 0 for row in rows if _is_within_reach(row))
    if not needs:
        return f"even {_MANY_SEEDS:,} seeds would not settle {'it' if len(rows) == 1 else 'any'}"
    enough = needs[(len(needs) - 1) // 2]
    settled = sum(need <= enough for need in needs)
    which = "it" if len(rows) == 1 else "all" if settled == len(rows) else f"{settled} of those"
    return f"about {enough} seeds would settle {which}"


def _lost_to_correction(row: Difference) -> bool:
    return row.verdict == "open" and row.p_value is not None and row.p_value <= 0.05
