"""Fills the supply tables from clean.videos."""

import logging
from datetime import date, timedelta

from pipeline.errors import InputError
from pipeline.simulation.threads import one_thread
from pipeline.storage.database import Connection
from pipeline.storage.tables import store_rows
from pipeline.world.forecast import rows
from pipeline.world.forecast.cutoffs import choose_cutoffs, last_day_seen
from pipeline.world.forecast.loading import DatedUploads, read_uploads
from pipeline.world.forecast.settings import SupplySettings
from pipeline.world.uploads.forecast import expected_totals
from pipeline.world.uploads.model import UploadModel

_log = logging.getLogger(__name__)


@one_thread()
def store_supply(
    connection: Connection, settings: SupplySettings, hidden_from: date | None
) -> DatedUploads:
    """Returns what the forecast was made from. Data from `hidden_from` on is only scored on."""
    whole, seen = read_uploads(connection), read_uploads(connection, hidden_from)
    if whole.last_day is None:
        raise InputError(
            f"[supply] needs the dates of uploads, and none of the {whole.undated_videos:,} videos "
            "has one. Add files with a published_at column, or remove that table."
        )
    if seen.last_day is None or (hidden_from and hidden_from > whole.last_day):
        first = whole.last_day + timedelta(int(whole.history.days.min()))
        raise InputError(
            f"[backtest] cutoff = {hidden_from} needs videos on both sides of it, but they run "
            f"from {first} to {whole.last_day}."
        )
    horizon, start = settings.horizon_days, seen.last_day + timedelta(1)
    trials = []
    totals: list[rows.Row] = []
    for cutoff in choose_cutoffs(whole.history, whole.last_day, settings, hidden_from):
        _log.info("supply: forecasting from %s, to score it", cutoff)
        past = whole.history.until(last_day_seen(cutoff, whole.last_day))
        trials.append(trial := rows.Trial.at(cutoff, whole.history, whole.last_day, horizon))
        totals += rows.total_rows(cutoff, past, trial.totals, trial.outcome.totals)
    _log.info("supply: forecasting %d days from %s", horizon, start)
    model = UploadModel.fit(seen.history)
    if start not in (trial.cutoff for trial in trials):
        expected = expected_totals(model, seen.history, horizon)
        totals += rows.total_rows(start, seen.history, expected, None)
    creators = rows.creator_rows(model, seen.history, seen.channel_ids, seen.last_day, horizon)
    for name, found in {
        "creator_forecast": [row | {"cutoff": start} for row in creators],
        "supply_backtest": [row for trial in trials for row in rows.score_rows(trial)],
        "supply_calibration": list(rows.calibration_rows(trials)),
        "supply_totals": totals,
    }.items():
        store_rows(connection, f"eval.{name}", [row | {"horizon_days": horizon} for row in found])
    return seen
