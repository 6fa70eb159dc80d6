"""What the model expects of the days after day 0."""

from typing import NamedTuple

import numpy as np

from pipeline.simulation.arrays import Floats, Ints
from pipeline.world.uploads import features
from pipeline.world.uploads import traces as at
from pipeline.world.uploads.history import UploadHistory
from pipeline.world.uploads.model import UploadModel
from pipeline.world.uploads.state import UploadState

# A forecast is made for each creator with an upload in this many last days.
RECENT_DAYS = 365
# Means are taken over simulated futures: the more creators, the fewer of those.
SIMULATED_ROWS = 40_000


class Totals(NamedTuple):
    uploads: float
    returning_creators: float
    new_creators: float


def recent_creators(history: UploadHistory) -> Ints:
    return np.unique(history.creators[history.days > -RECENT_DAYS])


def upload_probabilities(model: UploadModel, traces: Floats, horizon: int) -> Floats:
    """Of any upload within the horizon. It is exact, as there is only one way to stay silent."""
    hazards = (_hazard(model, traces, day) for day in range(1, horizon + 1))
    return -np.expm1(-sum(hazards, np.zeros(len(traces))))


def expected_upload_days(model: UploadModel, traces: Floats, horizon: int) -> Floats:
    """Only futures with an upload are simulated, so a small chance is as well measured as any."""
    rng, futures = np.random.default_rng(0), _futures(len(traces), fewest=8)
    probabilities = upload_probabilities(model, traces, horizon)
    strata = (np.arange(futures)[:, None] + rng.random((futures, len(traces)))) / futures
    # A row uploads once the days have used up its budget of hazard.
    budgets = -np.log1p(-strata * probabilities).ravel()
    simulated = np.tile(traces, (futures, 1))
    for day in range(1, horizon + 1):
        budgets -= _hazard(model, simulated, day)
        rows = np.flatnonzero(budgets <= 0)
        at.record(simulated, rows, np.full(len(rows), day), np.ones_like(rows))
        budgets[rows] = rng.exponential(size=len(rows))
    totals: Floats = simulated[:, at.TOTAL].reshape(futures, -1).mean(axis=0)
    return probabilities * np.maximum(totals - traces[:, at.TOTAL], 1)


def expected_totals(model: UploadModel, history: UploadHistory, horizon: int) -> Totals:
    """The whole platform run forward, as the fitted world runs it."""
    rng, known = np.random.default_rng(0), np.unique(history.creators)
    futures = _futures(len(known), fewest=2)
    arrivals = model.arrivals_per_day * horizon
    joining_steps = rng.integers(1, horizon + 1, round(arrivals * futures))
    state = UploadState.of(history, np.tile(known, futures), joining_steps)
    videos = np.zeros(len(state.traces))
    for step in range(1, horizon + 1):
        uniforms = rng.random((2, len(videos)))
        videos += state.draw_uploads(model, step, uniforms, np.zeros(len(videos)))
    returning = np.count_nonzero(videos[: futures * len(known)])
    return Totals(float(videos.sum()) / futures, int(returning) / futures, arrivals)


def _futures(creators: int, fewest: int) -> int:
    return min(max(SIMULATED_ROWS // max(creators, 1), fewest), 100)


def _hazard(model: UploadModel, traces: Floats, day: int) -> Floats:
    """Minus the log of the chance of no upload on that day."""
    log_odds: Floats = features.log_odds(traces, day, model.hazard.values)
    return np.logaddexp(0, log_odds)
