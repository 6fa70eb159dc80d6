"""A metric's paired change from the baseline, day by day."""

from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt

from pipeline.report.blocks import Row
from pipeline.report.drawing import COLOURS, GREY, ROOM, Caption, colour, distinct, to_svg

_WIDTH, _HEIGHT, _CHARACTERS = 280, 135, 40  # three fit across a sheet of A4
_MARGIN = "#b3261e"
_WEEK = 7


def daily_change(
    rows: Sequence[Row],
    labels: Mapping[str, str],
    caption: Caption,
    *,
    test_days: tuple[int, int],
    margin: float | None = None,
) -> str:
    """Draw a line and a band for each scenario in `labels`, from rows of eval.daily_changes."""
    shown = distinct(labels.values(), _CHARACTERS - 12)
    low, high = _range(rows, margin)
    values = [
        {"series": shown[labels[row["scenario"]]], "x": day}
        | {key: row[key] and min(max(row[key], low), high) for key in ("ci_low", "ci_high")}
        | {"change": row["change"]}
        for row in rows
        for day in _days(row)
    ]
    last = max(row["last_day"] for row in rows)
    across = alt.X(
        "x:Q",
        title="Day",
        axis=alt.Axis(format="d", tickMinStep=1, tickCount=4, grid=False),
        scale=alt.Scale(nice=False, domain=[0, last]),
    )
    up: dict[str, Any] = {
        "title": None,
        "axis": alt.Axis(tickCount=4, format="+~%", labelExpr="datum.value ? datum.label : '0'"),
        "scale": alt.Scale(domain=[low, high], nice=False),
    }
    series = list(shown.values())
    colours = colour(series, COLOURS[1:], characters=_CHARACTERS, symbolType="stroke")
    base = alt.Chart().encode(across, colours)
    start, end = (min(day, last) for day in (test_days[0] - 1, test_days[1]))
    window = alt.Chart({"values": [{"x": start, "end": end}]}).encode(across)
    zero = alt.Chart({"values": [{"change": 0}]}).encode(alt.Y("change:Q", **up))
    label = {"text": "A/B test", "fontSize": 11 * ROOM, "color": "#5b6472"}
    side = "left" if start < last / 2 else "right"
    layers = [
        window.mark_rect(color=GREY, opacity=0.22).encode(x2=alt.X2("end:Q")),
        window.mark_text(align=side, baseline="bottom", y=-2, **label),
        base.mark_area(opacity=min(0.2, 0.5 / len(series))).encode(
            alt.Y("ci_low:Q", **up), y2=alt.Y2("ci_high:Q")
        ),
        zero.mark_rule(color=COLOURS[0]),
        base.mark_line(strokeWidth=1.7, point=last == 1).encode(alt.Y("change:Q", **up)),
    ]
    if margin is not None:
        limit = alt.Chart({"values": [{"change": margin}]}).encode(alt.Y("change:Q", **up))
        layers.append(limit.mark_rule(color=_MARGIN, strokeDash=[4, 3]))
    chart = alt.layer(*layers, data={"values": values}, width=_WIDTH, height=_HEIGHT)
    fitted = chart.properties(autosize={"type": "fit-x", "contains": "padding"})
    return to_svg(fitted, caption, characters=_CHARACTERS)


def _days(row: Row) -> list[int]:
    """A period is drawn level across its days, and a week at its last."""
    is_period = row["last_day"] - row["first_day"] >= _WEEK
    return [row["first_day"], row["last_day"]] if is_period else [row["last_day"]]


def _range(rows: Sequence[Row], margin: float | None) -> tuple[float, float]:
    """Cut off a band that is so wide that it would flatten every line."""
    lines = [0, margin or 0, *(row["change"] for row in rows)]
    ends = [row[end] for row in rows for end in ("ci_low", "ci_high") if row[end] is not None]
    span = max(lines) - min(lines) or 0.01
    low = max(min(lines + ends), min(lines) - span)
    high = min(max(lines + ends), max(lines) + span)
    return max(low - span / 20, min(low, -1)), high + span / 20
