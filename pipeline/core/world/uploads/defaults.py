"""What the upload model assumes before it has seen any data."""

import numpy as np

from pipeline.core.world.uploads.estimate import Estimate
from pipeline.core.world.uploads.features import FEATURES

WEIGHTS = {
    "base": -0.64,
    "count_2": 0.39,
    "count_14": 0.0,
    "count_90": 0.16,
    "count_500": -0.32,
    "yesterday": 0.32,
    "silence": 0.24,
    "silence_7": 0.08,
    "silence_30": -0.56,
    "silence_180": 0.04,
    "tenure": 0.69,
    "total": -0.43,
    "novice": 1.79,
    "novice_silence": -0.22,
    "novice_silence_30": 0.35,
    "first": 0.24,
    "first_silence": -0.04,
    "life_pace": 0.67,
    "life_lapse": -0.2,
    "life_long_lapse": 0.22,
    "recent_pace": 0.81,
    "recent_lapse": 0.39,
    "recent_long_lapse": 0.1,
    "early": -2.0,
    "due": 2.61,
    "late": -0.99,
    "weekday": 0.67,
}
HAZARD = Estimate.assumed(
    np.array([WEIGHTS[name] for name in FEATURES]), np.full(len(FEATURES), 0.3)
)
BATCHES = Estimate.assumed(np.log([0.1, 3.0]), np.array([1.0, 1.0]))
