"""The forecast of uploads, and how it did from past dates."""

from collections.abc import Sequence

from pipeline.report.blocks import Block, Charts, Number, Paragraph, Row, Section, Table, note
from pipeline.report.calibration_chart import calibration
from pipeline.report.drawing import Caption
from pipeline.report.metrics import PLAIN
from pipeline.report.published import Published
from pipeline.world.forecast.words import FORECASTERS, TOTALS, by_cutoff, outlook, record

_HOW_TO_READ = (
    "Each cut-off's forecasts saw nothing from that date on. They are for the creators with an "
    "upload in the 365 days before it, as is eval.creator_forecast. BG/NBD is the standard model "
    "of who stays. Constant repeats the period before the cut-off."
)


def supply(published: Published, totals: Sequence[Row]) -> Section:
    scores = published.rows("supply_backtest")
    blocks: list[Block] = [Paragraph(f"{outlook(totals)} {record(scores, totals)}")]
    if scores:
        caption = Caption(
            "Do the forecast chances come true?",
            ["All cut-offs, by tenth of chance, with 95% intervals", published.chart_note],
        )
        chart = calibration(published.rows("supply_calibration"), FORECASTERS, caption)
        blocks += [note(_HOW_TO_READ), Charts({"supply-calibration": chart})]
        blocks += [_scores(scores), _totals([row for row in totals if row["real"] is not None])]
    return Section("Who will upload", blocks)


def _scores(scores: Sequence[Row]) -> Table:
    return Table(
        "supply-backtest",
        f"Log-loss on who uploads within {scores[0]['horizon_days']} days; lower is better. The "
        "last column has a 95% margin, paired by creator.",
        ["Cut-off", "Creators", "Did upload", *FORECASTERS.values(), "BG/NBD minus model"],
        [
            [
                str(cutoff),
                Number(f"{own['fitted']['creators']:,}"),
                Number(f"{own['fitted']['real_share']:.0%}"),
                *(PLAIN.cell(own[name], "log_loss", "") for name in FORECASTERS),
                PLAIN.cell(own["bg_nbd"], "excess_loss", sign="+"),
            ]
            for cutoff, own in by_cutoff(scores, "forecaster").items()
        ],
    )


def _totals(totals: Sequence[Row]) -> Table:
    return Table(
        "supply-totals",
        "The whole platform run forward from each cut-off: forecast / real, and the error.",
        ["Cut-off", *TOTALS.values()],
        [
            [str(cutoff), *(_beside(own[fact]) for fact in TOTALS)]
            for cutoff, own in by_cutoff(totals, "fact").items()
        ],
    )


def _beside(row: Row) -> Number:
    error = f" ({row['forecast'] / row['real'] - 1:+.0%})" if row["real"] else ""
    return Number(f"{row['forecast']:,.0f} / {row['real']:,.0f}{error}")
