"""The forecast of uploads in words, for the report and the terminal."""

from collections.abc import Sequence
from datetime import date

from pipeline.report.blocks import Row
from pipeline.report.wording import counted

FORECASTERS = {"fitted": "Upload model", "bg_nbd": "BG/NBD", "constant": "Constant"}
TOTALS = {
    "uploads": "Uploads",
    "returning_creators": "Returning creators",
    "new_creators": "New creators",
}


def by_cutoff(rows: Sequence[Row], key: str) -> dict[date, dict[str, Row]]:
    found: dict[date, dict[str, Row]] = {}
    for row in rows:
        found.setdefault(row["cutoff"], {})[row[key]] = row
    return found


def outlook(totals: Sequence[Row]) -> str:
    cutoff, latest = max(by_cutoff(totals, "fact").items())
    uploads, returning, new = (round(latest[fact]["forecast"]) for fact in TOTALS)
    row = latest["uploads"]
    text = (
        f"In the {counted(row['horizon_days'], 'day')} from {cutoff}, expect about "
        f"{counted(uploads, 'upload')}, from {returning:,} of the "
        f"{counted(row['creators'], 'creator')} so far and {counted(new, 'new one')}."
    )
    if row["is_fitted"]:
        return text
    return f"{text} There is too little data to fit, so this rests on assumed defaults."


def record(scores: Sequence[Row], totals: Sequence[Row]) -> str:
    """How the model did on the past."""
    if not scores:
        return "This forecast was not tested on the past."
    rivals = [row for row in scores if row["forecaster"] == "bg_nbd"]
    lower = sum((row["excess_loss"] or 0) > 0 for row in rivals)
    text = (
        f"On who uploads again, its log-loss was below BG/NBD's at {lower} of "
        f"{counted(len(rivals), 'past cut-off')}."
    )
    errors = [
        abs(row["forecast"] / row["real"] - 1)
        for row in totals
        if row["fact"] == "uploads" and row["real"]
    ]
    return f"{text} Its total of uploads was off by up to {max(errors):.0%}." if errors else text
