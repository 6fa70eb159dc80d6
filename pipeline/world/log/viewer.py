"""Fits the viewer to the log's rows, having scored it on their last fifth."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pipeline.simulation.arrays import Flags, Floats, Ints
from pipeline.world.clicks import scores
from pipeline.world.clicks.from_log import FEWEST_CLICKS, ClickModel
from pipeline.world.clicks.log_fit import LogFit, Rows, pair_keys
from pipeline.world.fitted.data import RealPlatform
from pipeline.world.log.position import Position
from pipeline.world.parameters import Parameter, estimated, plain

_PRIOR_CLICKS = 5


@dataclass(frozen=True)
class ViewerFit:
    fit: LogFit | None = None
    measures: list[Parameter] = field(default_factory=list)
    scores: list[dict[str, Any]] = field(default_factory=list)
    calibration: list[dict[str, Any]] = field(default_factory=list)


def fit_viewer(
    rows: Rows, is_late: Flags, data: RealPlatform, position: Position, has_skips: bool
) -> ViewerFit:
    """Return an empty fit if the log has too few clicks, or too few impressions without one."""
    if not _is_enough(rows.clicked, FEWEST_CLICKS):
        return ViewerFit()
    model, every = (
        ClickModel(rows, data, has_skips, position.is_from_a_random_arm),
        np.ones(len(rows), bool),
    )
    note = "The impressions that the viewer was fitted to."
    measures, outcomes, effects = (
        [plain("log_impressions", len(rows), "measured", note)],
        None,
        None,
    )
    if all(_is_enough(rows.clicked[part], FEWEST_CLICKS // 2) for part in (is_late, ~is_late)):
        early, late = (
            _by_slot(_at_most_one(position.early_factors), rows.slots),
            rows.where(is_late),
        )
        effects, past = model.fit(~is_late, early), rows.where(~is_late)
        probabilities = {
            scores.VIEWER: early[is_late] * model.probabilities(effects, is_late),
            "position": _by_slot(position.early_rates, late.slots, past.clicked.mean()),
            "popularity": _item_rates(past, data)[late.items],
        }
        outcomes = probabilities, late.clicked, late.viewers
        measures += _content_auc(late, model.content_scores(effects, is_late), data)
    factors = _at_most_one(np.array([row["factor"] for row in position.rows] or [1.0]))
    effects = model.fit(every, _by_slot(factors, rows.slots), effects)
    fit = model.summary(effects, factors)
    if not outcomes:
        return ViewerFit(fit, measures)
    return ViewerFit(fit, measures, [*scores.scores(*outcomes)], [*scores.calibration(*outcomes)])


def _is_enough(clicked: Flags, fewest: int) -> bool:
    return bool(min(clicked.sum(), (~clicked).sum()) >= fewest)


def _at_most_one(factors: Floats) -> Floats:
    return factors / float(factors.max(initial=1))


def _by_slot(values: Floats, slots: Ints, without_any: float = 1.0) -> Floats:
    """A deeper slot counts as the last. An impression with none, at -1, takes the mean."""
    if not len(values):
        return np.full(len(slots), without_any)
    found: Floats = np.where(slots < 0, values.mean(), values[np.minimum(slots, len(values) - 1)])
    return found


def _item_rates(past: Rows, data: RealPlatform) -> Floats:
    """Return click rates. An item that was little shown takes after its creator, and that all."""
    creators, usual = data.sample.item_creators, past.clicked.mean()
    shown, clicks = (np.bincount(past.items, own, len(creators)) for own in (None, past.clicked))
    prior = _PRIOR_CLICKS / usual
    by_creator = (np.bincount(creators, clicks) + prior * usual) / (
        np.bincount(creators, shown) + prior
    )
    rates: Floats = (clicks + prior * by_creator[creators]) / (shown + prior)
    return rates


def _content_auc(late: Rows, tastes: Floats, data: RealPlatform) -> list[Parameter]:
    """Compare a viewer's successive impressions of one creator, of which it clicked one."""
    keys = pair_keys(late.viewers, data.sample.item_creators[late.items])
    order = np.argsort(keys, kind="stable")
    clicks = np.diff(late.clicked[order].astype(int))
    kept = (np.diff(keys[order]) == 0) & (clicks != 0)
    wins = (np.sign(np.diff(tastes[order]) * clicks)[kept] + 1) / 2
    auc, error = scores.share_with_error(wins, late.viewers[order][1:][kept])
    note = "How well tastes for content tell a held-out click from a skip of the same creator."
    return [] if auc is None or error is None else [estimated("content_auc", auc, error, note)]
