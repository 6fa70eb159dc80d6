"""How well agents mimic the people that they stand for, and for whom they work worst."""

from collections.abc import Sequence

from pipeline.people.prediction.conditions import CONDITIONS
from pipeline.people.sections.constructs import constructs
from pipeline.people.sections.experiments import experiments, new_questions
from pipeline.people.sections.fidelity import (
    SOURCES,
    by_source,
    headline,
    is_established,
    people,
    verdict,
)
from pipeline.people.sections.measures import Measures
from pipeline.people.sections.parity import parity
from pipeline.report import charts
from pipeline.report.blocks import (
    Block,
    Charts,
    Fold,
    Heading,
    Number,
    Paragraph,
    Row,
    Section,
    Table,
    note,
)
from pipeline.report.drawing import Caption
from pipeline.report.metrics import PLAIN
from pipeline.report.published import Published

_HOW_TO_READ = (
    "Accuracy is the share of a person's first-wave answers that their agent predicts, and retest "
    "the share that they give again in the second wave. Normalised accuracy is the ratio of the "
    "two means. Intervals are 95%, from resampling people, and are not corrected for the number "
    "of conditions. eval.person_fidelity has each person's own scores."
)
_MEANINGS = {
    "full": "has the whole record and four experts' notes",
    "summary": "has a summary of the record",
    "partial": "has a fifth of the record",
    "persona": "has a paragraph in the person's voice",
    "direct": "has the record alone, and answers without reasoning",
    "demographics": "has only demographics or coarse statistics",
    "other_person": "has someone else's record",
    "combined": "is fitted, moved by direct as far as that helped for other people",
    "fitted": "is a regression fitted to other people",
    "majority": "gives everyone the commonest answer",
}
_FEWEST_FOR_PERCENTILES = 10


def individuals(published: Published, rows: Sequence[Row]) -> list[Section]:
    """`rows` are those of the choices."""
    measures = Measures.read(published.connection)
    sections = [new_questions(published, measures)] if measures.predicted else []
    sections += [_choices(published, rows)] if rows else []
    sections += [constructs(published, measures)] if measures.constructs else []
    return sections + ([experiments(published, measures)] if measures.effects else [])


def _choices(published: Published, rows: Sequence[Row]) -> Section:
    present = {row["condition"] for row in rows}
    meanings = "; ".join(f"{name} {_MEANINGS[name]}" for name in CONDITIONS if name in present)
    blocks: list[Block] = [note(_HOW_TO_READ), note(f"Conditions: {meanings}.")]
    for source, own in by_source(rows).items():
        name, lead = f"individuals-{source.replace('_', '-')}", headline(own)
        blocks += [Heading(SOURCES[source]), Paragraph(verdict(lead))]
        blocks += [Charts(_charts(published, name, own)), _scores(name, own)]
        if paired := published.rows("individual_comparison", source):
            blocks.append(Fold("Against the other baselines", [_baselines(name, paired)]))
        blocks += parity(published, name, lead)
    return Section("Agents against the people they stand for", blocks)


def _scores(name: str, rows: Sequence[Row]) -> Table:
    caption = f"{SOURCES[rows[0]['source']]}, by condition."
    if any(row["is_subset"] for row in rows):
        caption += (
            " The language model was asked a subset, so compare rows by the last column, which "
            "pairs each with majority on its own people and questions."
        )
    return Table(
        name,
        caption,
        ["Condition", "People", "Answers", "Accuracy", "Retest", "Normalised", "Minus majority"],
        [
            [
                row["condition"],
                Number(f"{row['people']:,}"),
                Number(f"{row['answers']:,}"),
                PLAIN.cell(row, "accuracy", "accuracy"),
                PLAIN.cell(row, "retest", "retest"),
                PLAIN.cell(row, "normalised_accuracy"),
                _difference(row, "difference"),
            ]
            for row in rows
        ],
    )


def _difference(row: Row, interval: str) -> Number:
    cell = PLAIN.cell(row, "difference", interval, sign="+")
    return Number(cell.text, cell.margin, is_established(row, interval))


def _baselines(name: str, rows: Sequence[Row]) -> Table:
    return Table(
        f"{name}-baselines",
        "Accuracy against each baseline, on the people and questions that both were put. Against "
        "other_person, it is what the person's own record adds to what the model knew anyway.",
        ["Baseline", "Condition", "The baseline's accuracy", "Difference"],
        [
            [
                r["baseline"],
                r["condition"],
                PLAIN.cell(r, "baseline_accuracy", ""),
                _difference(r, "ci"),
            ]
            for r in sorted(rows, key=lambda r: (r["baseline"], CONDITIONS.index(r["condition"])))
        ],
    )


def _charts(published: Published, name: str, rows: Sequence[Row]) -> dict[str, str]:
    lead, title, drawn = headline(rows), SOURCES[rows[0]["source"]], {}
    scored = [
        row | {"scenario": str(row["is_subset"]), "row": row["condition"], "mean": mean}
        for row in rows
        if (mean := row["normalised_accuracy"]) is not None
    ]
    if scored:
        drawn[f"{name}-normalised"] = charts.dots(
            scored,
            {"False": "Every answer", "True": "A subset"},
            Caption(
                f"{title}: normalised accuracy", ["100% is their own retest", published.chart_note]
            ),
            x="Accuracy over retest",
            is_share=True,
        )
    paired = [
        {"row": row["condition"], "mean": row["difference"], "is_established": is_established(row)}
        | {"ci_low": row["difference_low"], "ci_high": row["difference_high"]}
        for row in rows
        if row["difference"] is not None
    ]
    if paired:
        drawn[f"{name}-against-majority"] = charts.verdicts(
            paired,
            Caption(
                f"{title}: against majority",
                ["On the same answers, uncorrected", published.chart_note],
            ),
            x="Difference in accuracy, in points",
            is_share=True,
        )
    if lead["people"] >= _FEWEST_FOR_PERCENTILES:
        labels = {"accuracy": f"Accuracy of {lead['condition']}", "retest": "Their own retest"}
        if lead["retest"] is None:
            del labels["retest"]
        drawn[f"{name}-people"] = charts.lines(
            [
                {"scenario": key, "x": row["percentile"], "mean": row[key]}
                | dict.fromkeys(["ci_low", "ci_high"], row[key])
                for row in published.rows("person_percentiles", lead["source"], lead["condition"])
                for key in labels
            ],
            labels,
            Caption(
                f"{title}: from person to person", [people(lead["people"]), published.chart_note]
            ),
            x="Percentile of people",
            y="Share of answers",
            is_share=True,
        )
    return drawn
