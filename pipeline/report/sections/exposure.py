"""How exposure is shared among creators, and who gains and who is hurt."""

from collections.abc import Callable, Mapping, Sequence
from itertools import groupby

from pipeline.report import charts
from pipeline.report.blocks import Block, Charts, Fold, Number, Paragraph, Row, Table, folded, note
from pipeline.report.drawing import Caption
from pipeline.report.grouping import size_of
from pipeline.report.metrics import WHOLE
from pipeline.report.sections.findings import FEW_COMPARISONS
from pipeline.report.study import Study
from pipeline.report.wording import counted, listed


def concentration(study: Study) -> list[Block]:
    rows = study.rows("exposure_curve")
    top_tenth = {row["scenario"]: 1 - row["mean"] for row in rows if round(row["x"], 2) == 0.9}
    if not top_tenth:
        return []
    drawn = {
        f"exposure-{number}": charts.lines(
            rows,
            study.labels(group.scenarios),
            Caption("How exposure is shared", [group.size, study.chart_note]),
            x="Share of creators, least shown first",
            y="Their share of exposures",
            is_share=True,
            guide=[(0, 0), (1, 1)],
        )
        for number, group in enumerate(study.groups, start=1)
        if top_tenth.keys() & group.scenarios
    }
    first, rest = (dict(part) for part in (list(drawn.items())[:2], list(drawn.items())[2:]))
    size = size_of(study.scenarios[next(iter(top_tenth))])
    alike = {n: share for n, share in top_tenth.items() if size_of(study.scenarios[n]) == size}
    return [
        Paragraph(about_concentration(alike, study.label)),
        note("On the dashed line all are shown equally. The lower a curve, the more a few get."),
        Charts(first),
        *([Fold("The other scenarios", [Charts(rest)])] if rest else []),
    ]


def about_concentration(top_tenth: Mapping[str, float], label: Callable[[str], str]) -> str:
    ordered = sorted(top_tenth, key=top_tenth.__getitem__)
    least, most = (f"{top_tenth[name]:.0%}" for name in (ordered[0], ordered[-1]))
    if least == most:
        where = listed([label(name) for name in top_tenth], most=3)
        return f"The most shown tenth of creators get {most} of exposures in {where}."
    return (
        f"The most shown tenth of creators get from {least} of exposures, in {label(ordered[0])}, "
        f"to {most}, in {label(ordered[-1])}."
    )


def impact(study: Study) -> list[Block]:
    creators = {
        name: list(rows) for name, rows in groupby(study.rows("impact"), lambda r: r["scenario"])
    }
    if not creators:
        return []
    groups, parts = study.rows("group_impact"), []
    for number, group in enumerate(study.groups, start=1):
        drawn = {
            f"impact-{number}-{kind}": charts.dots(
                own,
                study.labels(group.scenarios),
                Caption(title, ["Against each baseline, with 95% intervals", study.chart_note]),
                x="Difference in watches per creator",
            )
            for kind, title in (("size", "By creators' real size"), ("genre", "By main genre"))
            if (
                own := [r for r in groups if r["kind"] == kind and r["scenario"] in group.scenarios]
            )
        }
        parts += [(group.title, [Charts(drawn)])] if drawn else []
    table = Table(
        "who-gains",
        "Creators whose watches rise or fall against the baseline, paired by seed. Those counted "
        "have a 95% interval that excludes 0. It is not corrected, so chance alone would count "
        "about 1 in 20.",
        ["Scenario", "Creators", "Gain", "Hurt", "Gains most", "By", "Loses most", "By"],
        [[study.label(name), *_tally(rows)] for name, rows in creators.items()],
        list(creators),
    )
    if len(creators) <= FEW_COMPARISONS:
        told = [Paragraph(about_creators(own), f"{study.label(n)}.") for n, own in creators.items()]
        return [*told, table, *folded(parts)]
    losing = {n: sum(r["difference"] < 0 for r in own) / len(own) for n, own in creators.items()}
    told = [
        Paragraph(about_creators(creators[name]), f"{words} lose in {study.label(name)}.")
        for words, pick in (("Fewest", min), ("Most", max))
        if (name := pick(losing, key=losing.__getitem__))
    ]
    return [*told, Fold("Who gains and who loses in each scenario", [table]), *folded(parts)]


def about_creators(rows: Sequence[Row]) -> str:
    """From one scenario's rows of eval.creator_impact."""
    more, fewer = (sum(sign * row["difference"] > 0 for row in rows) for sign in (1, -1))
    text = f"Of {counted(len(rows), 'creator')}, {more} got more watches and {fewer} got fewer"
    if (beyond_chance := _beyond_chance(rows)) is None:
        return f"{text}, on one seed, so this may be chance."
    return f"{text}; the interval excludes 0 for {beyond_chance[0]} and {beyond_chance[1]} of them."


def _beyond_chance(rows: Sequence[Row]) -> tuple[int, int] | None:
    if any(row["ci_low"] is None for row in rows):
        return None
    return sum(row["ci_low"] > 0 for row in rows), sum(row["ci_high"] < 0 for row in rows)


def _tally(rows: Sequence[Row]) -> list[str | Number]:
    """`rows` go from the greatest loss to the greatest gain."""
    counts = _beyond_chance(rows) or ("n/a", "n/a")
    cells: list[str | Number] = [Number(str(count)) for count in (len(rows), *counts)]
    for row, sign in ((rows[-1], 1), (rows[0], -1)):
        is_so = sign * row["difference"] > 0
        cells += (
            [row["title"], WHOLE.cell(row, "difference", sign="+")]
            if is_so
            else ["nobody", Number("")]
        )
    return cells
