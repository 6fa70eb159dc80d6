"""Forecasts made from the data up to a day, beside what followed."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pipeline.simulation.arrays import Floats, Ints
from pipeline.world.uploads import forecast
from pipeline.world.uploads import traces as at
from pipeline.world.uploads.bg_nbd import BgNbd
from pipeline.world.uploads.history import UploadHistory
from pipeline.world.uploads.model import UploadModel

# BG/NBD is sure that some have gone for good, and one who returns would decide its whole score.
LEAST_CHANCE = 0.001


class Forecast(NamedTuple):
    probabilities: Floats
    upload_days: Floats


@dataclass(frozen=True)
class Outcome:
    """What followed. `upload_days` are those of `creators`, who were forecast."""

    creators: Ints
    upload_days: Ints
    totals: forecast.Totals

    def log_losses(self, probabilities: Floats) -> Floats:
        probabilities = np.clip(probabilities, LEAST_CHANCE, 1 - LEAST_CHANCE)
        return -np.log(np.where(self.upload_days > 0, probabilities, 1 - probabilities))


def forecasts(model: UploadModel, past: UploadHistory, horizon: int) -> dict[str, Forecast]:
    """By forecaster, for the recent creators."""
    creators, everyone = forecast.recent_creators(past), at.latest(past)
    traces = everyone[creators]
    bg_nbd = BgNbd.fit(everyone[everyone[:, at.TOTAL] > 0])
    return {
        "fitted": Forecast(
            forecast.upload_probabilities(model, traces, horizon),
            forecast.expected_upload_days(model, traces, horizon),
        ),
        "bg_nbd": Forecast(
            bg_nbd.upload_probabilities(traces, horizon),
            bg_nbd.expected_upload_days(traces, horizon),
        ),
        "constant": _constant(past, horizon),
    }


def outcome(history: UploadHistory, last_day: int, horizon: int) -> Outcome:
    past = history.until(last_day)
    creators, days, videos = history.upload_days
    # An old creator whose videos here all come later is no newcomer, and could not be forecast.
    unseen = np.setdiff1d(history.partial, past.creators)
    within = (days > last_day) & (days <= last_day + horizon) & ~np.isin(creators, unseen)
    upload_days = np.bincount(creators[within], minlength=history.creator_count)
    returning = int(np.count_nonzero(upload_days[np.unique(past.creators)]))
    new = int(np.count_nonzero(upload_days)) - returning
    totals = forecast.Totals(int(videos[within].sum()), returning, new)
    recent = forecast.recent_creators(past)
    return Outcome(recent, upload_days[recent], totals)


def _constant(past: UploadHistory, horizon: int) -> Forecast:
    """The last period again: its share who returned, and each creator's own days in it."""
    creators = forecast.recent_creators(past)
    period = min(horizon, past.span_days // 2)
    returned = outcome(past, -period, period).upload_days > 0
    share = (np.count_nonzero(returned) + 0.5) / (len(returned) + 1)
    owners, days, _ = past.upload_days
    own_days = np.bincount(owners[days > -period], minlength=past.creator_count)
    return Forecast(np.full(len(creators), share), own_days[creators] * horizon / period)
