"""The change in one metric against that in another: a point for each candidate."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from typing import Any

import altair as alt

from pipeline.report.blocks import Row
from pipeline.report.drawing import (
    COLOURS,
    GREY,
    MORE_COLOURS,
    WIDTH,
    Caption,
    colour,
    distinct,
    legend,
    to_svg,
)

_SHAPES = (
    *("circle", "square", "triangle-up", "diamond"),
    *("triangle-down", "cross", "triangle-right", "triangle-left"),
)
# Viridis, light to dark, less its palest end.
_RAMP = (
    *("#bddf26", "#7ad151", "#44bf70", "#22a884", "#21918c"),
    *("#2a788e", "#355f8d", "#414487", "#482475"),
)


@dataclass(frozen=True)
class Point:
    series: str  # its entry in the legend
    x: Row  # change, ci_low and ci_high
    y: Row
    path: str = ""  # points of one path are joined in order


def trade_off(
    points: Sequence[Point], caption: Caption, *, x: str, y: str, knob: str | None = None
) -> str:
    """With a `knob`, the series are its values in order. Without, each path is one series."""
    shown = distinct(point.series for point in points)
    series = list(shown.values())
    values = [_row(points, place, shown[point.series]) for place, point in enumerate(points)]
    has_paths = not knob and any(point.path for point in points)
    colours = colour(series, _colours(len(series), is_ordered=bool(knob)), title=knob)
    shapes = alt.Shape(
        "series:N",
        scale=alt.Scale(domain=series, range=list(islice(cycle(_SHAPES), len(series)))),
        legend=legend(series, title=knob),
    )
    across, up = (
        {
            "title": title,
            "scale": alt.Scale(padding=12, nice=False),
            "axis": alt.Axis(
                tickCount=4, format="+~%", labelExpr="datum.value ? datum.label : '0'"
            ),
        }
        for title in (x, y)
    )
    at = alt.Chart().encode(alt.X("x:Q", **across), alt.Y("y:Q", **up))
    faint = at.mark_rule(opacity=0.4).encode(colours)
    path = at.transform_filter("datum.path != ''").encode(
        detail=alt.Detail("path:N"), order=alt.Order("place:Q")
    )
    marks = at.mark_point(filled=True, opacity=1, size=70).encode(colours, shapes)
    if has_paths:
        marks = marks.encode(alt.Size("size:Q", scale=None))
    layers: list[Any] = [
        path.mark_line(color=GREY, strokeWidth=1) if knob else path.mark_line().encode(colours),
        faint.encode(alt.X("x_low:Q", **across), x2=alt.X2("x_high:Q")),
        faint.encode(alt.Y("y_low:Q", **up), y2=alt.Y2("y_high:Q")),
        marks,
    ]
    if has_paths:  # so many whiskers would hide the paths, and each sweep's own chart has them
        del layers[1:3]
    origin = alt.Chart({"values": [{"x": 0, "y": 0}]}).mark_rule(color=COLOURS[0])
    layers[:0] = [origin.encode(alt.X("x:Q", **across)), origin.encode(alt.Y("y:Q", **up))]
    return to_svg(alt.layer(*layers, data={"values": values}, width=WIDTH, height=250), caption)


def _row(points: Sequence[Point], place: int, series: str) -> Row:
    point = points[place]
    along = [other for other, p in enumerate(points) if p.path == point.path]
    row: Row = {"series": series, "path": point.path, "place": place}
    row["size"] = 25 + 75 * along.index(place) / max(len(along) - 1, 1) if point.path else 100
    for axis, level in (("x", point.x), ("y", point.y)):
        low, high = level["ci_low"], level["ci_high"]
        row |= {axis: level["change"], f"{axis}_low": low, f"{axis}_high": high}
    return row


def _colours(count: int, *, is_ordered: bool) -> list[str]:
    if is_ordered:
        return [
            _RAMP[round(place * (len(_RAMP) - 1) / max(count - 1, 1))] for place in range(count)
        ]
    return list(islice(cycle(COLOURS[1:] if count < len(COLOURS) else MORE_COLOURS), count))
