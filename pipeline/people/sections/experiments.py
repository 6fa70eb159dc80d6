"""Whether agents show the effects that people do, and what they predict for new questions."""

from collections.abc import Sequence

from pipeline.people.prediction.conditions import FITTED_TO_ANSWERS, PEOPLE
from pipeline.people.sections.fidelity import is_established
from pipeline.people.sections.measures import EFFECT, Measures, effect_span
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
from pipeline.report.published import Published

_AXIS = "Cohen's d, treatment less control"
_HOW_TO_READ = (
    "Each agent is put the arm that its person saw, with no answer from that experiment in its "
    "record. Effects are Cohen's d with a 95% interval. Agents that vary less than people do get a "
    "larger d from the same difference in means. fitted, combined and majority learn from the real "
    "answers in each arm, so their agreeing with people shows nothing."
)
_MOST_SERIES = 4  # of agents in one plot; the table has all
_FEWEST_IN_AN_ARM = 5  # of a subgroup that is drawn


def experiments(published: Published, measures: Measures) -> Section:
    rows = [row for own in measures.effects.values() for row in own]
    agents = [name for name in measures.replication if name not in FITTED_TO_ANSWERS]
    shown = agents[:_MOST_SERIES] or [name for name in measures.replication if name == "fitted"]
    labels = {PEOPLE: "People"} | {name: name for name in shown}
    points = [_point(row, row["experiment"]) for row in rows if row["condition"] in labels]
    lacking = sum(point["mean"] is None for point in points)
    about = [f"Undefined effects, not drawn: {lacking}" if lacking else "", published.chart_note]
    blocks: list[Block] = [Paragraph(measures.on_experiments()), note(_HOW_TO_READ)]
    if lacking < len(points):
        forest = charts.dots(
            points, labels, Caption("Effects in people and agents", about), x=_AXIS
        )
        blocks.append(Charts({"experiment-effects": forest}))
    if measures.replication:
        blocks.append(_replication(list(measures.replication.values())))
    names = {"Experiment": "experiment", "Condition": "condition"}
    table = _effects("experiment-effects", "Each experiment's effect, by condition.", names, rows)
    return Section("Experiments", [*blocks, Fold("Every effect", [table], is_open=not agents)])


def new_questions(published: Published, measures: Measures) -> Section:
    blocks: list[Block] = []
    for place, (experiment, rows) in enumerate(measures.predicted.items(), start=1):
        name, lead = f"new-question-{place}", rows[0]["condition"]
        overall = [row for row in rows if row["attribute"] is None]
        parts = [row for row in rows if row["attribute"] and row["condition"] == lead]
        large = [row for row in parts if _smaller_arm(row) >= _FEWEST_IN_AN_ARM]
        blocks += [Heading(experiment), Paragraph(measures.on_prediction(experiment))]
        points = [_point(rows[0], "Everyone")]
        points += [_point(row, f"{row['attribute']}: {row['subgroup']}") for row in large]
        if any(point["mean"] is not None for point in points):
            about = ["Predicted by agents; no person has answered", published.chart_note]
            chart = charts.dots(points, {lead: lead}, Caption(experiment, about), x=_AXIS)
            blocks.append(Charts({name: chart}))
        blocks.append(_effects(name, "The predicted effect.", {"Condition": "condition"}, overall))
        if parts:
            caption = (
                f"By subgroup, under {lead}. Those with {_FEWEST_IN_AN_ARM} agents in each arm are "
                "drawn above. Intervals are not corrected for their number, and the record on "
                "known experiments does not cover differences between subgroups."
            )
            names = {"Attribute": "attribute", "Subgroup": "subgroup"}
            blocks.append(Fold("By subgroup", [_effects(f"{name}-groups", caption, names, parts)]))
    return Section("New questions", blocks)


def _smaller_arm(row: Row) -> int:
    return int(min(row["control_people"], row["treatment_people"]))


def _point(row: Row, label: str) -> Row:
    ends = {end: row[end] for end in ("ci_low", "ci_high")}
    return {"scenario": row["condition"], "row": label, "mean": row["effect_size"]} | ends


def _effects(name: str, caption: str, names: dict[str, str], rows: Sequence[Row]) -> Table:
    return Table(
        name,
        caption,
        [*names, "In each arm", "Control", "Treatment", "d", "95% interval"],
        [
            [
                *(row[column] for column in names.values()),
                Number(f"{row['control_people']:,} and {row['treatment_people']:,}"),
                EFFECT.cell(row, "control_mean", ""),
                EFFECT.cell(row, "treatment_mean", ""),
                Number(EFFECT.format(row["effect_size"], "+"), "", is_established(row, "ci")),
                effect_span(row),
            ]
            for row in rows
        ],
    )


def _replication(rows: Sequence[Row]) -> Table:
    counts = {"Same sign": "same_sign", "And not zero": "replicated", "Undefined": "undefined"}
    figures = {"Correlation": "correlation", "Size over people's": "exaggeration"}
    return Table(
        "experiment-replication",
        "How each condition's effects follow people's. A star marks one that saw the real answers.",
        ["Condition", *counts, *figures],
        [
            [
                row["condition"] + "*" * row["is_fitted_to_answers"],
                *(Number(f"{row[column]} of {row['experiments']}") for column in counts.values()),
                *(EFFECT.cell(row, column, "") for column in figures.values()),
            ]
            for row in rows
        ],
    )
