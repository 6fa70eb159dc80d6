"""Predictions of a number against people's own answers."""

from collections.abc import Sequence

import altair as alt

from pipeline.report.blocks import Row
from pipeline.report.drawing import COLOURS, GREY, WIDTH, Caption, to_svg


def scatter(rows: Sequence[Row], low: float, high: float, caption: Caption) -> str:
    """From real, predicted and people. Both axes span the range, so that a flat cloud shows."""
    ranged = {
        "scale": alt.Scale(domain=[low, high], nice=False, zero=False, padding=8),
        "axis": alt.Axis(tickCount=5),
    }
    across = alt.X("real:Q", title="The person's answer", **ranged)
    up = alt.Y("predicted:Q", title="The prediction", **ranged)
    most = max(row["people"] for row in rows)
    area = alt.Scale(domain=[0, most], range=[8, min(40 * most, 200)])
    dots = alt.Chart({"values": list(rows)}).mark_circle(color=COLOURS[1], opacity=0.55)
    ends = alt.Chart({"values": [{"real": end, "predicted": end} for end in (low, high)]})
    chart = alt.layer(
        ends.mark_line(strokeDash=[4, 3], color=GREY, strokeWidth=1).encode(across, up),
        dots.encode(across, up, alt.Size("people:Q", scale=area, legend=None)),
        width=WIDTH,
        height=WIDTH * 2 // 3,
    )
    return to_svg(chart, caption)
