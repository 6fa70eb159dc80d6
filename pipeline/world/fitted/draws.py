"""One seed's value of each number that is assumed, or that the data leaves uncertain."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from pipeline.simulation.arrays import Floats
from pipeline.simulation.streams import Streams
from pipeline.world.fitted.data import RealPlatform
from pipeline.world.fitted.fit import WorldFit
from pipeline.world.settings import RESPONSES, FittedRules, ends
from pipeline.world.uploads.model import UploadModel

UNLOGGED_PENALTY = (0.0, 2.0)

_FEED_SHARE, _FEED_SHARE_WITH_A_LOG = (0.2, 0.8), (0.5, 1.0)
_WATCH_LENGTH_POWER = (0.3, 0.9)
BLOCK, _RANGES, _TRIES = 8, 8, 2000  # seeds, ranges, and the orders tried for each


@dataclass(frozen=True)
class Draws:
    reward_response: float
    exit_response: float
    entry_response: float
    viewer_response: float
    churn_response: float
    feed_share: float
    watch_length_power: float
    title_slope: float
    arrivals_per_day: float
    unlogged_penalty: float = 0  # only with a log
    appeal_share: float = 0  # this and the rest: only without one
    content_weight: float = 0
    late_interest: float = 0  # added to the log of interest after day 10


def ranges(data: RealPlatform, fit: WorldFit, rules: FittedRules) -> dict[str, tuple[float, float]]:
    """Return the two ends of each number that seeds draw evenly."""
    found = {name: ends(getattr(rules, name)) for name in RESPONSES}
    found |= {name: own for name, own in fit.tested.items() if not rules.is_set(name)}
    found["feed_share"] = _FEED_SHARE_WITH_A_LOG if data.log else _FEED_SHARE
    if rules.feed_share is not None:
        found["feed_share"] = ends(rules.feed_share)
    if data.log:
        found["unlogged_penalty"] = UNLOGGED_PENALTY
    else:
        found["appeal_share"] = ends(rules.appeal_share)
    if rules.watch_length_power is not None:
        found["watch_length_power"] = ends(rules.watch_length_power)
    elif not data.has_logged_lengths:
        found["watch_length_power"] = _WATCH_LENGTH_POWER
    return found


def draw(
    data: RealPlatform, fit: WorldFit, model: UploadModel, rules: FittedRules, seed: int
) -> Draws:
    places = latin_hypercube(seed // BLOCK)[:, seed % BLOCK].tolist()
    drawn = {
        name: low + place * (high - low)
        for (name, (low, high)), place in zip(
            ranges(data, fit, rules).items(), places, strict=False
        )
    }
    title, late, content, length = Streams(seed).stream("fitted").standard_normal(4).tolist()
    if data.log and "watch_length_power" not in drawn:
        slope = data.log.watches["length"]
        drawn["watch_length_power"] = 1 - slope.value + length * float(slope.deviation[0])
    if not data.log:
        drawn["content_weight"] = fit.content.weight + content * (fit.content.error or 0)
        drawn["late_interest"] = late * fit.late_error
    slope_of_titles = fit.titles.slope + title * (fit.titles.error or 0)
    arrivals = fit.arrivals_per_day
    return Draws(
        title_slope=slope_of_titles if fit.titles.is_established else 0.0,
        arrivals_per_day=model.arrivals_per_day if arrivals is None else arrivals,
        **drawn,
    )


@cache
def latin_hypercube(block: int) -> Floats:
    """Return a Latin hypercube, by range and seed, whose rows are as little correlated as found."""
    rng = Streams(block).stream("ranges")
    rows = [rng.permutation(BLOCK) - (BLOCK - 1) / 2]
    while len(rows) < _RANGES:
        orders = rng.permuted(np.tile(rows[0], (_TRIES, 1)), axis=1)
        rows.append(orders[np.abs(orders @ np.array(rows).T).max(axis=1).argmin()])
    return (np.array(rows) + (BLOCK - 1) / 2 + rng.random((_RANGES, BLOCK))) / BLOCK
