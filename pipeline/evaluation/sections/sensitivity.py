"""Where the fitted world's conclusions flip."""

from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter

from pipeline.report.blocks import Block, Fold, Paragraph, Row, Table, note
from pipeline.report.metrics import PERIODS, percent
from pipeline.report.published import Published
from pipeline.report.wording import listed

_HOW_TO_READ = (
    "Data cannot show how strongly creators and viewers respond, so each seed draws the responses, "
    "and some other assumptions, from their ranges. A straight line through the seeds' changes, "
    "along each, shows where a change crosses 0 or its guardrail's margin. Up to one row in twenty "
    "may cross by chance. eval.interval_shares says what each interval is owed to."
)
_MOST_ROWS = 12  # longer tables are folded away


def sensitivity(published: Published) -> list[Block]:
    if not (lines := published.rows("tipping_points")):
        return []
    varied = [row for row in lines if row["outcome"] != "fixed"]
    if all(row["outcome"] == "too_few_seeds" for row in varied):
        return [Paragraph(varied[0]["note"] if varied else "No assumption was varied.")]
    table = _tipping_points(published, lines)
    is_long = len(table.rows) > _MOST_ROWS
    return [note(_HOW_TO_READ), Fold("Tipping points", [table]) if is_long else table]


def _tipping_points(published: Published, lines: Sequence[Row]) -> Table:
    limits = groupby(lines, itemgetter("scenario", "metric", "margin"))
    return Table(
        "tipping-points",
        f"Each scenario against its baseline {PERIODS[lines[0]['period']]}, on the metrics of its "
        "verdict and any that reaches 0.",
        ["Scenario", "Metric", "Against", "Along the assumptions"],
        [
            [
                published.label(name),
                published.metrics[metric].label,
                "0" if margin is None else f"margin {percent(margin)}",
                _said(list(own)),
            ]
            for (name, metric, margin), own in limits
        ],
        list(dict.fromkeys(row["scenario"] for row in lines)),
    )


def _said(lines: Sequence[Row]) -> str:
    """Each crossing in full, and the other assumptions by name."""
    sentences = [
        f"{row['parameter']}: {row['note']} 95% interval: {row['ci_low']:.2f} to "
        f"{row['ci_high']:.2f}."
        for row in lines
        if row["value"] is not None
    ]
    varied = [row for row in lines if row["outcome"] != "fixed"]
    for outcome, words in (("holds", "It holds along"), ("unclear", "Unclear along")):
        if names := [row["parameter"] for row in varied if row["outcome"] == outcome]:
            which = "every one" if len(names) == len(varied) > 1 else listed(names)
            sentences.append(f"{words} {which}.")
    return " ".join(sentences) or (varied[0]["note"] if varied else "None was varied.")
