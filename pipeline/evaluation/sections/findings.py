"""What changed against each baseline, and how sure that is."""

from collections.abc import Mapping

from pipeline.report import charts, sentences
from pipeline.report.blocks import Block, Charts, Fold, Number, Paragraph, Table, note
from pipeline.report.comparison import Difference, by_scenario
from pipeline.report.drawing import Caption
from pipeline.report.metrics import Metric
from pipeline.report.published import Published
from pipeline.report.wording import counted, in_batches, listed

_FEW_COMPARISONS = 6  # beyond this, findings are told by metric and not by scenario
_METRICS_ACROSS = 8
_ROWS_IN_VIEW = 15  # a longer table is folded away
_SIDES = {"viewers": "for viewers", "creators": "for creators", "own": "by your own metrics"}
_CORRECTED = "established after Holm's correction"


def findings(published: Published) -> list[Block]:
    rows, compared = published.differences, by_scenario(published.differences)
    if not rows:
        text = (
            "There is nothing to compare: that takes a scenario and its baseline, each with a "
            "finished run of the same seed."
        )
        return [Paragraph(text), *_not_compared(published)]
    by_metric = {name: [row for row in rows if row.metric == name] for name in published.metrics}
    if len(compared) <= _FEW_COMPARISONS:
        told = [_about(published, own) for own in compared.values()]
    else:
        watches = {row.scenario: row.change for row in by_metric["user_welfare"]}
        told = [
            Paragraph(
                sentences.about_metric(own, published.label, watches), f"{own[0].unit.label}."
            )
            for own in by_metric.values()
            if own
        ]
    drawn = {
        f"difference-{name}": _chart(published, by_metric[name])
        for name in ("user_welfare", "creator_retention")
        if by_metric[name]
    }
    return [
        Paragraph("", lead=sentences.overall(rows)),
        *_not_compared(published),
        *told,
        Charts(drawn),
        note(
            "These cover the whole run. A difference is established if the paired test of its "
            "relative change passes at the 5% level, after Holm's correction over every metric and "
            "scenario that share a baseline. An unclear one may be real."
        ),
    ]


def comparison(published: Published) -> list[Block]:
    compared = by_scenario(published.differences)
    blocks: list[Block] = []
    sides = _sides(published)
    if compared:
        tables = {side: _differences(published, side, metrics) for side, metrics in sides.items()}
        is_long = len(compared) > _ROWS_IN_VIEW
        blocks += [
            Fold(f"What changes {_whose(side)}", [t]) if is_long else t
            for side, t in tables.items()
        ]
        details = [
            Fold(
                _against(published, own[0]),
                [_about(published, own), _details(published, own, number)],
            )
            for number, own in enumerate(compared.values(), start=1)
        ]
        blocks.append(Fold("Each comparison in full", details))
    levels = [_levels(published, side, metrics) for side, metrics in sides.items()]
    blocks.append(Fold("The level of each metric in each scenario", levels))
    meanings = [
        Paragraph(f"{m.meaning} {m.better.capitalize()}.", f"{m.label}.", is_note=True)
        for metrics in sides.values()
        for m in metrics.values()
    ]
    return [*blocks, Fold("What the metrics mean", meanings)]


def _sides(published: Published) -> dict[str, dict[str, Metric]]:
    """The metrics of each table. A user may have more than fit across one."""
    sides = {}
    for side in _SIDES:
        metrics = [entry for entry in published.metrics.items() if entry[1].side == side]
        for number, batch in enumerate(in_batches(metrics, _METRICS_ACROSS), start=1):
            sides[side if number == 1 else f"{side}-{number}"] = dict(batch)
    return sides


def _whose(side: str) -> str:
    return _SIDES[side.partition("-")[0]]


def _not_compared(published: Published) -> list[Block]:
    compared = {row.scenario for row in published.differences}
    lost = [
        published.label(name)
        for name, row in published.scenarios.items()
        if row["baseline"] and name not in compared
    ]
    reason = "no seed finished both there and in the baseline"
    text = f"Not compared, as {reason}: {counted(len(lost), 'scenario')}, {listed(lost, most=6)}."
    return [Paragraph(text)] if lost else []


