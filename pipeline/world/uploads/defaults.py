"""What the upload model assumes before it has seen any data."""

import numpy as np

from pipeline.world.uploads.estimate import Estimate
from pipeline.world.uploads.features import FEATURES

# The fit to an invented platform of mixed rhythms, so that no backtest of real data has seen them.
# `python -m tests.benchmarks.uploads defaults` prints it.
WEIGHTS = {
    "base": -0.69,
    "count_2": 0.38,
    "count_14": 0.01,
    "count_90": 0.18,
    "count_500": -0.35,
    "yesterday": 0.32,
    "silence": 0.24,
    "silence_7": 0.1,
    "silence_30": -0.56,
    "silence_180": 0.03,
    "tenure": 0.67,
    "total": -0.39,
    "novice": 1.81,
    "novice_silence": -0.23,
    "novice_silence_30": 0.32,
    "first": 0.19,
    "first_silence": -0.02,
    "life_pace": 0.66,
    "life_lapse": -0.11,
    "life_long_lapse": 0.12,
    "life_gone": -0.63,
    "recent_pace": 0.79,
    "recent_lapse": 0.55,
    "recent_long_lapse": -0.03,
    "recent_gone": -0.37,
    "early": -1.98,
    "due": 2.62,
    "late": -0.9,
    "weekday": 0.67,
}
# How far a platform's weights may be from those. Some keep to schedules, and some not at all.
SPREADS = dict.fromkeys(FEATURES, 0.4) | dict.fromkeys(["early", "due", "late"], 1.5)
HAZARD = Estimate.assumed(*np.array([(WEIGHTS[name], SPREADS[name]) for name in FEATURES]).T)
# Drawn one by one with those spreads, weights would make nonsense: only data ties them together.
# Where there is none, these move a creator's log-odds by about 0.1.
UNFITTED_HAZARD = Estimate.assumed(HAZARD.values, np.full(len(FEATURES), 0.01))
BATCHES = Estimate.assumed(np.log([0.1, 3.0]), np.array([1.0, 1.0]))
MONTHLY_NEW_SHARE = 0.03


def arrivals(creators: int) -> Estimate:
    return Estimate.assumed(np.log([MONTHLY_NEW_SHARE * max(creators, 1) / 30]), np.array([0.5]))
