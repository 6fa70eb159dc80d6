"""Where the fitted world's conclusions flip, and what their intervals are owed to."""

from collections.abc import Sequence

from pipeline.report.blocks import Block, Fold, Number, Paragraph, Row, Table, note
from pipeline.report.published import Published

_HOW_TO_READ = (
    "Logs cannot show how strongly creators and viewers respond to reward, so each seed draws "
    "reward_response and viewer_response from a range. A straight line through the seeds' "
    "differences, with the other response at its mean, shows where a difference changes its sign. "
    "Nothing is corrected for the number of lines, so up to one in twenty may cross by chance."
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
    outcomes = {row["outcome"] for row in lines}
    if outcomes <= {"too_few_seeds", "fixed"}:
        notes = (f"{row['parameter']}: {row['note']}" for row in lines)
        return [Paragraph(" ".join(dict.fromkeys(notes)))]
    tables = [("Tipping points", _tipping_points(published, _by_metric(lines, "parameter")))]
    if shares := published.rows("interval_shares"):
        tables.append(
            ("What the intervals are owed to", _shares(published, _by_metric(shares, "source")))
        )
    shown = [Fold(title, [one]) if len(one.rows) > _MOST_ROWS else one for title, one in tables]
    return [note(_HOW_TO_READ), *shown]


def _by_metric(rows: Sequence[Row], key: str) -> ByMetric:
    found: ByMetric = {}
    for row in rows:
        found.setdefault((row["scenario"], row["metric"]), {})[row[key]] = row
    return found


def _tipping_points(published: Published, lines: ByMetric) -> Table:
    parameters = sorted({parameter for own in lines.values() for parameter in own})
    return Table(
        "tipping-points",
        "Each scenario against its baseline, on the metrics of its verdict and any that reaches 0.",
        ["Scenario", "Metric", *parameters],
        [
            [
                published.label(name),
                published.metrics[metric].label,
                *(_said(own[p]) for p in parameters),
            ]
            for (name, metric), own in lines.items()
        ],
        list(dict.fromkeys(name for name, _ in lines)),
    )


def _said(line: Row) -> str:
    if line["value"] is None:
        return str(line["note"])
    return f"{line['note']} 95% interval: {line['ci_low']:.2f} to {line['ci_high']:.2f}."


def _shares(published: Published, shares: ByMetric) -> Table:
    return Table(
        "interval-shares",
        "Shares of each difference's variance over seeds. Bold is more than chance would give; "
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
