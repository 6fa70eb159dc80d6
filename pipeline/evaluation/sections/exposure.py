"""How exposure is shared among creators."""

from collections.abc import Callable, Mapping

from pipeline.report import charts
from pipeline.report.blocks import Block, Charts, Fold, Paragraph, note
from pipeline.report.drawing import Caption
from pipeline.report.grouping import size_of
from pipeline.report.published import Published
from pipeline.report.wording import listed


def concentration(published: Published) -> list[Block]:
    rows = published.rows("exposure_curve")
    top_tenth = {row["scenario"]: 1 - row["mean"] for row in rows if round(row["x"], 2) == 0.9}
    if not top_tenth:
        return []
    drawn = {
        f"exposure-{number}": charts.lines(
            rows,
            published.labels(group.scenarios),
            Caption("How exposure is shared", [group.size, published.chart_note]),
            x="Share of creators, least shown first",
            y="Their share of exposures",
            is_share=True,
            guide=[(0, 0), (1, 1)],
        )
        for number, group in enumerate(published.groups, start=1)
        if top_tenth.keys() & group.scenarios
    }
    first, rest = (dict(part) for part in (list(drawn.items())[:2], list(drawn.items())[2:]))
    size = size_of(published.scenarios[next(iter(top_tenth))])
    alike = {n: share for n, share in top_tenth.items() if size_of(published.scenarios[n]) == size}
    return [
        Paragraph(about_concentration(alike, published.label)),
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