def _against(published: Published, row: Difference) -> str:
    return f"{published.label(row.scenario)} against {published.label(row.baseline)}"


def _about(published: Published, rows: list[Difference]) -> Paragraph:
    return Paragraph(sentences.about_scenario(rows), lead=f"{_against(published, rows[0])}.")


def _chart(published: Published, rows: list[Difference]) -> str:
    metric, baselines = rows[0].unit, list(dict.fromkeys(row.baseline for row in rows))
    # Counts are drawn in per cent, so that scenarios of different sizes fit one axis.
    is_relative = metric.unit == "count" and all(row.change is not None for row in rows)
    values = []
    for row in rows:
        figures = {"mean": row.difference, "ci_low": row.ci_low, "ci_high": row.ci_high}
        if is_relative:
            figures = {"mean": row.change, "ci_low": row.change_low, "ci_high": row.change_high}
        label = published.label(row.scenario)
        values.append({"row": label, "is_established": row.is_established, **figures})
    against = published.label(baselines[0]) if len(baselines) == 1 else "each scenario's baseline"
    caption = Caption(
        f"{metric.label} against {against}", ["With 95% intervals", published.chart_note]
    )
    return charts.verdicts(values, caption, x="Difference", is_share=is_relative)


def _differences(published: Published, side: str, metrics: Mapping[str, Metric]) -> Table:
    cells = {
        (row.scenario, row.metric): Number(
            row.unit.format(row.difference, "+"),
            row.unit.cell(vars(row), "difference").margin,
            bool(row.is_established),
        )
        for row in published.differences
    }
    baselines = {row.scenario: row.baseline for row in published.differences}
    first, *others = dict.fromkeys(baselines.values())
    against = "its baseline" if others else published.label(first)
    return Table(
        f"comparison-{side}",
        f"What changes {_whose(side)}: each scenario minus {against}, "
        "paired by seed. ± is half of the uncorrected 95% t interval. In bold, the relative change "
        f"is {_CORRECTED}.",
        [
            "Scenario",
            *(["Baseline"] if others else []),
            *(metric.label for metric in metrics.values()),
        ],
        [
            [
                published.label(name),
                *([published.label(baseline)] if others else []),
                *(cells.get((name, metric), Number("n/a")) for metric in metrics),
            ]
            for name, baseline in baselines.items()
        ],
        [*baselines, *baselines.values()],
    )


def _details(published: Published, rows: list[Difference], number: int) -> Table:
    columns = list(rows[0].in_words())[2:]
    return Table(
        f"comparison-{number}",
        f"{_against(published, rows[0])} over the whole run, paired by seed, with uncorrected 95% "
        f"t intervals of the change. Bold is {_CORRECTED}.",
        columns,
        [
            [
                text
                if column in ("Metric", "Finding")
                else Number(text, is_established=column == "Change" and bool(row.is_established))
                for column, text in row.in_words().items()
                if column in columns
            ]
            for row in rows
        ],
        [rows[0].scenario, rows[0].baseline],
    )


def _levels(published: Published, side: str, metrics: Mapping[str, Metric]) -> Table:
    return Table(
        f"levels-{side}",
        f"Each scenario {_whose(side)}. Means over seeds; ± is half of the 95% t interval.",
        ["Scenario", "Seeds", *(metric.label for metric in metrics.values())],
        [
            [
                published.label(name),
                Number(str(row["finished"])),
                *(published.level(name, metric) for metric in metrics),
            ]
            for name, row in published.scenarios.items()
        ],
        list(published.scenarios),
    )


def levels_by_metric(published: Published, scenarios: list[str]) -> Table:
    return Table(
        "levels",
        "Means over seeds; ± is half of the 95% t interval.",
        ["Metric", *map(published.label, scenarios)],
        [
            [metric.label, *(published.level(scenario, name) for scenario in scenarios)]
            for name, metric in published.metrics.items()
        ],
        scenarios,
    )
