"""The viewer's weights on a log's true negatives, and their score on its last fifth."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from pipeline.simulation.arrays import Floats, Ints
from pipeline.simulation.platform.sample import Sample
from pipeline.simulation.viewers.features import FEATURES
from pipeline.world.clicks import scores
from pipeline.world.clicks.clicks import Past, Period, features_of, fit_clicks, item_rates
from pipeline.world.log.position import Position
from pipeline.world.log.queries import Log
from pipeline.world.parameters import Parameter

_MOST_ROWS = 1_000_000  # of the chosen viewers over the whole log, so about half as many are used
_NOTE = "A weight in the log-odds of a watch, fitted on what the log showed and was passed over."


@dataclass(frozen=True)
class ViewerFit:
    weights: list[Parameter] = field(default_factory=list)
    scores: list[dict[str, Any]] = field(default_factory=list)
    calibration: list[dict[str, Any]] = field(default_factory=list)


def fit_viewer(log: Log, sample: Sample, position: Position) -> ViewerFit:
    """Empty if the log is too short to be split in time."""
    if log.test_from is None:
        return ViewerFit()
    fitted, held_out = _periods(log, sample, position.early_factors)
    if not (fitted.is_enough and held_out.is_enough):
        return ViewerFit()
    seen, unseen = features_of(sample, fitted), features_of(sample, held_out)
    early, past = position.early_factors, held_out.past
    model = fit_clicks(seen, _by_slot(early, fitted.slots), fitted.clicked)
    usual = past.clicks.sum() / max(past.shown.sum(), 1)
    probabilities = {
        scores.VIEWER: model.probabilities(unseen, _by_slot(early, held_out.slots)),
        "position": _by_slot(position.early_rates, held_out.slots, usual),
        "popularity": item_rates(sample, past.clicks, past.shown)[held_out.items],
    }
    outcomes = probabilities, held_out.clicked, held_out.users

    # Scored, the model may now learn from the held-out period too.
    factors = np.array([row["factor"] for row in position.rows])
    final = fit_clicks(
        np.vstack([seen, unseen]),
        _by_slot(factors, np.append(fitted.slots, held_out.slots)),
        np.append(fitted.clicked, held_out.clicked),
    )
    weights = [
        Parameter(f"taste_{name}", weight, weight - margin, weight + margin, "measured", _NOTE)
        for name, weight, margin in zip(FEATURES, final.weights, 1.96 * final.errors, strict=False)
    ]
    return ViewerFit(weights, [*scores.scores(*outcomes)], [*scores.calibration(*outcomes)])


def _periods(log: Log, sample: Sample, factors: Floats) -> list[Period]:
    count, times = len(sample.items), {"fit_from": log.fit_from, "test_from": log.test_from}
    ids = [item.item_id for item in sample.items]
    log.connection.register("numbered_items", pa.table({"video_id": ids, "item": range(count)}))
    rows = log.columns("rows", **times, last_viewer=log.last_viewer(_MOST_ROWS, sampled=True))
    pairs, items = log.columns("interactions", **times), log.columns("items", **times)
    log.connection.unregister("numbered_items")
    attention = items["shown"] * _by_slot(factors, items["slot"])
    periods = []
    for number, own in ((1, ~rows["is_late"]), (2, rows["is_late"])):
        known, counted = pairs["period"] < number, items["period"] < number
        shown, attended, clicks = (
            np.bincount(items["item"], counts * counted, count).astype(np.float64)
            for counts in (items["shown"], attention, items["clicks"])
        )
        past = Past(pairs["user"][known], pairs["item"][known], shown, attended, clicks)
        users, seen, slots, clicked = (rows[n][own] for n in ("user", "item", "slot", "clicked"))
        periods.append(Period(past, users, seen, slots, clicked))
    return periods


def _by_slot(values: Floats, slots: Ints, without_any: float = 1.0) -> Floats:
    """A deeper slot counts as the last. An impression with none, at -1, takes the mean."""
    if not len(values):
        return np.full(len(slots), without_any)
    found: Floats = np.where(slots < 0, values.mean(), values[np.minimum(slots, len(values) - 1)])
    return found
