"""Every metric's change and level. Only the verdict's own are more than exploratory."""

from collections.abc import Sequence

from pipeline.report.blocks import Block, Fold, Number, Paragraph, Row, Table, note
from pipeline.report.metrics import PERIODS, Metric, relative_cell
from pipeline.report.published import Published
from pipeline.report.wording import counted, in_batches, listed

_ACROSS = 4  # candidates in one table
_LEVELS_ACROSS = 6


def other_metrics(published: Published) -> list[Block]:
    compared = {row["scenario"] for row in published.comparisons}
    names = [c["scenario"] for c in published.verdicts.candidates if c["scenario"] in compared]
    tables: list[Block] = [
        _changes(published, batch, f"comparison-{number}")
        for number, batch in enumerate(in_batches(names, _ACROSS), start=1)
    ]
    levels = [
        levels_by_metric(published, batch, f"levels-{number}")
        for number, batch in enumerate(
            in_batches(list(published.scenarios), _LEVELS_ACROSS), start=1
        )
    ]
    meanings = [
        Paragraph(f"{metric.meaning} {metric.better.capitalize()}.", f"{metric.label}.", True)
        for metric in published.metrics.values()
    ]
    nothing = Paragraph(
        "There is nothing to compare: that takes a scenario and its baseline, each with a "
        "finished run of the same seed."
    )
    exploratory = note(
        "These metrics decide nothing. One is called higher or lower if its paired test passes at "
        "the 5% level, after Holm's correction over every metric and scenario that share a "
        "baseline. To act on one, name it under [decision]."
    )
    return [
        exploratory if tables else nothing,
        *_not_compared(published, compared),
        *tables[:1],
        *([Fold("The other candidates", tables[1:])] if tables[1:] else []),
        Fold("The level of each metric", levels),
        Fold("What the metrics mean", meanings),
    ]


def _not_compared(published: Published, compared: set[str]) -> list[Block]:
    lost = [
        published.label(name)
        for name, row in published.scenarios.items()
        if row["baseline"] and name not in compared
    ]
    reason = "no seed finished both there and in the baseline"
    text = f"Not compared, as {reason}: {counted(len(lost), 'scenario')}, {listed(lost, most=6)}."
    return [Paragraph(text)] if lost else []


def _changes(published: Published, scenarios: Sequence[str], name: str) -> Table:
    own = [row for row in published.comparisons if row["scenario"] in scenarios]
    rows = {(row["scenario"], row["metric"]): row for row in own}
    explored = {row["metric"]: row["period"] for row in own if row["role"] == "exploratory"}
    baselines = {row["scenario"]: row["baseline"] for row in own}
    period = max(explored.values(), default="all")  # "end", unless all cover the whole run
    return Table(
        name,
        f"Exploratory relative changes {PERIODS[period]}, paired by seed, with uncorrected 95% "
        "intervals. Where the base is too small for a percentage, the two levels are given.",
        [
            "Metric",
            *(f"{published.label(s)}\nagainst {published.label(baselines[s])}" for s in scenarios),
        ],
        [
            [
                metric.label + f" ({PERIODS['all']})" * (explored[key] != period),
                *(_change(metric, rows.get((scenario, key))) for scenario in scenarios),
            ]
            for key, metric in published.metrics.items()
            if key in explored
        ],
        [*scenarios, *baselines.values()],
        stacks=True,
    )


def _change(metric: Metric, row: Row | None) -> Number:
    cell = relative_cell(metric, row)
    if not row or not row["is_established"]:
        return cell
    details = "; ".join(filter(None, [row["finding"], cell.interval]))
    return Number(cell.text, is_established=True, interval=details)


def levels_by_metric(published: Published, scenarios: Sequence[str], name: str) -> Table:
    return Table(
        name,
        "Means over the whole run; ± is half of the 95% t interval over seeds. Seeds differ much "
        "in level, so compare scenarios by their paired changes, and not by these.",
        ["Metric", *map(published.label, scenarios)],
        [
            [metric.label, *(published.level(scenario, key) for scenario in scenarios)]
            for key, metric in published.metrics.items()
        ],
        scenarios,
        stacks=len(scenarios) > 2,
    )
