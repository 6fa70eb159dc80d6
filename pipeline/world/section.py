"""The fitted world: how like the data it ran, and what it was given."""

from collections import Counter
from collections.abc import Sequence

from pipeline.report.blocks import Block, Fold, Number, Paragraph, Row, Table
from pipeline.report.metrics import percent
from pipeline.report.published import Published
from pipeline.report.wording import counted, listed

_FACTS = {  # in the order in which they are shown
    "uploads_after_cutoff": "Uploads after the cut-off",
    "returning_creators_after_cutoff": "Returning creators after the cut-off",
    "newcomers_after_cutoff": "Newcomers after the cut-off",
    "uploads_per_day": "Uploads a day",
    "creators_still_active": "Share of creators still active",
    "newcomers_per_day": "Newcomers a day",
    "monthly_new_creators": "Newcomers, over a month's active creators",
    "monthly_lapse": "Share who lapse in a month",
    "reward_spread_within": "Spread of log reward within a creator",
    "reward_spread_between": "Spread of log reward between creators",
    "creator_gini": "Gini of reward over creators",
    "unrewarded_share": "Share of items that earn nothing",
    "top_percent_share": "Share of the top 1% of creators",
    "viewer_gini": "Gini of activity over viewers",
    "reward_by_day_1": "Share of reward by an item's day 1",
    "reward_after_day_10": "Share of reward after day 10",
    "click_rate": "Click rate",
}
# Each of these is assumed only where the data could not be fitted.
_FITTED_PARTS = {
    "arrivals_per_day": "arrivals",
    "newcomer_return_chance": "whether newcomers return",
    "regular_upload_chance": "how often regulars upload",
    "reward_spread_within": "appeal",
    "interest_from_day_1": "interest by age",
}
_SOURCES = {
    "measured": "measured",
    "tested": "from your past tests",
    "target": "moved to a target",
    "set": "set by you",
    "assumed": "assumed",
}


def world(published: Published) -> list[Block]:
    if not (parameters := published.rows("world")):
        return []
    counts = Counter(row["source"] for row in parameters)
    sources = [f"{counts[source]} {words}" for source, words in _SOURCES.items() if counts[source]]
    blocks: list[Block] = [
        Paragraph(f"The world has {counted(len(parameters), 'parameter')}: {listed(sources)}.")
    ]
    assumed = {row["parameter"] for row in parameters if row["source"] == "assumed"}
    if parts := [part for parameter, part in _FITTED_PARTS.items() if parameter in assumed]:
        text = f"The data has no dates, or too little, to fit {listed(parts)}."
        blocks.append(Paragraph(text, "Defaults were assumed."))
    if facts := published.rows("realism"):
        blocks.append(_realism(published, facts))
    return [*blocks, Fold("Every parameter, with its source", [_parameters(parameters)])]


def _realism(published: Published, facts: Sequence[Row]) -> Table:
    scenario, places = facts[0]["scenario"], {fact: at for at, fact in enumerate(_FACTS)}
    return Table(
        "realism",
        f"The simulation under {published.label(scenario)}, beside the data's last stretch of the "
        "same length and the span of its last few. Close is within 20% of that span, or 10% of a "
        "target. Agreement on tuned facts and targets is no evidence.",
        ["Fact", "Real", "From", "To", "Simulated", "Off by", "Result"],
        [
            [
                _FACTS.get(row["fact"], str(row["fact"])),
                *(_figure(row[column]) for column in ("real", "real_low", "real_high")),
                _figure(row["simulated"]),
                Number(percent(_error(row))),
                _result(row),
            ]
            for row in sorted(facts, key=lambda row: places.get(row["fact"], len(places)))
        ],
        [scenario],
    )


def _error(fact: Row) -> float | None:
    is_defined = fact["real"] and fact["simulated"] is not None
    return fact["simulated"] / fact["real"] - 1 if is_defined else None


def _result(fact: Row) -> str:
    if fact["is_close"] is None:
        return "The data cannot tell" if fact["real"] is None else "The runs cannot tell"
    if fact["is_target"]:
        return "Target met" if fact["is_close"] else "Target missed"
    return ("Close" if fact["is_close"] else "Misses") + (", tuned" if fact["is_tuned"] else "")


def _parameters(rows: Sequence[Row]) -> Table:
    return Table(
        "world",
        "A range is a 95% interval where measured, and otherwise what seeds draw from.",
        ["Parameter", "Value", "From", "To", "Source", "Meaning"],
        [
            [
                row["parameter"],
                *(_figure(row[column], missing="") for column in ("value", "low", "high")),
                row["source"],
                row["note"],
            ]
            for row in rows
        ],
    )


def _figure(value: float | None, missing: str = "n/a") -> Number:
    if value is None:
        return Number(missing)
    return Number(f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}")
