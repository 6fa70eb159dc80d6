"""How well scale scores and moves in games are predicted."""

import re
from collections.abc import Sequence

from pipeline.people.prediction.people import NEW
from pipeline.people.sections.fidelity import is_established, people
from pipeline.people.sections.measures import Measures, leading
from pipeline.people.sections.scatter_chart import scatter
from pipeline.report.blocks import Block, Charts, Fold, Number, Paragraph, Row, Section, Table, note
from pipeline.report.drawing import Caption
from pipeline.report.metrics import PLAIN, Metric
from pipeline.report.published import Published

_HOW_TO_READ = (
    "A correlation says whether predictions put people in the right order, and the error how far "
    "off they are, in the question's own units. majority gives everyone the mean, so it has an "
    "error but no correlation. Intervals are 95%, from resampling people."
)
_TWO = Metric(decimals=2)


def constructs(published: Published, measures: Measures) -> Section:
    rows = [row for own in measures.constructs.values() for row in own]
    scored = {name: own for name, own in measures.constructs.items() if own[0]["origin"] != NEW}
    blocks: list[Block] = []
    if scored:
        leads = [leading(own) for own in scored.values()]
        blocks += [Paragraph(measures.on_constructs()), note(_HOW_TO_READ), _table("", leads)]
        if others := [row for own in scored.values() for row in own if row not in leads]:
            blocks.append(Fold("Under the other conditions", [_table("-others", others)]))
        if measures.comparisons:
            blocks.append(Fold("Against the baselines", [_baselines(measures.comparisons)]))
        drawn = {
            _file_name(at, row): _scatter(published, row) for at, row in enumerate(leads, start=1)
        }
        blocks.append(Charts({name: svg for name, svg in drawn.items() if svg}))
    if unplayed := [row for row in rows if row["origin"] == NEW]:
        blocks.append(_unplayed(unplayed))
    return Section("Scales and games", blocks)


def _table(suffix: str, rows: Sequence[Row]) -> Table:
    has_retest = any(row["retest_people"] for row in rows)
    columns = ["Question", "Condition", "People", "Correlation", "Error", "The mean's error"]
    cells: list[list[str | Number]] = [
        [
            row["question"],
            row["condition"],
            Number(f"{row['people']:,}"),
            _TWO.cell(row, "correlation"),
            _TWO.cell(row, "mean_absolute_error", "error"),
            _TWO.cell(row, "majority_error", ""),
            _TWO.cell(row, "retest_correlation", "retest"),
            _TWO.cell(row, "normalised_correlation", "normalised"),
        ]
        for row in rows
    ]
    columns += ["Retest", "Normalised"] * has_retest
    return Table(
        f"constructs{suffix}",
        "Each prediction against the person's first answer, and the error of the mean on the same "
        "people." + " Normalised is the correlation over that of the two waves." * has_retest,
        columns,
        [row[: len(columns)] for row in cells],
    )


def _baselines(rows: Sequence[Row]) -> Table:
    def difference(row: Row) -> Number:
        cell = PLAIN.cell(row, "difference", sign="+")
        return Number(cell.text, cell.margin, is_established(row, "ci"))

    return Table(
        "constructs-baselines",
        "Absolute error in standard deviations, over all numbers that both predicted. A negative "
        "difference is better.",
        ["Condition", "Baseline", "People", "Error", "The baseline's", "Difference"],
        [
            [
                row["condition"],
                row["baseline"],
                Number(f"{row['people']:,}"),
                PLAIN.cell(row, "error", ""),
                PLAIN.cell(row, "baseline_error", ""),
                difference(row),
            ]
            for row in rows
        ],
    )


def _unplayed(rows: Sequence[Row]) -> Table:
    return Table(
        "constructs-unplayed",
        "Games that only the agents played. With no real moves, they are not scored.",
        ["Game", "Condition", "Agents", "Mean move", "Range"],
        [
            [
                row["question"],
                row["condition"],
                Number(f"{row['people']:,}"),
                _TWO.cell(row, "predicted_mean", ""),
                f"{row['low']:g} to {row['high']:g}",
            ]
            for row in rows
        ],
    )


def _scatter(published: Published, row: Row) -> str:
    points = published.rows("construct_points", row["question"], row["condition"])
    found = row["undefined_reason"] or f"r = {row['correlation']:.2f}"
    about = [f"Under {row['condition']}, {people(row['people'])}: {found}", "Larger dots hold more"]
    caption = Caption(row["question"], [*about, published.chart_note])
    return scatter(points, row["low"], row["high"], caption) if points else ""


def _file_name(place: int, row: Row) -> str:
    return f"construct-{place}-{re.sub('[^a-z0-9]+', '-', row['question'].lower())[:40]}".strip("-")
