"""The kinds of chart. Each takes plain rows and gives SVG."""

from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt

from pipeline.report.blocks import Row
from pipeline.report.drawing import (
    COLOURS,
    GREY,
    HEIGHT,
    LINES,
    ROOM,
    WIDTH,
    Caption,
    colour,
    distinct,
    legend,
    to_svg,
)

_LABEL_CHARACTERS = 26  # beside an axis
_AREA_COLOURS = (*COLOURS[1:], "#f0e442")


def lines(
    rows: Sequence[Row],
    labels: Mapping[str, str],
    caption: Caption,
    *,
    x: str,
    y: str,
    is_share: bool = False,
    ticks: Sequence[int] = (),
    guide: Sequence[tuple[float, float]] = (),
    dashed_at: int = 0,
) -> str:
    """A line with a band for each scenario in `labels`, from scenario, x, mean, ci_low, ci_high."""
    shown = distinct(labels.values())
    ceiling = 1 if is_share else float("inf")
    # Counts and shares have limits that a t interval does not know of.
    values = [
        {"series": shown[labels[row["scenario"]]], "x": row["x"], "mean": row["mean"]}
        | {end: row[end] and min(max(row[end], 0), ceiling) for end in ("ci_low", "ci_high")}
        for row in rows
        if row["scenario"] in labels
    ]
    x_axis = {"format": "%", "tickCount": 5} if guide else {"format": "d", "tickMinStep": 1}
    across = alt.X(
        "x:Q",
        title=x,
        axis=alt.Axis(values=list(ticks) or alt.Undefined, **x_axis),
        scale=alt.Scale(nice=False, zero=False),
    )
    up = {"title": y, "axis": alt.Axis(tickCount=5, format="%" if is_share else ",f")}
    colours = _colours(labels, shown, rows)
    base = alt.Chart().encode(
        x=across,
        color=colour(
            list(colours), list(colours.values()), symbolType="stroke", symbolStrokeWidth=3
        ),
    )
    layers = [
        base.mark_area(opacity=min(0.16, 0.5 / len(colours))).encode(
            y=alt.Y("ci_low:Q", **up), y2=alt.Y2("ci_high:Q")
        ),
        base.mark_line(strokeWidth=1.7, point=len({row["x"] for row in values}) < 8).encode(
            y=alt.Y("mean:Q", **up)
        ),
    ]
    dashes = {"strokeDash": [4, 3], "color": GREY, "strokeWidth": 1}
    if dashed_at:
        layers.append(alt.Chart({"values": [{"x": dashed_at}]}).mark_rule(**dashes).encode(across))
    if guide:
        ends = alt.Chart({"values": [{"x": x, "mean": y} for x, y in guide]})
        layers.append(ends.mark_line(**dashes).encode(across, alt.Y("mean:Q", **up)))
    return to_svg(alt.layer(*layers, data={"values": values}, width=WIDTH, height=HEIGHT), caption)


def verdicts(
    rows: Sequence[Row],
    caption: Caption,
    *,
    x: str,
    is_share: bool,
    names: tuple[str, str] = ("Established", "Not established"),
) -> str:
    """A difference on each line, from row, mean, ci_low, ci_high and is_established."""
    values = [row | {"series": names[not row["is_established"]]} for row in rows]
    series = list(names)
    fill = alt.Fill(
        "series:N",
        scale=alt.Scale(domain=series, range=[COLOURS[1], "white"]),
        legend=legend(series, symbolStrokeColor=COLOURS[1]),
    )
    base, height = _by_row(values, 1)
    across = {"title": x, "axis": _axis("+~%" if is_share else "+,f")}
    whiskers = base.mark_rule(color=COLOURS[1], strokeWidth=1.5)
    dots = base.mark_point(stroke=COLOURS[1], size=55, opacity=1, strokeWidth=1.5)
    return _with_zero(
        whiskers.encode(alt.X("ci_low:Q", **across), x2=alt.X2("ci_high:Q")),
        dots.encode(alt.X("mean:Q", **across), fill),
        height,
        caption,
    )


