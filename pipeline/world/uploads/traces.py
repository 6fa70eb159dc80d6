"""A trace is all that the model remembers of a creator. It changes only on a day with an upload.

Fitting replays real uploads through the function that the simulation records its own with.
"""

import math

import numba
import numpy as np

from pipeline.simulation.arrays import Floats, Ints
from pipeline.world.uploads.history import UploadHistory

HALF_LIVES = (2.0, 14.0, 90.0, 500.0)
# At each upload, what is remembered of earlier gaps and batches shrinks by this factor.
MEMORY = 0.85
CALENDAR_DAYS = 28

TOTAL = 0  # upload days so far; 0 for a creator who has none
FIRST_DAY = 1
LAST_DAY = 2
GAPS = 3  # the number of gaps remembered
GAP_DAYS = 4  # their sum
USUAL_LOG_GAP = 5
GAP_SCATTER = 6  # how far a log gap tends to fall from the usual one
CALENDAR = 7  # bit k is set for an upload k days before the last
EXTRA_VIDEOS = 8  # remembered videos beyond each day's first
COUNTS = 9  # a decayed count of upload days for each half-life
WIDTH = COUNTS + len(HALF_LIVES)


def after_each_upload(history: UploadHistory) -> Floats:
    """A trace for each row of `history.upload_days`."""
    traces = np.zeros((len(history.upload_days.days), WIDTH))
    _replay(traces, *history.upload_days)
    return traces


def latest(history: UploadHistory) -> Floats:
    """A trace for each creator, as the data ends."""
    traces = np.zeros((history.creator_count, WIDTH))
    record(traces, *history.upload_days)
    return traces


@numba.njit(cache=True)  # type: ignore[untyped-decorator]
def record(traces: Floats, rows: Ints, days: Ints, videos: Ints) -> None:
    for upload in range(len(rows)):
        _record_one(traces[rows[upload]], days[upload], videos[upload])


@numba.njit(cache=True)  # type: ignore[untyped-decorator]
def _replay(traces: Floats, creators: Ints, days: Ints, videos: Ints) -> None:
    for upload in range(len(creators)):
        if upload and creators[upload] == creators[upload - 1]:
            for column in range(WIDTH):
                traces[upload, column] = traces[upload - 1, column]
        _record_one(traces[upload], days[upload], videos[upload])


@numba.njit(cache=True)  # type: ignore[untyped-decorator]
def _record_one(trace: Floats, day: int, videos: int) -> None:
    gap = day - int(trace[LAST_DAY])
    if trace[TOTAL] == 0:
        trace[FIRST_DAY] = day
        gap = 0
    else:
        trace[GAPS] = MEMORY * trace[GAPS] + 1
        trace[GAP_DAYS] = MEMORY * trace[GAP_DAYS] + gap
        surprise = math.log(gap) - trace[USUAL_LOG_GAP]
        trace[USUAL_LOG_GAP] += surprise / trace[GAPS]
        if trace[GAPS] > 1:
            trace[GAP_SCATTER] += (abs(surprise) - trace[GAP_SCATTER]) * MEMORY / (trace[GAPS] - 1)
    shifted = int(trace[CALENDAR]) << min(gap, CALENDAR_DAYS)
    trace[CALENDAR] = shifted % (1 << CALENDAR_DAYS) | 1
    trace[EXTRA_VIDEOS] = MEMORY * trace[EXTRA_VIDEOS] + videos - 1
    for index, half_life in enumerate(HALF_LIVES):
        trace[COUNTS + index] = trace[COUNTS + index] * 0.5 ** (gap / half_life) + 1
    trace[TOTAL] += 1
    trace[LAST_DAY] = day
