"""Simple predictors of the next genre, which a fitted model has to beat.

Each learns from `train`, and returns chances by genre and decision for `test`.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from pipeline.simulation.arrays import Flags, Floats, Ints
from pipeline.simulation.creators.choice_features import FEATURES
from pipeline.simulation.creators.logit import Choices, fit_logit, probabilities


@dataclass(frozen=True)
class Decisions:
    choices: Choices
    lengths: Ints  # the number of items known at each

    def take(self, which: Flags) -> "Decisions":
        return Decisions(self.choices.take(which), self.lengths[which])

    def feature(self, name: str) -> Floats:
        values: Floats = self.choices.features[FEATURES.index(name)]
        return values

    def at_chosen(self, values: Floats) -> Floats:
        return values[self.choices.chosen, np.arange(len(self.lengths))]

    def losses(self, predicted: Floats) -> Floats:
        return -np.log(self.at_chosen(predicted))

    def hits(self, predicted: Floats) -> Flags:
        is_hit: Flags = predicted.argmax(axis=0) == self.choices.chosen
        return is_hit


def choice_model(train: Decisions, test: Decisions) -> Floats:
    return probabilities(test.choices, *fit_logit(train.choices))


def history(train: Decisions, test: Decisions) -> Floats:
    """Own genre counts, smoothed towards the genres that creators take up for the first time."""
    prior = _frequencies(train, train.at_chosen(train.feature("new")))

    def predict(decisions: Decisions, log_strength: float) -> Floats:
        counts = decisions.feature("share") * decisions.lengths
        return _normalised(decisions, counts + np.exp(log_strength) * prior)

    best = scipy.optimize.minimize_scalar(
        lambda log: train.losses(predict(train, log)).mean(), bounds=(-5, 7)
    )
    return predict(test, best.x)


def keep_genre(train: Decisions, test: Decisions) -> Floats:
    """One chance of keeping the last genre; the rest goes to the genres that creators switch to."""
    kept = train.at_chosen(train.feature("last"))
    keep = (kept.sum() + 0.5) / (len(kept) + 1)
    last = test.feature("last")
    switch = _normalised(test, _frequencies(train, 1 - kept) * (1 - last))
    return _normalised(test, keep * last + (1 - keep) * switch)


def best_simple_model(train: Decisions, test: Decisions) -> Floats:
    best = min((keep_genre, history), key=lambda rule: train.losses(rule(train, train)).mean())
    return best(train, test)


def best_trivial_rule(train: Decisions, test: Decisions) -> Floats:
    """Always the last genre, always one's own commonest, or always everyone's commonest.

    Only the largest of each decision's values means anything.
    """
    overall = _frequencies(train, np.ones(len(train.lengths)))

    def rules(decisions: Decisions) -> list[Floats]:
        everyone = _normalised(decisions, overall)
        return [decisions.feature("last"), decisions.feature("share"), everyone]

    return rules(test)[int(np.argmax([train.hits(rule).sum() for rule in rules(train)]))]


def _frequencies(decisions: Decisions, weights: Floats) -> Floats:
    """A column of each genre's share of the weighted choices, with half a choice added to each."""
    choices = decisions.choices
    counts = np.bincount(choices.chosen, weights, len(choices.offered)) + 0.5
    shares: Floats = (counts / counts.sum())[:, None]
    return shares


def _normalised(decisions: Decisions, weights: Floats) -> Floats:
    weights = weights * decisions.choices.offered
    totals = weights.sum(axis=0)
    shares: Floats = weights / np.where(totals > 0, totals, 1)
    return shares
