"""What the impression log measured, and how well the viewer predicts its clicks."""

from collections.abc import Sequence

from pipeline.report.blocks import Block, Charts, Number, Paragraph, Row, Section, Table, note
from pipeline.report.calibration_chart import calibration
from pipeline.report.drawing import Caption
from pipeline.report.published import Published

_MODELS = {"viewer": "Fitted viewer", "position": "Position only", "popularity": "Popularity only"}
_SENTENCES = {
    "click_rate": "{:.1%} of impressions were clicked or watched.",
    "click_rate_of_clicked_slates": "The log holds only slates with a click, so its click rate of "
    "{:.1%} is not the platform's and is not used.",
    "watch_seconds": "A watch lasts {:,.0f} seconds on average.",
    "viewer_activity": "A sampled user comes on {:.0%} of days.",
}
_SLOTS_SHOWN = 12


def impression_log(published: Published, measures: Sequence[Row]) -> Section:
    said = (_SENTENCES.get(row["parameter"], "").format(row["value"]) for row in measures)
    blocks: list[Block] = [Paragraph(" ".join(filter(None, said)))]
    if slots := published.rows("position_effect"):
        blocks.append(_position(slots[:_SLOTS_SHOWN]))
    if scores := published.rows("click_prediction"):
        caption = Caption("Do the chances of a click come true?", ["By tenth of chance"])
        bins = published.rows("click_calibration")
        top = max(max(row["ci_high"], row["forecast_share"]) for row in bins)
        chart = calibration(bins, _MODELS, caption, ("Predicted chance", "Share clicked"), top)
        blocks += [_scores(scores), Charts({"click-calibration": chart})]
    else:
        blocks.append(note("The log is too short to test the viewer on later impressions."))
    return Section("What the impression log shows", blocks)


def _position(slots: Sequence[Row]) -> Table:
    return Table(
        "position-effect",
        f"The chance of a click by slot, against the first. Method: {slots[0]['method']}.",
        ["Slot", "Factor", "95% interval", "Clicks"],
        [
            [
                str(row["position"]),
                Number(f"{row['factor']:.2f}"),
                Number(f"{row['ci_low']:.2f} to {row['ci_high']:.2f}"),
                Number(f"{row['clicks']:,}"),
            ]
            for row in slots
        ],
    )


def _scores(scores: Sequence[Row]) -> Table:
    return Table(
        "click-prediction",
        f"Predicting {scores[0]['impressions']:,} later impressions, of which "
        f"{scores[0]['real_rate']:.1%} were clicked. Lower is better; margins are 95%, by viewer.",
        ["Model", "Log-loss", "Minus the viewer's", "Calibration error", "Predicted rate"],
        [
            [
                _MODELS[row["model"]],
                Number(f"{row['log_loss']:.4f}"),
                _excess(row),
                Number(f"{row['calibration_error']:.3f}"),
                Number(f"{row['predicted_rate']:.1%}"),
            ]
            for row in scores
        ],
    )


def _excess(row: Row) -> Number:
    if row["model"] == "viewer":
        return Number("")
    margin = row["ci_high"] - row["excess_loss"]
    return Number(f"{row['excess_loss']:+.4f}", f"{margin:.4f}", abs(row["excess_loss"]) > margin)
