"""Viewers who like a third of the creators best, and who may also need the rest to stay."""

import numpy as np

from pipeline.plugins import Action


class Favourites:
    carries = ()

    def __init__(self, platform):
        pass

    def fit(self, feedback, catalog, rng):
        pass

    def score(self, viewers, items, catalog, rng):
        return (catalog.creators[items] % 3 == 0) + rng.random((len(viewers), len(items)))


class Viewers:
    carries = ()

    def __init__(self, platform, needs_the_rest):
        self.count, self.needs_the_rest = platform.history.viewer_count, needs_the_rest

    def respond(self, viewers, slates, catalog, streams):
        probabilities = np.where(catalog.creators[slates] % 3 == 0, 0.8, 0.5)
        if self.needs_the_rest:
            others, is_made = catalog.creators % 3 > 0, catalog.steps > 0
            usual = others[is_made & (catalog.steps <= 10)].mean()
            probabilities *= (
                1 if others[is_made & (catalog.ages < 15)].mean() >= 0.8 * usual else 0.1
            )
        draws = streams.stream("watch").random((self.count, slates.shape[1]))[viewers]
        return np.where(draws < probabilities, Action.WATCH, Action.SKIP)
