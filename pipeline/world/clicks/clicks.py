"""The viewer's model, fitted on what was shown and passed over, and scored on later impressions."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from pipeline.simulation.arrays import Flags, Floats, Ints
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.platform.sample import Sample
from pipeline.simulation.viewers.features import TasteFeatures

FEWEST_CLICKS = 20  # in a period, and as many impressions without one

_PRIOR_CLICKS = 5
_RIDGE = 3.0  # on standardised features
_SURE = 1e-6


@dataclass(frozen=True)
class Past:
    """All that was known when a period began."""

    users: Ints  # with `items`, the sampled users' interactions
    items: Ints
    shown: Floats  # by item, as are the next two
    attention: Floats  # impressions, each counted by its slot's factor
    clicks: Floats


@dataclass(frozen=True)
class Period:
    """Impressions of sampled users."""

    past: Past
    users: Ints
    items: Ints
    slots: Ints
    clicked: Flags

    @property
    def is_enough(self) -> bool:
        return bool(min(self.clicked.sum(), (~self.clicked).sum()) >= FEWEST_CLICKS)


@dataclass(frozen=True)
class ClickModel:
    """As in a run: the slot's factor, times the logistic of taste plus the item's appeal."""

    weights: Floats  # for viewers.features.FEATURES, and last for appeal
    errors: Floats
    intercept: float

    def probabilities(self, features: Floats, factors: Floats) -> Floats:
        return _clipped(factors * expit(features @ self.weights + self.intercept))


def features_of(sample: Sample, period: Period) -> Floats:
    """From the past alone, or a click would help to predict itself."""
    past = period.past
    known = replace(sample, interaction_users=past.users, interaction_items=past.items)
    taste = TasteFeatures(known).of(period.users, period.items, Catalog.of_real_items(sample))
    appeal = np.log(item_rates(sample, past.clicks, past.attention))
    return np.column_stack([taste, appeal[period.items]])


def item_rates(sample: Sample, clicks: Floats, shown: Floats) -> Floats:
    """By item. One that was little shown takes after its creator, and that after all."""
    creators, usual = sample.item_creators, (clicks.sum() + 0.5) / (shown.sum() + 1)
    prior = _PRIOR_CLICKS / usual
    by_creator = (np.bincount(creators, clicks) + prior * usual) / (
        np.bincount(creators, shown) + prior
    )
    return _clipped((clicks + prior * by_creator[creators]) / (shown + prior))


def fit_clicks(features: Floats, factors: Floats, clicked: Flags) -> ClickModel:
    """By maximum likelihood. scikit-learn's logistic model has no place for the slot's factor."""
    mean, spread = features.mean(axis=0), np.maximum(features.std(axis=0), 1e-6)
    rows = np.column_stack([(features - mean) / spread, np.ones(len(features))])
    ridge = np.append(np.full(len(mean), _RIDGE), 1e-6)

    def loss(weights: Floats) -> tuple[float, Floats]:
        liking = expit(rows @ weights)
        probabilities = _clipped(factors * liking)
        slopes = (probabilities - clicked) * (1 - liking) / (1 - probabilities)
        total = log_losses(probabilities, clicked).sum() + ridge @ weights**2 / 2
        return total / len(rows), (slopes @ rows + ridge * weights) / len(rows)

    start = np.append(np.zeros(len(mean)), logit(min(clicked.sum() / factors.sum(), 0.9)))
    found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"gtol": 1e-6}).x
    liking = expit(rows @ found)
    probabilities = _clipped(factors * liking)
    information = (
        rows.T * (probabilities * (1 - liking) ** 2 / (1 - probabilities))
    ) @ rows + np.diag(ridge)
    errors = np.sqrt(np.diag(np.linalg.inv(information)))
    weights = found[:-1] / spread
    return ClickModel(weights, errors[:-1] / spread, float(found[-1] - weights @ mean))


def log_losses(probabilities: Floats, clicked: Flags) -> Floats:
    probabilities = _clipped(probabilities)
    losses: Floats = -np.log(np.where(clicked, probabilities, 1 - probabilities))
    return losses


def _clipped(probabilities: Floats) -> Floats:
    return np.clip(probabilities, _SURE, 1 - _SURE)
