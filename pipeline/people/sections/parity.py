"""For whom the agents of individuals work worst."""

from collections.abc import Sequence

from pipeline.people.prediction.conditions import CONDITIONS
from pipeline.people.sections.fidelity import SOURCES, main_score, span
from pipeline.report import charts
from pipeline.report.blocks import Block, Charts, Fold, Number, Paragraph, Row, Table
from pipeline.report.drawing import Caption
from pipeline.report.metrics import PLAIN
from pipeline.report.published import Published


def parity(published: Published, name: str, lead: Row) -> list[Block]:
    """`lead` is the row of the condition that the section leads with."""
    score, ends, axis = main_score(lead)
    rows, condition = published.rows("parity", lead["source"], score), lead["condition"]
    tables = {
        each: _parity_table(name, own)
        for each in CONDITIONS
        if (own := [row for row in rows if row["condition"] == each])
    }
    main = tables.pop(condition, None)
    others = [Fold("Parity under other conditions", list(tables.values()))] if tables else []
    if main is None:
        reason = f"Under {condition}, no attribute has two subgroups large enough to compare."
        return [Paragraph(reason, lead="For whom it works worst."), *others]
    own = [row for row in rows if row["condition"] == condition]
    top = own[0]
    finding = (
        f"Under {condition}, the clearest gap is by {top['attribute']}: the {_in_words(top)} "
        f"of '{top['worst_subgroup']}' is {top['parity_difference']:.3f} below that of "
        f"'{top['best_subgroup']}', where chance alone gives {top['chance_difference']:.3f}. "
        + ("That is more than chance." if _beats_chance(top, own) else "It may be chance.")
    )
    subgroups = published.rows("subgroups", lead["source"], condition, top["attribute"])
    chart = charts.dots(
        [
            row
            | {"scenario": "", "mean": row[score]}
            | {"ci_low": row[f"{ends}_low"], "ci_high": row[f"{ends}_high"]}
            | {"row": f"{row['subgroup']} ({row['people']:,})"}
            for row in subgroups
        ],
        {"": condition},
        Caption(
            f"{SOURCES[lead['source']]}: by {top['attribute']}",
            ["People in brackets", published.chart_note],
        ),
        x=axis,
        is_share=True,
    )
    paragraph = Paragraph(finding, lead="For whom it works worst.")
    return [paragraph, Charts({f"{name}-subgroups": chart}), main, *others]


def _in_words(row: Row) -> str:
    return str(row["metric"]).replace("_", " ")


def _beats_chance(row: Row, attributes: Sequence[Row]) -> bool:
    return bool(row["p_value"] * len(attributes) < 0.05)


def _parity_table(name: str, rows: Sequence[Row]) -> Table:
    condition = rows[0]["condition"]
    return Table(
        f"{name}-parity-{condition.replace('_', '-')}",
        f"Parity difference in {_in_words(rows[0])} under {condition}: the best subgroup's minus "
        "the worst's. Noise inflates it, so each stands beside what subgroups dealt at random "
        "give. Bold ones exceed that, after Bonferroni's correction.",
        ["Attribute", "Worst", "Best", "Difference", "95% interval", "By chance"],
        [
            [
                row["attribute"],
                row["worst_subgroup"],
                row["best_subgroup"],
                Number(PLAIN.format(row["parity_difference"]), "", _beats_chance(row, rows)),
                Number(span(row, "ci")),
                Number(PLAIN.format(row["chance_difference"])),
            ]
            for row in rows
        ],
    )
