"""Viewers who follow the calibrated model's form, fitted to a language model's decisions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import expit

from pipeline.errors import InputError
from pipeline.simulation.arrays import Floats, Ints
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.platform.cohort import World
from pipeline.simulation.platform.sample import Sample
from pipeline.simulation.streams import Streams
from pipeline.simulation.viewers.actions import actions_of, slot_draws
from pipeline.simulation.viewers.features import FEATURES, TasteFeatures
from pipeline.simulation.viewers.protocol import Action, Response
from pipeline.simulation.viewers.taste import TasteModel, fit_logistic

_HELD_OUT_ONE_IN = 4
_FEWEST_DECISIONS = 10  # on each side of the split


@dataclass(frozen=True)
class ViewerLog:
    """The impressions of one `llm` run, without those that a fallback decided."""

    viewers: Ints
    items: Ints
    positions: Ints  # from 1
    actions: Ints
    catalog: Catalog


@dataclass(frozen=True)
class ViewerFit:
    weights: tuple[float, ...]  # one for each of FEATURES
    intercept: float
    position_effect: float  # on the log-odds of watching, for each slot below the first
    leave_after_skip: float

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Self:
        if len(values["weights"]) != len(FEATURES):
            raise InputError("This distilled viewer was fitted to other features. Fit it again.")
        return cls(
            tuple(values["weights"]),
            values["intercept"],
            values["position_effect"],
            values["leave_after_skip"],
        )

    def taste(self, sample: Sample) -> TasteModel:
        """Its logits are the log-odds of watching an item in the first slot."""
        return TasteModel(sample, np.array(self.weights), self.intercept)


class DistilledViewer:
    carries = ()

    def __init__(self, fit: ViewerFit, world: World) -> None:
        self._fit = fit
        self._user_count = len(world.sample.user_ids)
        self._taste = fit.taste(world.sample)

    def respond(self, viewers: Ints, slates: Ints, catalog: Catalog, streams: Streams) -> Response:
        slots = slates.shape[1]
        logits = self._taste.logits(np.repeat(viewers, slots), slates.ravel(), catalog)
        probabilities = expit(
            logits.reshape(slates.shape) + self._fit.position_effect * np.arange(slots)
        )
        draws = slot_draws(viewers, slates.shape[1], self._user_count, streams)
        actions = actions_of(draws, probabilities, self._fit.leave_after_skip)
        return Response(actions, "distilled", probabilities=probabilities)


def fit_viewer(sample: Sample, logs: Sequence[ViewerLog]) -> ViewerFit:
    if not any(len(log.actions) for log in logs):
        raise InputError(
            "The language model made no viewer's decision, so there is nothing to distil. "
            "See ops.llm_calls for why its replies were refused."
        )
    actions = np.concatenate([log.actions for log in logs])
    weights, intercept = fit_logistic(_features(sample, logs), actions == Action.WATCH)
    leaves, unwatched = (actions == Action.LEAVE).sum(), (actions != Action.WATCH).sum()
    return ViewerFit(
        weights=tuple(weights[:-1].tolist()),
        intercept=intercept,
        position_effect=float(weights[-1]),
        leave_after_skip=float(leaves / max(unwatched, 1)),
    )


def score_distilled_viewer(sample: Sample, logs: Sequence[ViewerLog]) -> dict[str, Any]:
    """Fits on three viewers in four, and predicts whether the others watched.

    The baselines know only the watch rate of the three. `decisions` counts all that were logged.
    """
    nothing = np.zeros(0, np.int64)
    viewers = np.concatenate([nothing, *(log.viewers for log in logs)])
    watched = np.concatenate([nothing, *(log.actions for log in logs)]) == Action.WATCH
    shuffled = Streams(0).stream("distilled viewers").permutation(np.unique(viewers))
    held = np.isin(viewers, shuffled[::_HELD_OUT_ONE_IN])
    if min(held.sum(), (~held).sum()) < _FEWEST_DECISIONS:
        unknown = dict.fromkeys(("agreement", "majority", "log_loss", "baseline_log_loss"))
        return {**unknown, "decisions": len(viewers)}

    features, taught, truth = _features(sample, logs), watched[~held], watched[held]
    weights, intercept = fit_logistic(features[~held], taught)
    logits = features[held] @ weights + intercept
    baseline = np.log((taught.sum() + 1) / ((~taught).sum() + 1))  # smoothed, as the fit is
    signs = np.where(truth, -1, 1)
    return {
        "agreement": float(np.mean((logits > 0) == truth)),
        "majority": float(np.mean((baseline > 0) == truth)),
        "log_loss": float(np.logaddexp(0, signs * logits).mean()),
        "baseline_log_loss": float(np.logaddexp(0, signs * baseline).mean()),
        "decisions": len(viewers),
    }


def _features(sample: Sample, logs: Sequence[ViewerLog]) -> Floats:
    """The taste features, then the slot."""
    features = TasteFeatures(sample)
    return np.vstack(
        [
            np.column_stack([features.of(log.viewers, log.items, log.catalog), log.positions - 1])
            for log in logs
            if len(log.actions)
        ]
    )
