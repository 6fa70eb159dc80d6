"""Forecast chances against how often the thing happened."""

from collections.abc import Mapping, Sequence

import altair as alt

from pipeline.report.blocks import Row
from pipeline.report.drawing import COLOURS, GREY, WIDTH, Caption, colour, to_svg

_COLUMNS = ("forecast_share", "real_share", "ci_low", "ci_high")


def calibration(
    rows: Sequence[Row],
    labels: Mapping[str, str],
    caption: Caption,
    axes: tuple[str, str] = ("Forecast chance of an upload", "Share who did upload"),
    top: float = 1,
) -> str:
    """From forecaster, forecast_share, real_share, ci_low and ci_high."""
    values = [
        {"series": labels[row["forecaster"]]} | {column: row[column] for column in _COLUMNS}
        for row in rows
    ]
    series = [label for name, label in labels.items() if name in {r["forecaster"] for r in rows}]
    unit = {"scale": alt.Scale(domain=[0, top]), "axis": alt.Axis(format="%", tickCount=5)}
    across = alt.X("forecast_share:Q", title=axes[0], **unit)
    up = {"title": axes[1], **unit}
    base = alt.Chart({"values": values}).encode(across, color=colour(series, COLOURS[1:]))
    ends = [{"forecast_share": end, "real_share": end} for end in (0, top)]
    diagonal = alt.Chart({"values": ends}).mark_line(strokeDash=[4, 3], color=GREY, strokeWidth=1)
    chart = alt.layer(
        diagonal.encode(across, alt.Y("real_share:Q", **up)),
        base.mark_rule(opacity=0.6).encode(alt.Y("ci_low:Q", **up), y2=alt.Y2("ci_high:Q")),
        base.mark_circle(size=45, opacity=1).encode(alt.Y("real_share:Q", **up)),
        width=WIDTH,
        height=WIDTH * 3 // 4,
    )
    return to_svg(chart, caption)
