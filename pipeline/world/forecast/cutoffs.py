"""The past dates from which the forecast is tested. A cut-off is the first day that is hidden."""

from datetime import date, timedelta

from pipeline.errors import InputError
from pipeline.world.forecast.settings import SupplySettings
from pipeline.world.uploads.forecast import RECENT_DAYS, recent_creators
from pipeline.world.uploads.history import FEWEST_CREATORS, SHORTEST_SPAN_DAYS, UploadHistory

_LEAST_SPACING_DAYS = 30


def choose_cutoffs(
    history: UploadHistory, last_day: date, settings: SupplySettings, hidden_from: date | None
) -> list[date]:
    """`hidden_from` is `[backtest] cutoff`. It is scored too, and others count back from it."""
    horizon = settings.horizon_days
    for cutoff in settings.cutoffs:
        if hidden_from and cutoff > hidden_from:
            raise InputError(
                f"[supply] cutoffs: {cutoff} is after [backtest] cutoff = {hidden_from}, from "
                "which data is hidden. Remove one of the two."
            )
        if reason := _why_unusable(history, last_day, cutoff, horizon):
            raise InputError(f"[supply] cutoffs: {cutoff} cannot be used, as {reason}.")
    end, spacing = hidden_from or last_day + timedelta(1), max(horizon, _LEAST_SPACING_DAYS)
    days_back = (horizon + place * spacing for place in range(settings.rolling_cutoffs))
    rolling = [end - timedelta(days) for days in days_back if days < end.toordinal()]
    wanted = {*(settings.cutoffs or rolling), *filter(None, [hidden_from])}
    return [day for day in sorted(wanted) if not _why_unusable(history, last_day, day, horizon)]


def last_day_seen(cutoff: date, last_day: date) -> int:
    """As a day of the history that ends on `last_day`."""
    return (cutoff - last_day).days - 1


def _why_unusable(history: UploadHistory, last_day: date, cutoff: date, horizon: int) -> str | None:
    seen = last_day_seen(cutoff, last_day)
    if seen + horizon > 0:
        return f"the data ends on {last_day}, before the {horizon} days from it are over"
    past = history.until(seen)
    if not past.can_be_fitted:
        return (
            f"a fit needs {SHORTEST_SPAN_DAYS} days and {FEWEST_CREATORS} channels before it, "
            f"and there are {past.span_days:,} and {len(past.first_days):,}"
        )
    if not len(recent_creators(past)):
        return f"nobody uploaded in the {RECENT_DAYS} days before it"
    return None