def dots(
    rows: Sequence[Row],
    labels: Mapping[str, str],
    caption: Caption,
    *,
    x: str,
    is_share: bool = False,
) -> str:
    """A dot for each scenario on each line, from scenario, row, mean, ci_low and ci_high."""
    shown = distinct(labels.values())
    values = [
        row | {"series": shown[labels[row["scenario"]]]}
        for row in rows
        if row["scenario"] in labels
    ]
    colours = _colours(labels, shown, rows)
    base, height = _by_row(values, len(colours))
    base = base.encode(
        color=colour(list(colours), list(colours.values())),
        yOffset=alt.YOffset("series:N", scale=alt.Scale(domain=list(colours))),
    )
    across = {"title": x, "axis": _axis("~%" if is_share else "+,f")}
    return _with_zero(
        base.mark_rule().encode(alt.X("ci_low:Q", **across), x2=alt.X2("ci_high:Q")),
        base.mark_circle(size=36, opacity=1).encode(alt.X("mean:Q", **across)),
        height,
        caption,
    )


def _colours(
    labels: Mapping[str, str], shown: Mapping[str, str], rows: Sequence[Row]
) -> dict[str, str]:
    """A scenario keeps its colour from chart to chart, whichever others have rows in this one."""
    present = {row["scenario"] for row in rows}
    return {
        shown[label]: GREY if name == "real" else COLOURS[place]
        for place, (name, label) in enumerate(labels.items())
        if name in present
    }


def _axis(format: str) -> Any:
    return alt.Axis(tickCount=4, format=format, labelExpr="datum.value ? datum.label : '0'")


def _by_row(rows: Sequence[Row], per_row: int) -> tuple[Any, int]:
    shown = distinct((row["row"] for row in rows), _LABEL_CHARACTERS)
    tallest = max(label.count("\n") + 1 for label in shown.values())
    axis = alt.Axis(
        labelExpr=LINES,
        labelLimit=0,
        labelBaseline="middle",
        labelOffset={"expr": "-6 * (length(split(datum.label, '\\n')) - 1)"},
        ticks=False,
        domain=False,
        labelPadding=8,
        grid=per_row > 1,
        tickBand="extent",
    )
    scale = alt.Scale(type="band", domain=list(shown.values()), paddingInner=0.2, paddingOuter=0.1)
    chart = alt.Chart({"values": [row | {"row": shown[row["row"]]} for row in rows]})
    step = max(13 * tallest + 4, 6 * per_row + 8, 80 // len(shown))
    return chart.encode(y=alt.Y("row:N", title=None, axis=axis, scale=scale)), step * len(shown)


def _with_zero(whiskers: Any, marks: Any, height: int, caption: Caption) -> str:
    zero = alt.Chart({"values": [{"mean": 0}]}).mark_rule(color=GREY).encode(alt.X("mean:Q"))
    chart = alt.layer(whiskers, zero, marks, width=WIDTH + 60, height=height)
    # Fitting is done in one pass, which can leave the last label of the axis over the edge.
    padding = {"left": 5, "top": 5, "bottom": 5, "right": 18}
    return to_svg(
        chart.properties(autosize={"type": "fit-x", "contains": "padding"}, padding=padding),
        caption,
        legend_at="end",
    )


def stacks(
    rows: Sequence[Row], labels: Mapping[str, str], genres: Sequence[str], caption: Caption
) -> str:
    """A strip for each scenario, from scenario, step, genre and share. No genre means the rest."""
    panels, shown = distinct(labels.values(), 52), distinct([*genres, "Other genres"])
    series = list(shown.values())
    values = [
        {
            "panel": panels[labels[row["scenario"]]],
            "place": list(labels).index(row["scenario"]),
            "step": row["step"],
            "series": shown[row["genre"] or "Other genres"],
            "order": series.index(shown[row["genre"] or "Other genres"]),
            "share": row["share"],
        }
        for row in rows
        if row["scenario"] in labels and row["share"] is not None
    ]
    axis = alt.Axis(format="d", tickMinStep=1, grid=False)
    strip = (
        alt.Chart({"values": values}, width=WIDTH, height=max(64, HEIGHT // len(labels)))
        .mark_area(stroke="white", strokeWidth=0.4)
        .encode(
            x=alt.X("step:Q", title="Step", axis=axis, scale=alt.Scale(nice=False, zero=False)),
            y=alt.Y("share:Q", title=None, stack="normalize", axis=alt.Axis(values=[0, 0.5, 1])),
            color=colour(series, [*_AREA_COLOURS[: len(series) - 1], "#c9cdd3"]),
            order=alt.Order("order:Q"),
        )
    )
    header = alt.Header(
        labelExpr="split(datum.value, '\\n')",
        labelAnchor="start",
        labelFontSize=12 * ROOM,
        labelPadding=4,
    )
    order = alt.EncodingSortField("place", op="min")
    facet = alt.Facet("panel:N", title=None, header=header, sort=order)
    return to_svg(strip.facet(facet, columns=1, spacing=10), caption)
