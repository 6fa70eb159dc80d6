"""How well a choice model predicts decisions that it was not fitted to."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from pipeline.evaluation.validation import genre_rules
from pipeline.evaluation.validation.genre_rules import Decisions
from pipeline.simulation.arrays import Floats, Ints
from pipeline.simulation.creators.choice import Observation, real_observations, tabulate
from pipeline.simulation.platform.sample import Sample
from pipeline.simulation.streams import Streams

_FOLDS = 5
_LEAST_DECISIONS = 10
_RESAMPLES = 2000
_PREDICTORS = {
    "calibrated": genre_rules.choice_model,
    "history": genre_rules.history,
    "keep_genre": genre_rules.keep_genre,
}


def score_next_genre(sample: Sample) -> list[dict[str, Any]]:
    """A row per predictor of real creators' next genre, cross-validated over creators.

    `gain` is the predictor's log-loss less calibrated's. With too little to split, no rows.
    """
    observations = real_observations(sample)
    creators = _creator_numbers(observations)
    if len(observations) < _LEAST_DECISIONS or creators.max() + 1 < _FOLDS:
        return []
    decisions, folds = _decisions(observations), _folds(creators)
    predicted = {name: _held_out(rule, decisions, folds) for name, rule in _PREDICTORS.items()}
    losses = {name: decisions.losses(probabilities) for name, probabilities in predicted.items()}
    rows = []
    for name, loss in losses.items():
        gains = loss - losses["calibrated"]
        low, high = _interval(gains, creators)
        rows.append(
            {
                "predictor": name,
                "log_loss": float(loss.mean()),
                "accuracy": float(decisions.hits(predicted[name]).mean()),
                "gain": float(gains.mean()),
                "ci_low": low,
                "ci_high": high,
                "decisions": len(observations),
                "creators": int(creators.max()) + 1,
            }
        )
    return rows


def score_distilled_creator(observations: Sequence[Observation]) -> dict[str, Any]:
    """Held-out agreement with logged decisions, beside that of rules that need no model.

    Creators are held out whole, or single decisions where there are fewer creators than folds.
    """
    if len(observations) < _LEAST_DECISIONS:
        figures = ("agreement", "majority", "log_loss", "baseline_log_loss")
        return {**dict.fromkeys(figures), "decisions": len(observations)}
    creators, decisions = _creator_numbers(observations), _decisions(observations)
    folds = _folds(creators if creators.max() + 1 >= _FOLDS else np.arange(len(observations)))
    model = _held_out(genre_rules.choice_model, decisions, folds)
    trivial = _held_out(genre_rules.best_trivial_rule, decisions, folds)
    simple = _held_out(genre_rules.best_simple_model, decisions, folds)
    return {
        "agreement": float(decisions.hits(model).mean()),
        "majority": float(decisions.hits(trivial).mean()),
        "log_loss": float(decisions.losses(model).mean()),
        "baseline_log_loss": float(decisions.losses(simple).mean()),
        "decisions": len(observations),
    }


def _decisions(observations: Sequence[Observation]) -> Decisions:
    _, choices = tabulate(observations)
    return Decisions(choices, np.array([len(seen.items) for seen in observations]))


def _creator_numbers(observations: Sequence[Observation]) -> Ints:
    return np.unique([seen.creator_id for seen in observations], return_inverse=True)[1]


def _folds(groups: Ints) -> Ints:
    """A fold for each decision. Groups are numbered from 0, and each stays in one fold."""
    return Streams(0).stream("genre folds").permutation(int(groups.max()) + 1)[groups] % _FOLDS


def _held_out(
    predictor: Callable[[Decisions, Decisions], Floats], decisions: Decisions, folds: Ints
) -> Floats:
    predicted = np.zeros(decisions.choices.offered.shape)
    for fold in range(_FOLDS):
        held = folds == fold
        predicted[:, held] = predictor(decisions.take(~held), decisions.take(held))
    return predicted


def _interval(gains: Floats, creators: Ints) -> tuple[float, float]:
    """The 95% percentile bootstrap of the mean gain, resampling whole creators."""
    totals, counts = np.bincount(creators, gains), np.bincount(creators)
    drawn = (
        Streams(0).stream("genre bootstrap").integers(len(totals), size=(_RESAMPLES, len(totals)))
    )
    low, high = np.quantile(totals[drawn].sum(axis=1) / counts[drawn].sum(axis=1), [0.025, 0.975])
    return float(low), float(high)
