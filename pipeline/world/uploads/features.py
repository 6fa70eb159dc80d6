"""What the daily log-odds of an upload are a weighted sum of."""

import math

import numba
import numpy as np

from pipeline.simulation.arrays import Floats, Ints
from pipeline.world.uploads import traces as at

# Name and meaning, in the order in which `_describe` writes them. Logs are natural.
FEATURES = {
    "base": "a constant",
    "count_2": "the log of upload days, decayed with a half-life of 2 days",
    "count_14": "the same, with a half-life of 14 days",
    "count_90": "the same, with a half-life of 90 days",
    "count_500": "the same, with a half-life of 500 days",
    "yesterday": "an upload the day before",
    "silence": "the log of days since the last upload",
    "silence_7": "the part of that beyond 7 days",
    "silence_30": "the part of that beyond 30 days",
    "silence_180": "the part of that beyond 180 days",
    "tenure": "the log of days since the first upload",
    "total": "the log of upload days so far",
    "novice": "one over the upload days so far",
    "novice_silence": "novice times silence",
    "novice_silence_30": "novice times silence_30",
    "first": "only one upload day so far",
    "first_silence": "first times silence",
    "life_pace": "the log-odds of an upload day since the first",
    "life_lapse": "the log chance of not having quit, given the silence and that pace",
    "life_long_lapse": "the same, followed further down",
    "life_gone": "the silence is all but impossible at that pace",
    "recent_pace": "the log-odds of an upload day over the last few gaps",
    "recent_lapse": "the log chance of not having quit, given the silence and that pace",
    "recent_long_lapse": "the same, followed further down",
    "recent_gone": "the silence is all but impossible at that pace",
    "early": "regular gaps, and the next upload is not yet due",
    "due": "regular gaps, and the next upload is due",
    "late": "regular gaps, and the next upload is overdue",
    "weekday": "uploads on this weekday in the last four weeks, beyond its share",
}
FEATURE_COUNT = len(FEATURES)

# Counts decay to almost nothing, where a bare log would run away.
COUNT_FLOOR = 0.05
LOG_COUNT_FLOOR = math.log(COUNT_FLOOR)
# A pace starts as if from half an upload in five days.
PRIOR_UPLOADS, PRIOR_DAYS = 0.5, 5.0
LOG_7, LOG_30, LOG_180 = math.log(7), math.log(30), math.log(180)
# Decays are looked up, for speed. By the table's end they no longer matter.
DECAYS = 0.5 ** (np.arange(8192)[:, None] / np.array(at.HALF_LIVES))


@numba.njit(cache=True, error_model="numpy")  # type: ignore[untyped-decorator]
def describe(traces: Floats, rows: Ints, days: Ints) -> Floats:
    """The features of each of those rows on its day."""
    features = np.empty((len(rows), FEATURE_COUNT))
    for case in range(len(rows)):
        _describe(traces[rows[case]], days[case], features[case])
    return features


@numba.njit(cache=True, error_model="numpy")  # type: ignore[untyped-decorator]
def log_odds(traces: Floats, day: int, weights: Floats) -> Floats:
    """Of an upload on that day, by row. A first upload is an arrival, and is not foreseen here."""
    result = np.full(len(traces), -np.inf)
    features = np.empty(FEATURE_COUNT)
    for row in range(len(traces)):
        if traces[row, at.TOTAL]:
            _describe(traces[row], day, features)
            total = 0.0
            for index in range(FEATURE_COUNT):
                total += weights[index] * features[index]
            result[row] = total
    return result


@numba.njit(cache=True, inline="always")  # type: ignore[untyped-decorator]
def _describe(trace: Floats, day: int, out: Floats) -> None:
    gap = day - int(trace[at.LAST_DAY])
    total = trace[at.TOTAL]
    silence = math.log(gap)
    out[0] = 1.0
    for index in range(len(at.HALF_LIVES)):
        count = trace[at.COUNTS + index] * DECAYS[min(gap, len(DECAYS) - 1), index]
        out[1 + index] = math.log(count + COUNT_FLOOR) if count > 1e-9 else LOG_COUNT_FLOOR
    out[5] = gap == 1
    out[6] = silence
    out[7] = max(silence - LOG_7, 0.0)
    out[8] = max(silence - LOG_30, 0.0)
    out[9] = max(silence - LOG_180, 0.0)
    out[10] = math.log(day - trace[at.FIRST_DAY])
    out[11] = math.log(total)
    out[12] = 1 / total
    out[13] = silence / total
    out[14] = out[8] / total
    out[15] = total == 1
    out[16] = silence * out[15]
    life_days = trace[at.LAST_DAY] - trace[at.FIRST_DAY]
    out[17], out[18], out[19], out[20] = _pace(total - 1, life_days, gap, total)
    if total <= 2:  # most creators, and their last few gaps are all that they have
        out[21], out[22], out[23], out[24] = out[17], out[18], out[19], out[20]
    else:
        out[21], out[22], out[23], out[24] = _pace(trace[at.GAPS], trace[at.GAP_DAYS], gap, total)
    out[25], out[26], out[27] = _schedule(trace, silence)
    out[28] = _weekday(int(trace[at.CALENDAR]), gap)


@numba.njit(cache=True, inline="always")  # type: ignore[untyped-decorator]
def _pace(gaps: float, gap_days: float, gap: int, total: float) -> tuple[float, ...]:
    """A rate, and the evidence of quitting that a silence is at that rate, much as in BG/NBD."""
    uploads, days = gaps + PRIOR_UPLOADS, gap_days + PRIOR_DAYS
    pace = math.log(uploads / (days + gap - 1 - gaps))
    silence_chance = math.exp(-uploads * math.log(1 + (gap - 1) / (days - gaps / 2)))
    staying = silence_chance / (silence_chance + 1 / (total + 1))
    return pace, math.log(staying + 0.05), math.log(staying + 0.001), 0.001 / (staying + 0.001)


@numba.njit(cache=True, inline="always")  # type: ignore[untyped-decorator]
def _schedule(trace: Floats, silence: float) -> tuple[float, float, float]:
    if trace[at.TOTAL] < 3:
        return 0.0, 0.0, 0.0
    regularity = (1 - 1 / trace[at.GAPS]) / (1 + (trace[at.GAP_SCATTER] / 0.3) ** 2)
    lateness = silence - trace[at.USUAL_LOG_GAP]
    early = min(max(-lateness / 0.3, 0.0), 1.0)
    due = max(1 - abs(lateness) / 0.15, 0.0)
    late = min(max(lateness, 0.0), 2.0)
    return regularity * early, regularity * due, regularity * late


@numba.njit(cache=True, inline="always")  # type: ignore[untyped-decorator]
def _weekday(calendar: int, gap: int) -> float:
    excess = 0.0
    for days_ago in range(gap, at.CALENDAR_DAYS + 1):
        if calendar >> (days_ago - gap) & 1:
            excess += 1.0 if days_ago % 7 == 0 else -1 / 6
    return excess
