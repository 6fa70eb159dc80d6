"""A cold start for a dot-product ranker: it learns each item's pull from its first impressions."""

from typing import Any

import numpy as np
from scipy.special import expit

from pipeline.simulation.arrays import Floats, Ints, Scores, Vectors
from pipeline.simulation.engine.state import restore, state_of
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.rankers import noise
from pipeline.simulation.rankers.content import ContentTastes
from pipeline.simulation.rankers.factors import Factors
from pipeline.simulation.rankers.protocol import Feedback, History
from pipeline.simulation.rankers.pull import LONGEST_STEP, Pull
from pipeline.world.fitted.interest import BAND_STARTS, bands_of

_KEPT = 0.9  # of the evidence on the shared weights, at each step
_VIEWER_VARIANCE = 0.5  # of a viewer's readiness to watch anything, in log-odds
_TASTE, _PAST_CONTENT, _RECENT_CONTENT, _CONSTANT, _POPULARITY, _SLOT, _FIRST_BAND = range(7)


class ColdStart:
    """The log-odds of a watch in the first slot: taste, plus the item's pull and its age.

    Pull is updated after every step, and each viewer is ranked for by a draw from it (Thompson
    sampling), so that a day's doubt is spread over many items. The weight of each kind of taste is
    learnt from impressions that it was not yet fitted to.
    """

    carries = ("parts", "_weights", "_precision", "_readiness", "_popularity")

    def __init__(
        self,
        factors: Factors,
        content: ContentTastes | None,
        history: History,
        *,
        exploration: float,
        oldest: int,
        seed: int,
    ) -> None:
        """No item is offered after the age `oldest`."""
        self._factors, self._content, self._history = factors, content, history
        self._pull, self._exploration = Pull(history.creator_count, oldest), exploration
        self._seed, self._parts = seed, [factors, self._pull, *filter(None, [content])]
        self._weights = np.zeros(_FIRST_BAND + len(BAND_STARTS))
        self._weights[[_TASTE, _PAST_CONTENT, _RECENT_CONTENT]] = 1
        self._weights[[_CONSTANT, _POPULARITY]] = -1.5, 0.3
        self._weights[_FIRST_BAND:] = -0.3 * np.arange(len(BAND_STARTS))
        self._precision = np.zeros((len(self._weights),) * 2)
        self._readiness = np.zeros((2, history.viewer_count))  # its estimate, and its precision
        self._readiness[1] = 1 / _VIEWER_VARIANCE
        self._popularity: Floats = np.zeros(0)

    @property
    def parts(self) -> list[dict[str, Any]]:
        return list(map(state_of, self._parts))

    @parts.setter
    def parts(self, states: list[dict[str, Any]]) -> None:
        for part, state in zip(self._parts, states, strict=True):
            restore(part, state)

    def fit(self, feedback: Feedback, catalog: Catalog, rng: np.random.Generator) -> None:
        self._factors.fit(feedback, catalog, rng)
        if not len(self._popularity):
            self._popularity = _real_popularity(self._history, catalog)
            for step in np.unique(feedback.steps):  # it may be taking over from another ranker
                self.observe(feedback.where(feedback.steps == step), catalog)

    def observe(self, feedback: Feedback, catalog: Catalog) -> None:
        viewers, features = feedback.viewers, self._features(feedback, catalog)
        offsets = self._pull.of(feedback.items, catalog)[0] + self._readiness[0, viewers]

        def gradient_terms() -> tuple[Floats, Floats]:
            probabilities = expit(features @ self._weights + offsets)
            return feedback.watched - probabilities, probabilities * (1 - probabilities)

        residuals, curvatures = gradient_terms()
        self._precision = _KEPT * self._precision + features.T @ (features * curvatures[:, None])
        damped = self._precision + 10 * np.eye(len(self._weights))
        change = np.linalg.solve(damped, features.T @ residuals)
        self._weights += change.clip(-LONGEST_STEP, LONGEST_STEP)

        residuals, curvatures = gradient_terms()
        count = self._history.viewer_count
        self._readiness[1] += np.bincount(viewers, curvatures, count)
        change = np.bincount(viewers, residuals, count) / self._readiness[1]
        change = change.clip(-LONGEST_STEP, LONGEST_STEP)
        self._readiness[0] += change
        offsets += change[viewers]

        residuals, curvatures = gradient_terms()
        self._pull.learn(feedback.items, residuals, curvatures, catalog)
        if self._content:
            self._content.learn(viewers, catalog.vectors[feedback.items], residuals, curvatures)

    def score(
        self, viewers: Ints, items: Ints, catalog: Catalog, rng: np.random.Generator
    ) -> Scores:
        weights, (pull, doubts) = self._weights, self._pull.of(items, catalog)
        bands = bands_of(catalog.step - catalog.steps[items])
        by_item = weights[_CONSTANT] + pull + weights[_FIRST_BAND + bands]
        if len(self._popularity):
            by_item += weights[_POPULARITY] * self._popularity[catalog.creators[items]]
        tastes = self._factors.against_mean(viewers) * max(weights[_TASTE], 0.01)
        # The two towers. Biases are columns of them, so that one product gives all.
        left = [tastes, self._readiness[0, viewers], np.ones(len(viewers))]
        right = [self._factors.item_vectors(items, catalog), np.ones(len(items)), by_item]
        if self._content:
            trust = np.maximum(weights[[_PAST_CONTENT, _RECENT_CONTENT]], 0)
            left.append(np.tensordot(trust, self._content.of(viewers, catalog), 1))
            right.append(catalog.vectors[items])
        scores: Vectors = _tower(left) @ _tower(right).T
        if self._exploration:
            noise.add_normals(
                scores, self._exploration * doubts, self._seed, viewers, items, catalog
            )
        return scores

    def _features(self, feedback: Feedback, catalog: Catalog) -> Floats:
        viewers, items = feedback.viewers, feedback.items
        features = np.zeros((len(items), len(self._weights)))
        vectors = self._factors.item_vectors(items, catalog)
        features[:, _TASTE] = np.vecdot(self._factors.against_mean(viewers), vectors)
        if self._content:
            matches = np.vecdot(self._content.of(viewers, catalog), catalog.vectors[items])
            features[:, [_PAST_CONTENT, _RECENT_CONTENT]] = matches.T
        features[:, _CONSTANT] = 1
        features[:, _POPULARITY] = self._popularity[catalog.creators[items]]
        features[:, _SLOT] = np.log(feedback.positions)
        ages = np.maximum(feedback.steps - catalog.steps[items], 0)
        features[np.arange(len(items)), _FIRST_BAND + bands_of(ages)] = 1
        return features


def _tower(columns: list[Any]) -> Vectors:
    return np.column_stack(columns).astype(np.float32)


def _real_popularity(history: History, catalog: Catalog) -> Floats:
    """By creator, among its items that have interactions. One with none stands at the mean."""
    count = history.creator_count
    items = np.bincount(catalog.creators[np.unique(history.items)], minlength=count)
    interactions = np.bincount(catalog.creators[history.items], minlength=count)
    logs = np.log(np.maximum(interactions, 1) / np.maximum(items, 1))
    popularity: Floats = np.where(items, logs - np.average(logs, weights=items + 1e-9), 0.0)
    return popularity
