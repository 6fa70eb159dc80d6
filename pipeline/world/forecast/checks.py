"""The gate on the forecast of uploads."""

import numpy as np

from pipeline.gates.check import Check
from pipeline.gates.rules import REBUILD, Rule, equal, measure, validate, within, zero
from pipeline.storage.database import Connection
from pipeline.world.forecast.loading import DatedUploads
from pipeline.world.forecast.settings import SupplySettings
from pipeline.world.uploads.history import FEWEST_CREATORS, SHORTEST_SPAN_DAYS, UploadHistory


def check_supply(
    connection: Connection, seen: DatedUploads, settings: SupplySettings
) -> list[Check]:
    history = seen.history
    found = measure(connection, "supply").assign(
        undated=seen.undated_videos,
        stray=seen.stray_videos,
        is_too_little=int(not history.can_be_fitted),
        span_days=history.span_days,
        channels=len(history.first_days),
        last_day=str(seen.last_day),
        closing_pace=_closing_pace(history),
    )
    return validate(
        found,
        Rule(
            "every recent channel has a forecast",
            equal("forecasts", "recent_channels"),
            "eval.creator_forecast has {forecasts} rows for {recent_channels} recent channels.",
            REBUILD,
        ),
        Rule(
            "forecasts and scores are in range",
            zero("out_of_range"),
            "{out_of_range} forecasts or scores are out of range.",
            REBUILD,
        ),
        Rule(
            "every video has a date",
            zero("undated"),
            "{undated:,} videos have no date, and are left out of the forecast.",
            "",
            "warning",
        ),
        Rule(
            "no video is dated long after the rest",
            zero("stray"),
            "The data ends on {last_day} but for {stray:,} videos dated long after, which are left "
            "out of the forecast.",
            "Check their dates.",
            "warning",
        ),
        Rule(
            "there is enough data to fit",
            zero("is_too_little"),
            "The videos cover {span_days:,} days and {channels:,} channels, too little to fit, so "
            "the forecast rests on assumed defaults.",
            f"A fit needs {SHORTEST_SPAN_DAYS} days and {FEWEST_CREATORS} channels.",
            "warning",
        ),
        Rule(
            "the data does not trail off",
            within("closing_pace", low=0.25),
            "The 30 days up to {last_day} hold {closing_pace:.0%} of a usual month's upload days, "
            "so creators look as if they had stopped.",
            "If the data is incomplete there, set [backtest] cutoff to the day after it is whole.",
            "warning",
        ),
        Rule(
            "the forecast is tested on the past",
            within("cutoffs", low=min(settings.rolling_cutoffs, 1)),
            "The data is too short for a backtest, so the forecast is untested.",
            f"One needs {SHORTEST_SPAN_DAYS} days to fit and {settings.horizon_days} to score on. "
            "Add older videos, or lower [supply] horizon_days.",
            "warning",
        ),
        Rule(
            "no simpler forecast is clearly better",
            zero("beaten"),
            "At {beaten} of {cutoffs} cut-offs, BG/NBD or a constant forecast clearly better.",
            "eval.supply_backtest has the scores.",
            "warning",
        ),
    )


def _closing_pace(history: UploadHistory) -> float:
    """Upload days in the last 30 days, over those in a usual 30 of the last year that had any."""
    months = np.unique(-history.upload_days.days // 30, return_counts=True)
    usual = float(np.median(months[1][:13]))
    return float(months[1][months[0] == 0].sum()) / usual
