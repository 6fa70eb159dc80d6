"""Fits the weights of the daily log-odds: a logistic regression, shrunk toward defaults.

A day's weight halves with each year of its age. What follows an upload in the data's first 60 days,
or its first quarter if that is less, is left out, since everyone looks new there. Uncertainty is a
normal approximation, clustered by creator.

Silent days are sampled: one for each band of days since an upload, each band 1.4 times as far as
the last. So time and memory go with the videos, and not with creators times days.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import linalg, sparse
from scipy.special import expit

from pipeline.simulation.arrays import Flags, Floats, Ints
from pipeline.world.uploads import features, traces
from pipeline.world.uploads.estimate import Estimate
from pipeline.world.uploads.history import UploadHistory, recency

# Those seen first in the data's opening days look new and are not, so what follows is left out.
OPENING_DAYS = 60
# One silent day is drawn from each band of days since the last upload, and stands for the band.
BAND_STARTS = np.unique(np.round(1.4 ** np.arange(40)).astype(np.int64))
CHUNK = 20_000
MAX_NEWTON_STEPS = 50


@dataclass(frozen=True)
class Cases:
    """Days on which a creator could upload. `rows` index the trace that its last upload left."""

    traces: Floats
    creators: Ints
    rows: Ints
    days: Ints
    uploaded: Flags
    stands_for: Ints

    def chunks(self) -> Iterator[tuple[slice, Floats, Floats]]:
        """Features and weights. They are made anew on each pass, so that memory stays small."""
        for start in range(0, len(self.rows), CHUNK):
            part = slice(start, start + CHUNK)
            described = features.describe(self.traces, self.rows[part], self.days[part])
            yield part, described, self.stands_for[part] * recency(self.days[part])


def fit_hazard(history: UploadHistory, default: Estimate) -> Estimate:
    cases = _sample_cases(history)
    prior = linalg.inv(default.covariance)
    weights, hessian = _maximise(cases, default.values, prior)
    inverse = np.linalg.inv(hessian)
    covariance = inverse @ (_score_variance(cases, weights) + prior) @ inverse
    share_of_default = np.diag(inverse @ prior)
    return Estimate(weights, (covariance + covariance.T) / 2, share_of_default < 0.5)


def _sample_cases(history: UploadHistory) -> Cases:
    creators, days, _ = history.upload_days
    returned = np.diff(creators, append=-1) == 0
    ends = np.where(returned, np.roll(days, -1), 1)
    opening = min(OPENING_DAYS, history.span_days // 4)
    owners = np.unique(creators, return_inverse=True)[1]
    firsts, lasts = history.first_days[owners], days[~returned][owners]
    # A creator looks new at the start of a partial history too.
    own_openings = np.minimum(OPENING_DAYS, (lasts - firsts) // 4)
    looks_new = np.isin(creators, history.partial) & (days - firsts < own_openings)
    spells = np.flatnonzero((days > opening - history.span_days) & ~looks_new)

    rng = np.random.default_rng(0)
    ended = spells[returned[spells]]
    rows, case_days, stands_for = [ended], [ends[ended]], [np.ones_like(ended)]
    for start, stop in pairwise(BAND_STARTS):
        spells = spells[days[spells] + start < ends[spells]]
        widths = np.minimum(stop, ends[spells] - days[spells]) - start
        rows.append(spells)
        case_days.append(days[spells] + start + rng.integers(widths))
        stands_for.append(widths)
    all_rows = np.concatenate(rows)
    return Cases(
        traces.after_each_upload(history),
        creators,
        all_rows,
        np.concatenate(case_days),
        np.arange(len(all_rows)) < len(ended),
        np.concatenate(stands_for),
    )


def _maximise(cases: Cases, default: Floats, prior: Floats) -> tuple[Floats, Floats]:
    """Newton's method, which halves a step that overshoots."""
    weights = default
    loss, gradient, hessian = _loss(cases, weights, default, prior)
    step = np.linalg.solve(hessian, gradient)
    for _ in range(MAX_NEWTON_STEPS):
        if gradient @ step < 1e-4:
            break
        trial = _loss(cases, weights - step, default, prior)
        if trial[0] <= loss:
            weights = weights - step
            loss, gradient, hessian = trial
            step = np.linalg.solve(hessian, gradient)
        else:
            step = step / 2
    return weights, hessian


def _loss(
    cases: Cases, weights: Floats, default: Floats, prior: Floats
) -> tuple[float, Floats, Floats]:
    """The negative log posterior, with its first and second derivatives."""
    gradient = prior @ (weights - default)
    loss = float((weights - default) @ gradient / 2)
    hessian = prior.copy()
    for part, described, importance in cases.chunks():
        log_odds = described @ weights
        probabilities = expit(log_odds)
        loss += float(importance @ (np.logaddexp(0, log_odds) - cases.uploaded[part] * log_odds))
        gradient += (importance * (probabilities - cases.uploaded[part])) @ described
        described *= np.sqrt(importance * probabilities * (1 - probabilities))[:, None]
        hessian += described.T @ described
    return loss, gradient, hessian


def _score_variance(cases: Cases, weights: Floats) -> Floats:
    """How the evidence varies from creator to creator, as one creator's days are not independent.

    A few creators cannot show that, so in no direction is it less than independent days would give.
    """
    owners = np.unique(cases.creators, return_inverse=True)[1]
    scores = np.zeros((owners.max() + 1, len(weights)))
    independent = np.eye(len(weights)) * 1e-6
    for part, described, importance in cases.chunks():
        probabilities = expit(described @ weights)
        errors = importance * (probabilities - cases.uploaded[part])
        places = (owners[cases.rows[part]], np.arange(len(errors)))
        scores += sparse.csr_array((errors, places), shape=(len(scores), len(errors))) @ described
        variances = importance * recency(cases.days[part]) * probabilities * (1 - probabilities)
        independent += (described.T * variances) @ described
    ratios, directions = linalg.eigh(scores.T @ scores, independent)
    back = independent @ directions
    variance: Floats = (back * np.maximum(ratios, 1)) @ back.T
    return variance
