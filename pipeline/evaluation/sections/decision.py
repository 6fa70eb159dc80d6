"""Each candidate's verdict, and its primary metric and guardrails as relative changes."""

from collections.abc import Sequence

from pipeline.report.blocks import Block, Fold, Named, Number, Paragraph, Row, Table
from pipeline.report.describing import describe
from pipeline.report.metrics import PERIODS, Metric, percent, relative_cell
from pipeline.report.published import Published
from pipeline.report.verdicts import FINDINGS
from pipeline.report.wording import in_batches, listed, span

Criterion = tuple[str, float | None]  # a metric, and its margin unless it is the primary

MOST_COLUMNS = 4
ON_FIRST_PAGE = 4  # candidates
_IN_VIEW = 8  # candidates


def verdicts(published: Published) -> list[Block]:
    """What the first page has no room for."""
    found = published.verdicts
    if not found.candidates:
        return []
    each: list[Block] = [Paragraph(text, lead) for lead, text in map(found.about, found.candidates)]
    sweeps = [Paragraph(text, lead) for lead, text in map(found.about_sweep, found.sweeps)]
    batches = in_batches(criteria(published, found.candidates), MOST_COLUMNS)
    is_on_first_page = len(found.candidates) <= ON_FIRST_PAGE and len(batches) == 1
    tables = [
        candidates(published, found.candidates, f"verdicts-{number}", columns)
        for number, columns in enumerate([] if is_on_first_page else batches, start=1)
    ]
    rule = (
        "Ship means that the primary metric is shown to be better, and every guardrail to be "
        "within its margin. Hold means that the primary is shown to be worse, or a guardrail past "
        "its margin. A ship is corrected over the candidates that share a baseline, guardrails "
        "included. Set the metrics and the period under [decision]."
    )
    return [
        Paragraph(rule, is_note=True),
        *each[:_IN_VIEW],
        *([Fold("The other candidates", each[_IN_VIEW:])] if each[_IN_VIEW:] else []),
        *([Fold("The best of each sweep", sweeps)] if sweeps else []),
        *([Fold("Every candidate and guardrail", tables)] if tables else []),
    ]


def candidates(
    published: Published, rows: Sequence[Row], name: str, columns: Sequence[Criterion]
) -> Table:
    names = [row["scenario"] for row in rows]
    judged = {(row["scenario"], row["metric"], row["margin"]): row for row in published.judged}
    baselines = list(dict.fromkeys(row["baseline"] for row in rows))
    seeds = span([row["seeds"] for row in rows if row["seeds"]] or [0], "seed")
    failed = {
        run["scenario"] for run in published.rows("missing_runs") if run["status"] == "failed"
    }
    against = [f"{published.label(one)} ({describe(published, one)})" for one in baselines]
    return Table(
        name,
        f"Relative changes {PERIODS[rows[0]['period']]} against {listed(against, 2)}, with 95% "
        f"intervals over {seeds}. A guardrail is within its margin, past it, or open.",
        [
            "Candidate",
            "Verdict",
            *(_heading(published.metrics[m], margin) for m, margin in columns),
        ],
        [
            [
                Named(
                    published.label(row["scenario"]),
                    f"Against {published.label(row['baseline'])}: " * (len(baselines) > 1)
                    + describe(published, row["scenario"]),
                ),
                _verdict(row, failed),
                *(
                    _judged(
                        published,
                        metric,
                        judged.get((row["scenario"], metric, margin)),
                        row,
                    )
                    for metric, margin in columns
                ),
            ]
            for row in rows
        ],
        [*names, *baselines],
        stacks=True,
    )


def criteria(published: Published, candidates: Sequence[Row]) -> list[Criterion]:
    """The primary comes first. Of too many for one table, those that do not pass come next."""
    rows = [
        row for one in candidates for row in published.judged if row["scenario"] == one["scenario"]
    ]
    columns = list(dict.fromkeys((row["metric"], row["margin"]) for row in rows))
    if len(columns) > MOST_COLUMNS:
        doubtful = [(row["metric"], row["margin"]) for row in rows if row["outcome"] != "pass"]
        return list(dict.fromkeys([columns[0], *doubtful, *columns]))
    return columns


def _verdict(row: Row, failed: set[str]) -> Named:
    why = "a run failed" if failed & {row["scenario"], row["baseline"]} else "compared only"
    detail = "a control" if row["is_control"] else "" if row["is_judged"] else why
    return Named(row["verdict"], detail, row["verdict"])


def _heading(metric: Metric, margin: float | None) -> str:
    role = "primary" if margin is None else f"margin {percent(margin)}"
    return f"{metric.label}\n{metric.better}, {role}"


def _judged(published: Published, metric: str, row: Row | None, decided: Row) -> Number:
    cell = relative_cell(published.metrics[metric], row)
    if not row or not row["seeds"]:
        return cell
    details = [cell.interval] if cell.interval else []
    if row["period"] != decided["period"]:
        details.append(PERIODS[row["period"]])
    if row["role"] == "primary":
        details += _early(published, metric, decided["scenario"])
    text = f"{cell.text} {FINDINGS.get((row['role'], row['outcome']), '')}".strip()
    return Number(text, interval="; ".join(details), tone=row["outcome"] or "")


def _early(published: Published, metric: str, scenario: str) -> list[str]:
    """Return what its A/B test saw, or with no rollout, the first two weeks."""
    trials = [row for row in published.rows_of("ab_test", scenario) if row["metric"] == metric]
    return [f"A/B test {percent(row['ab_difference'])}" for row in trials] or [
        f"first two weeks {relative_cell(published.metrics[metric], row).text}"
        for row in published.rows_of("changes", scenario)
        if (row["metric"], row["period"]) == (metric, "first")
    ]
