"""Each candidate's verdict, and its primary metric and guardrails as relative changes."""

from collections.abc import Iterable, Sequence

from pipeline.report.blocks import Block, Fold, Named, Number, Paragraph, Row, Table
from pipeline.report.describing import describe
from pipeline.report.metrics import PERIODS, Metric, percent, relative_cell
from pipeline.report.published import Published
from pipeline.report.verdicts import MARKS
from pipeline.report.wording import in_batches, listed, span

Criterion = tuple[str, float | None]  # a metric, and its margin unless it is the primary

MOST_COLUMNS = 4
_PERIODS = {"first": "First two weeks", "middle": "Middle", "end": "Last quarter"}
_IN_VIEW = 8  # candidates


def verdicts(published: Published) -> list[Block]:
    """What the first page has no room for."""
    found = published.verdicts
    if not found.candidates:
        return []
    each: list[Block] = [
        Paragraph(row["reason"], f"{found.against(row)}: {row['verdict']}.")
        for row in found.candidates
    ]
    sweeps = [Paragraph(text, lead) for lead, text in map(found.about_sweep, found.sweeps)]
    periods = [
        Fold(
            found.against(row),
            [by_period(published, row["scenario"], f"periods-{number}", published.metrics)],
        )
        for number, row in enumerate(found.candidates, start=1)
        if row["scenario"] in published.impacts
    ]
    tables = [
        candidates(published, found.candidates, f"verdicts-{number}", columns)
        for number, columns in enumerate(
            in_batches(criteria(published, found.candidates), MOST_COLUMNS), start=1
        )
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
        Fold("Every candidate and guardrail", tables),
        *([Fold("Every metric, by period", periods)] if periods else []),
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
        f"intervals over {seeds}.",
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
                        published.metrics[metric],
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


def by_period(published: Published, scenario: str, name: str, metrics: Iterable[str]) -> Table:
    rows = {(row["metric"], row["period"]): row for row in published.rows("periods", scenario)}
    periods = [period for period in _PERIODS if any(period == key[1] for key in rows)]
    trial = {row["metric"]: row for row in published.rows_of("ab_test", scenario)}
    return Table(
        name,
        f"{published.label(scenario)} against its baseline in each period. Bold intervals "
        "exclude 0." + " The A/B test and the full launch are for each viewer." * bool(trial),
        ["Metric", *(_PERIODS[period] for period in periods), *["A/B test"] * bool(trial)],
        [
            [
                published.metrics[metric].label,
                *(relative_cell(published.metrics[metric], rows.get((metric, p))) for p in periods),
                *[_trial(trial.get(metric))] * bool(trial),
            ]
            for metric in metrics
            if any((metric, period) in rows for period in periods) or metric in trial
        ],
        [scenario],
        stacks=bool(trial),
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
    return Named(row["verdict"], "" if row["is_judged"] else why, row["verdict"])


def _heading(metric: Metric, margin: float | None) -> str:
    role = "primary" if margin is None else f"limit {percent(margin)}"
    return f"{metric.label}\n{metric.better}, {role}"


def _judged(metric: Metric, row: Row | None, decided: Row) -> Number:
    cell = relative_cell(metric, row)
    if not row or not row["seeds"]:
        return cell
    details = [cell.interval] if cell.interval else []
    if row["period"] != decided["period"]:
        details.append(PERIODS[row["period"]])
    if row["role"] == "primary" and decided["first_change"] is not None:
        details.append(f"first two weeks {percent(decided['first_change'])}")
    text = f"{cell.text} {MARKS[row['outcome']]}".strip()
    return Number(text, interval="; ".join(details), tone=row["outcome"] or "")


def _trial(row: Row | None) -> Number:
    if not row:
        return Number("n/a")
    return Number(
        percent(row["ab_difference"]), interval=f"launch {percent(row['launch_difference'])}"
    )
