"""Where the fitted world's conclusions flip, and what their intervals are owed to."""

from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter

from pipeline.report.blocks import Block, Fold, Number, Paragraph, Row, Table, note
from pipeline.report.metrics import PERIODS, percent
from pipeline.report.published import Published
from pipeline.report.wording import listed

_HOW_TO_READ = (
    "Data cannot show how strongly creators and viewers respond, so each seed draws the responses, "
    "and some other assumptions, from their ranges. A straight line through the seeds' changes, "
    "along each, shows where a change crosses 0 or its guardrail's margin. Up to one row in twenty "
    "may cross by chance."
)
_SOURCES = {
    "responses": "Responses",
    "fitted_parameters": "Fitted parameters",
    "cohort": "Creator cohort",
    "events": "Events and the rest",
}
_MOST_ROWS = 12  # longer tables are folded away

ByMetric = dict[tuple[str, str], dict[str, Row]]


def sensitivity(published: Published) -> list[Block]:
    if not (lines := published.rows("tipping_points")):
        return []
    varied = [row for row in lines if row["outcome"] != "fixed"]
    if all(row["outcome"] == "too_few_seeds" for row in varied):
        return [Paragraph(varied[0]["note"] if varied else "No assumption was varied.")]
    tables = [("Tipping points", _tipping_points(published, lines))]
    if shares := published.rows("interval_shares"):
        tables.append(("What the intervals are owed to", _shares(published, _by_metric(shares))))
    shown = [Fold(title, [one]) if len(one.rows) > _MOST_ROWS else one for title, one in tables]
    return [note(_HOW_TO_READ), *shown]


def _by_metric(rows: Sequence[Row]) -> ByMetric:
    found: ByMetric = {}
    for row in rows:
        found.setdefault((row["scenario"], row["metric"]), {})[row["source"]] = row
    return found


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


def _shares(published: Published, shares: ByMetric) -> Table:
    return Table(
        "interval-shares",
        "Shares of each change's variance over seeds. Bold is more than chance would give; "
        "below 30 seeds all are rough. The rest includes which viewers and which hidden appeals "
        "a seed drew, and any source that the seeds are too few for.",
        ["Scenario", "Metric", *_SOURCES.values()],
        [
            [
                published.label(name),
                published.metrics[metric].label,
                *(_share(own[s]) for s in _SOURCES),
            ]
            for (name, metric), own in shares.items()
        ],
        list(dict.fromkeys(name for name, _ in shares)),
    )


def _share(row: Row) -> Number:
    if row["share"] is None:
        return Number("too few seeds")
    is_shown = row["p_value"] is not None and row["p_value"] <= 0.05
    return Number(f"{row['share']:.0%}", is_established=is_shown)
