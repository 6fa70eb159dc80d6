"""Where each creator stands, and one day's uploads."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import expit, logit

from pipeline.simulation.arrays import Floats, Ints
from pipeline.world.uploads import batches, features
from pipeline.world.uploads import traces as at
from pipeline.world.uploads.history import UploadHistory
from pipeline.world.uploads.model import UploadModel

# `days_since_upload` of a creator who has never uploaded.
NEVER = 1_000_000
STEADY_TENURE_DAYS = 1000
# A steady creator who makes more than this many videos a day makes several at a time.
STEADY_TOP_CHANCE = 0.9


@dataclass
class UploadState:
    """Rows are the first creators, and then the newcomers. Day 0 is the data's last."""

    traces: Floats
    joining_steps: Ints
    steady_rates: Floats  # of the first rows, where the data has no dates
    day: int = 0

    @classmethod
    def of(cls, history: UploadHistory, creators: Ints, joining_steps: Ints) -> Self:
        """One with no dated video stays silent: first uploads are counted among the arrivals."""
        return cls._with_newcomers(at.latest(history)[creators], joining_steps, np.empty(0))

    @classmethod
    def steady(cls, rates: Floats, joining_steps: Ints) -> Self:
        """Creators who have long made videos at those daily rates. Only a shift changes them."""
        traces = np.zeros((len(rates), at.WIDTH))
        active = np.flatnonzero(rates > 0)
        probabilities = np.minimum(rates[active], STEADY_TOP_CHANCE)
        traces[active, at.TOTAL] = np.ceil(probabilities * STEADY_TENURE_DAYS)
        traces[active, at.FIRST_DAY] = -STEADY_TENURE_DAYS
        traces[active, at.LAST_DAY] = -np.minimum(np.floor(0.5 / probabilities), STEADY_TENURE_DAYS)
        return cls._with_newcomers(traces, joining_steps, rates)

    @classmethod
    def _with_newcomers(cls, traces: Floats, joining_steps: Ints, steady_rates: Floats) -> Self:
        newcomers = np.zeros((len(joining_steps), at.WIDTH))
        return cls(np.vstack([traces, newcomers]), np.asarray(joining_steps), steady_rates)

    @property
    def totals(self) -> Ints:
        """Days with an upload so far."""
        return self.traces[:, at.TOTAL].astype(np.int64)

    @property
    def days_since_upload(self) -> Ints:
        """0 after an upload on the latest day, and NEVER before the first."""
        return np.where(self.totals, self.day - self.traces[:, at.LAST_DAY], NEVER).astype(np.int64)

    @property
    def tenure_days(self) -> Ints:
        """Days since the first upload, and 0 before it."""
        return np.where(self.totals, self.day - self.traces[:, at.FIRST_DAY], 0).astype(np.int64)

    def next_log_odds(self, model: UploadModel) -> Floats:
        """Return each row's logit of an upload on the next day."""
        steady = logit(np.minimum(self.steady_rates, STEADY_TOP_CHANCE))
        others = features.log_odds(self.traces[len(steady) :], self.day + 1, model.hazard.values)
        return np.concatenate([steady, others])

    def silent_log_odds(self, model: UploadModel, rows: Ints, days: Ints) -> Floats:
        """Return those rows' logits on each of `days` from now, had they no upload before it."""
        pairs = np.repeat(rows, len(days)), np.tile(self.day + days, len(rows))
        logits: Floats = features.describe(self.traces, *pairs) @ model.hazard.values
        logits, is_steady = logits.reshape(len(rows), len(days)), rows < len(self.steady_rates)
        rates = np.minimum(self.steady_rates[rows[is_steady]], STEADY_TOP_CHANCE)
        logits[is_steady] = logit(rates)[:, None]
        return logits

    def draw_uploads(
        self, model: UploadModel, step: int, uniforms: Floats, shift: Floats | float
    ) -> Ints:
        """Return the next day's videos by row, with `shift` added to the logit of an upload."""
        return self.draw_day(model, step, uniforms, expit(self.next_log_odds(model) + shift))

    def draw_day(
        self, model: UploadModel, step: int, uniforms: Floats, probabilities: Floats
    ) -> Ints:
        """`uniforms` has shape (2, rows): one decides whether, and the other how many."""
        self.day += 1
        steady_probabilities = np.minimum(self.steady_rates, STEADY_TOP_CHANCE)
        uploading = uniforms[0] < probabilities
        uploading[len(uploading) - len(self.joining_steps) :] |= self.joining_steps == step

        rows = np.flatnonzero(uploading)
        means = batches.mean_extras(self.traces[rows], model.log_batches.values)
        steady = rows[rows < len(steady_probabilities)]
        means[: len(steady)] = self.steady_rates[steady] / steady_probabilities[steady] - 1
        videos = np.zeros(len(uploading), dtype=np.int64)
        videos[rows] = batches.draw_videos(np.maximum(means, 1e-12), uniforms[1, rows])
        at.record(self.traces, rows, np.full(len(rows), self.day), videos[rows])
        return videos

    def save(self) -> dict[str, Any]:
        return {"traces": self.traces.copy(), "day": np.array(self.day)}

    def restore(self, state: dict[str, Any]) -> None:
        self.traces = np.array(state["traces"], dtype=np.float64)
        self.day = int(state["day"])
