"""Invented platforms with different rhythms, which the upload model does not describe exactly."""

from dataclasses import replace

import numpy as np

from pipeline.world.uploads.history import UploadHistory
from pipeline.world.uploads.model import UploadModel
from pipeline.world.uploads.state import UploadState


def casual(rng, days):
    """BG/NBD's own assumptions."""
    rate = min(rng.gamma(0.6, 1 / 15), 3)
    uploads = np.flatnonzero(rng.random(days) < -np.expm1(-rate)) + 1
    return np.append(0, uploads[: rng.geometric(max(rng.beta(0.8, 6), 1e-6))])


def weekly(rng, days):
    weekdays = np.append(0, rng.choice(np.arange(1, 7), rng.integers(3), replace=False))
    uploads = np.flatnonzero(np.isin(np.arange(days) % 7, weekdays) & (rng.random(days) < 0.9))
    return uploads[uploads < rng.exponential(500)]


def monthly(rng, days):
    uploads = np.cumsum(rng.integers(28, 34, days // 28 + 1)) - 28
    return uploads[uploads < rng.exponential(600)]


def daily(rng, days):
    uploads = np.flatnonzero(rng.random(days) < rng.beta(8, 2))
    return uploads[uploads < rng.exponential(250)]


def bursts(rng, days):
    """Short seasons between long breaks."""
    rate, day, uploads = rng.beta(2, 4), 0, [0]
    while day < days:
        season = int(rng.exponential(15)) + 1
        uploads.extend(day + np.flatnonzero(rng.random(season) < rate))
        day += season + int(rng.lognormal(4.5, 0.9)) + (days if rng.random() < 0.15 else 0)
    return np.unique(uploads)


def abrupt(rng, days):
    """A constant rate until a day that owes nothing to it."""
    uploads = np.flatnonzero(rng.random(days) < min(rng.lognormal(-3, 1), 0.9))
    return np.append(0, uploads[uploads < rng.exponential(400)])


def fading(rng, days):
    """Interest that wanders and wanes, and never quite ends."""
    wander = np.cumsum(rng.normal(0, 0.05, days))
    log_rates = rng.normal(-2.5, 1.2) + wander - rng.uniform(0, 0.8) * np.log1p(np.arange(days) / 7)
    return np.append(0, np.flatnonzero(rng.random(days) < -np.expm1(-np.exp(log_rates))))


def lasting(rng, days):
    """Nobody ever quits."""
    return np.append(0, np.flatnonzero(rng.random(days) < min(rng.lognormal(-4, 1.2), 0.9)))


def mixed(rng, days):
    rhythms = [casual, fading, abrupt, bursts, weekly, monthly, daily]
    return rng.choice(rhythms, p=[0.25, 0.35, 0.15, 0.1, 0.1, 0.04, 0.01])(rng, days)


RHYTHMS = [casual, weekly, monthly, daily, bursts, abrupt, fading, lasting, mixed]


def platform(rhythm, creators=1000, days=1200, yearly_growth=1.0, seed=0):
    rng = np.random.default_rng(seed)
    pull = yearly_growth ** (np.arange(days) / 365)
    joined = rng.choice(days, creators, p=pull / pull.sum())
    uploads = [start + np.unique(rhythm(rng, days - start)) for start in joined]
    owners = np.repeat(np.arange(creators), [len(own) for own in uploads])
    dates = np.concatenate(uploads).astype(np.int64) - (days - 1)
    return UploadHistory(creators, owners[dates <= 0], dates[dates <= 0])


def planted(model, days, seed):
    """The exception: a platform that the model itself makes, from its first creator on."""
    rng = np.random.default_rng(seed)
    joining_steps = np.repeat(np.arange(1, days + 1), rng.poisson(model.arrivals_per_day, days))
    state, rows = UploadState.steady(np.empty(0), joining_steps), len(joining_steps)
    made = [
        np.repeat(
            np.arange(rows), state.draw_uploads(model, step, rng.random((2, rows)), np.zeros(rows))
        )
        for step in range(1, days + 1)
    ]
    dates = np.repeat(np.arange(1 - days, 1), [len(owners) for owners in made])
    return UploadHistory(rows, np.concatenate(made), dates)


def truth_to_plant(rhythm, arrivals_per_day):
    """Weights that are not the defaults, and that make a plausible platform."""
    model = UploadModel.fit(platform(rhythm, seed=1000))
    return replace(
        model,
        log_batches=replace(model.log_batches, values=np.log([0.25, 6.0])),
        log_arrivals=replace(model.log_arrivals, values=np.log([arrivals_per_day])),
    )


def covered(truth, fitted):
    pairs = zip(truth.parameters(), fitted.parameters(), strict=True)
    return [found.low < true.value < found.high for true, found in pairs]
