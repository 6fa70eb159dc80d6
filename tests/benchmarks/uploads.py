"""The upload model: its forecasts, its intervals, its cost and its defaults.

    python -m tests.benchmarks.uploads real|rhythms|coverage|speed|defaults

`real` reads travel_answers/ and youtube_real/ under CREATORSIM_TEST_DATA.
"""

import os
import sys
import time
import tracemalloc
from datetime import date
from pathlib import Path

import duckdb
import numpy as np

from pipeline.world.forecast.cutoffs import last_day_seen
from pipeline.world.forecast.loading import read_uploads
from pipeline.world.uploads import backtest, forecast, hazard
from pipeline.world.uploads import traces as at
from pipeline.world.uploads.bg_nbd import BgNbd
from pipeline.world.uploads.estimate import Estimate
from pipeline.world.uploads.features import FEATURE_COUNT, FEATURES
from pipeline.world.uploads.model import UploadModel
from pipeline.world.uploads.state import UploadState
from tests.world import upload_platforms as invented

HORIZON = 180
CUTOFFS = {
    "travel_answers": [date(year, 1, 1) for year in (2015, 2016, 2017)],
    "youtube_real": [date(2020, 7, 1), date(2021, 1, 1)],
}


def real_uploads(folder):
    with duckdb.connect() as connection:
        connection.execute(
            "set TimeZone = 'UTC'; create schema clean; create table clean.videos as "
            "select channel_id, published_at::timestamp as published_at, "
            "false as is_history_partial from read_csv(?)",
            [str(next(folder.glob("videos.csv*")))],
        )
        return read_uploads(connection)


def score(label, history, seen):
    past, outcome = history.until(seen), backtest.outcome(history, seen, HORIZON)
    model = UploadModel.fit(past)
    print(f"{label:26} {len(outcome.creators):5,} creators", end="")
    for name, (probabilities, days) in backtest.forecasts(model, past, HORIZON).items():
        error = np.abs(days - outcome.upload_days).mean()
        print(f"  {name} {outcome.log_losses(probabilities).mean():.3f} ({error:.2f})", end="")
    errors = np.divide(forecast.expected_totals(model, past, HORIZON), outcome.totals) - 1
    print("  uploads {:+.0%} returning {:+.0%} new {:+.0%}".format(*errors), flush=True)


def real():
    """Log-loss, and in brackets the mean error in upload days."""
    for name, cutoffs in CUTOFFS.items():
        found = real_uploads(Path(os.environ["CREATORSIM_TEST_DATA"], name))
        for cutoff in cutoffs:
            score(f"{name} {cutoff}", found.history, last_day_seen(cutoff, found.last_day))


def rhythms():
    for rhythm in invented.RHYTHMS:
        score(rhythm.__name__, invented.platform(rhythm, 2000, seed=7), -HORIZON)
    growing = invented.platform(invented.mixed, 2000, yearly_growth=2, seed=7)
    score("mixed, doubling yearly", growing, -HORIZON)


def coverage():
    truths = [invented.truth_to_plant(rhythm, 2) for rhythm in (invented.fading, invented.bursts)]
    hits, errors = [], []
    for seed in range(100):
        truth = truths[seed % len(truths)]
        history = invented.planted(truth, 730, seed)
        fitted = UploadModel.fit(history)
        hits.append(invented.covered(truth, fitted))
        traces = at.latest(history)
        true, found = (
            forecast.upload_probabilities(model, traces, 30) for model in (truth, fitted)
        )
        errors.append(np.abs(true - found).mean())
    by_parameter = np.mean(hits, axis=0)
    for parameter, share in zip(truth.parameters(), by_parameter, strict=True):
        print(f"{parameter.parameter:28} {share:.0%}")
    print(f"Covered {by_parameter.mean():.1%}, from {by_parameter.min():.0%} upwards")
    print(f"A creator's chance of an upload in 30 days is off by {np.mean(errors):.3f}")


def speed():
    small = invented.platform(invented.mixed, 100)
    UploadModel.fit(small)  # compiles
    for creators in (7_000, 70_000):
        history = invented.platform(invented.mixed, creators, days=3000)
        tracemalloc.start()
        start = time.process_time()
        model = UploadModel.fit(history)
        seconds, peak = time.process_time() - start, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        start = time.process_time()
        BgNbd.fit(at.latest(history))
        print(f"{len(history.days):9,} videos: {seconds:.1f} s, {peak / 1e6:,.0f} MB;", end=" ")
        print(f"BG/NBD {time.process_time() - start:.1f} s", flush=True)
    state = UploadState.of(history, np.arange(50_000), np.empty(0, int))
    uniforms = np.random.default_rng(0).random((21, 2, 50_000))
    state.draw_uploads(model, 0, uniforms[0], np.zeros(50_000))
    start = time.process_time()
    for step in range(1, 21):
        state.draw_uploads(model, step, uniforms[step], np.zeros(50_000))
    print(f"A day of 50,000 creators: {(time.process_time() - start) * 50:.1f} ms")


def defaults():
    flat = Estimate.assumed(np.zeros(FEATURE_COUNT), np.ones(FEATURE_COUNT))
    fitted = hazard.fit_hazard(invented.platform(invented.mixed, 6000, days=1500, seed=99), flat)
    for name, value in zip(FEATURES, fitted.values, strict=True):
        print(f'    "{name}": {value:.2f},')


if __name__ == "__main__":
    {run.__name__: run for run in (real, rhythms, coverage, speed, defaults)}[sys.argv[1]]()
    print(f"{time.process_time():.0f} CPU-seconds")
