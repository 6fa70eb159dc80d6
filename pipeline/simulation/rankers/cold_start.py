"""A cold start for a dot-product ranker: it learns each item's pull from its first impressions."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import expit

from pipeline.simulation.arrays import Floats, Ints, Scores
from pipeline.simulation.engine.state import restore, state_of
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.rankers.factors import Factors
from pipeline.simulation.rankers.protocol import Feedback, History
from pipeline.world.fitted.interest import BAND_STARTS, bands_of

# Of a creator's pull, and of an item's own, in log-odds. They are learnt, with this as a prior.
_FIRST_VARIANCE, _FIRST_WEIGHT = 0.5, 5
_KEPT = 0.9  # of the evidence on the shared weights, at each step
_LONGEST_STEP = 1.0  # Newton's steps overshoot where a watch was thought near impossible
_TASTE, _CONSTANT, _POPULARITY, _SLOT, _FIRST_BAND = range(5)


class ColdStart:
    """The log-odds of a watch: taste, from the factors, plus the item's pull and its age.

    Pull is a Gaussian posterior in which an item borrows from its creator's others. It is updated
    after every step, and each viewer is ranked for by a draw from it (Thompson sampling), so that a
    day's doubt is spread over many items.
    """

    carries = (
        "factors",
        "_weights",
        "_precision",
        "_evidence",
        "_pull",
        "_doubt",
        "_variances",
        "_popularity",
    )

    def __init__(self, factors: Factors, history: History, exploration: float) -> None:
        self._factors, self._history, self._exploration = factors, history, exploration
        self._weights = np.zeros(_FIRST_BAND + len(BAND_STARTS))
        self._weights[[_TASTE, _CONSTANT, _POPULARITY]] = 1, -1.5, 0.3
        self._weights[_FIRST_BAND:] = -0.3 * np.arange(len(BAND_STARTS))
        self._precision = np.zeros((len(self._weights),) * 2)
        self._evidence = np.zeros((2, 0))  # by item: its precision, and that times its estimate
        # Of each creator, and then of each item that the evidence covers.
        self._pull = np.zeros(history.creator_count)
        self._doubt = np.full(history.creator_count, np.sqrt(2 * _FIRST_VARIANCE))
        self._variances = np.full(2, _FIRST_VARIANCE)
        self._popularity: Floats = np.zeros(0)

    @property
    def factors(self) -> dict[str, Any]:
        return state_of(self._factors)

    @factors.setter
    def factors(self, state: dict[str, Any]) -> None:
        restore(self._factors, state)

    def fit(self, feedback: Feedback, catalog: Catalog, rng: np.random.Generator) -> None:
        self._factors.fit(feedback, catalog, rng)
        if not len(self._popularity):
            self._popularity = _real_popularity(self._history, catalog)
            for step in np.unique(feedback.steps):  # it may be taking over from another ranker
                self.observe(feedback.where(feedback.steps == step), catalog)

    def observe(self, feedback: Feedback, catalog: Catalog) -> None:
        items, ages = feedback.items, feedback.steps - catalog.steps[feedback.items]
        features = np.zeros((len(items), len(self._weights)))
        features[:, _TASTE] = self._factors.paired_tastes(feedback.viewers, items, catalog)
        features[:, _CONSTANT] = 1
        features[:, _POPULARITY] = self._popularity[catalog.creators[items]]
        features[:, _SLOT] = np.log(feedback.positions)
        features[np.arange(len(items)), _FIRST_BAND + bands_of(np.maximum(ages, 0))] = 1
        pull = self._pull[self._rows(items, catalog)]

        probabilities = expit(features @ self._weights + pull)
        hessian = features.T @ (features * (probabilities * (1 - probabilities))[:, None])
        self._precision = _KEPT * self._precision + hessian
        damped = self._precision + 10 * np.eye(len(self._weights))
        change = np.linalg.solve(damped, features.T @ (feedback.watched - probabilities))
        self._weights += change.clip(-_LONGEST_STEP, _LONGEST_STEP)

        probabilities = expit(features @ self._weights + pull)
        count = len(catalog)
        surprise = np.bincount(items, feedback.watched - probabilities, count)
        expected = np.bincount(items, probabilities * (1 - probabilities), count)
        precision = np.maximum(expected, np.abs(surprise) / (4 * _LONGEST_STEP))
        so_far = self._pull[self._rows(np.arange(count), catalog)]
        self._evidence = np.pad(self._evidence, [(0, 0), (0, count - self._evidence.shape[1])])
        self._evidence += [precision, precision * so_far + surprise]
        self._weigh_evidence(catalog.creators)

    def score(
        self, viewers: Ints, items: Ints, catalog: Catalog, rng: np.random.Generator
    ) -> Scores:
        weights, rows = self._weights, self._rows(items, catalog)
        by_item = (
            self._pull[rows] + weights[_FIRST_BAND + bands_of(catalog.step - catalog.steps[items])]
        )
        if len(self._popularity):
            by_item += weights[_POPULARITY] * self._popularity[catalog.creators[items]]
        scores = self._factors.tastes(viewers, items, catalog)
        scores *= np.float32(max(weights[_TASTE], 0.01))
        scores += by_item.astype(np.float32)
        if self._exploration:
            doubts = (self._exploration * self._doubt[rows]).astype(np.float32)
            # Each viewer's draws are the last one's, moved along by an item: far fewer to make.
            draws = rng.standard_normal(len(viewers) + len(items), np.float32)
            scores += sliding_window_view(draws, len(items))[1:] * doubts
        return scores

    def _rows(self, items: Ints, catalog: Catalog) -> Ints:
        """An item that is newer than the evidence is known by its creator alone."""
        is_covered = items < self._evidence.shape[1]
        return np.where(is_covered, self._history.creator_count + items, catalog.creators[items])

    def _weigh_evidence(self, creators: Ints) -> None:
        precision, weighted = self._evidence
        count, (between, prior) = self._history.creator_count, self._variances
        unsure = 1 / (1 + prior * precision)  # the weight that an item leaves to its creator
        variances = 1 / (1 / between + np.bincount(creators, precision * unsure, count))
        by_creator = variances * np.bincount(creators, weighted * unsure, count)
        by_item = unsure * (by_creator[creators] + prior * weighted)
        self._pull = np.append(by_creator, by_item)
        own = unsure * (prior + unsure * variances[creators])
        self._doubt = np.sqrt(np.append(variances + prior, own))
        # MacKay's update: squared estimates, over how many of them the evidence has settled.
        squares = np.array([(by_creator**2).sum(), ((by_item - by_creator[creators]) ** 2).sum()])
        settled = np.array([(1 - variances / between).sum(), (1 - unsure).sum()])
        self._variances = (squares + _FIRST_WEIGHT * _FIRST_VARIANCE) / (settled + _FIRST_WEIGHT)


def _real_popularity(history: History, catalog: Catalog) -> Floats:
    """By creator, among its items that have interactions. One with none stands at the mean."""
    count = history.creator_count
    items = np.bincount(catalog.creators[np.unique(history.items)], minlength=count)
    interactions = np.bincount(catalog.creators[history.items], minlength=count)
    logs = np.log(np.maximum(interactions, 1) / np.maximum(items, 1))
    popularity: Floats = np.where(items, logs - np.average(logs, weights=items + 1e-9), 0.0)
    return popularity
