"""The rows of the supply tables."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, Self

import numpy as np
import scipy

from pipeline.world.forecast.cutoffs import last_day_seen
from pipeline.world.uploads import backtest, forecast
from pipeline.world.uploads import traces as at
from pipeline.world.uploads.history import UploadHistory
from pipeline.world.uploads.model import UploadModel

Row = dict[str, Any]

_BINS = 10


@dataclass(frozen=True)
class Trial:
    """The forecasts from one cut-off, and what followed."""

    cutoff: date
    forecasts: dict[str, backtest.Forecast]
    totals: forecast.Totals
    outcome: backtest.Outcome

    @classmethod
    def at(cls, cutoff: date, history: UploadHistory, last_day: date, horizon: int) -> Self:
        seen = last_day_seen(cutoff, last_day)
        past = history.until(seen)
        model = UploadModel.fit(past)
        return cls(
            cutoff,
            backtest.forecasts(model, past, horizon),
            forecast.expected_totals(model, past, horizon),
            backtest.outcome(history, seen, horizon),
        )


def creator_rows(
    model: UploadModel, history: UploadHistory, channel_ids: list[str], last_day: date, horizon: int
) -> Iterator[Row]:
    creators = forecast.recent_creators(history)
    traces = at.latest(history)[creators]
    probabilities = forecast.upload_probabilities(model, traces, horizon)
    expected = forecast.expected_upload_days(model, traces, horizon)
    for creator, trace, chance, days in zip(creators, traces, probabilities, expected, strict=True):
        yield {
            "channel_id": channel_ids[creator],
            "upload_chance": chance,
            "expected_upload_days": days,
            "last_upload": last_day + timedelta(trace[at.LAST_DAY]),
            "past_upload_days": int(trace[at.TOTAL]),
        }


def score_rows(trial: Trial) -> Iterator[Row]:
    real = trial.outcome.upload_days
    fitted = trial.outcome.log_losses(trial.forecasts["fitted"].probabilities)
    for name, (probabilities, upload_days) in trial.forecasts.items():
        losses = trial.outcome.log_losses(probabilities)
        row = {
            "forecaster": name,
            "cutoff": trial.cutoff,
            "creators": len(real),
            "log_loss": losses.mean(),
            "forecast_share": probabilities.mean(),
            "real_share": (real > 0).mean(),
            "upload_days_error": np.abs(upload_days - real).mean(),
        }
        if name != "fitted" and len(real) > 1:
            excess = losses - fitted
            margin = scipy.stats.t.ppf(0.975, len(real) - 1) * scipy.stats.sem(excess)
            row["excess_loss"] = excess.mean()
            row |= {"ci_low": excess.mean() - margin, "ci_high": excess.mean() + margin}
        yield row


def total_rows(
    cutoff: date, history: UploadHistory, expected: forecast.Totals, real: forecast.Totals | None
) -> Iterator[Row]:
    """`history` is what the forecast saw."""
    for fact, value in expected._asdict().items():
        yield {
            "cutoff": cutoff,
            "fact": fact,
            "forecast": value,
            "real": real and getattr(real, fact),
            "creators": len(history.first_days),
            "is_fitted": history.can_be_fitted,
        }


def calibration_rows(trials: list[Trial]) -> Iterator[Row]:
    if not trials:
        return
    uploaded = np.concatenate([trial.outcome.upload_days > 0 for trial in trials])
    creators = np.concatenate([trial.outcome.creators for trial in trials])
    for name in trials[0].forecasts:
        probabilities = np.concatenate([trial.forecasts[name].probabilities for trial in trials])
        bins = np.minimum(probabilities * _BINS, _BINS - 1).astype(int)
        for place in np.unique(bins):
            own = uploaded[bins == place]
            interval = scipy.stats.binomtest(int(own.sum()), len(own)).proportion_ci(
                method="wilson"
            )
            yield {
                "forecaster": name,
                "chance_from": place / _BINS,
                "forecasts": len(own),
                "creators": len(np.unique(creators[bins == place])),
                "forecast_share": probabilities[bins == place].mean(),
                "real_share": own.mean(),
                "ci_low": interval.low,
                "ci_high": interval.high,
            }
