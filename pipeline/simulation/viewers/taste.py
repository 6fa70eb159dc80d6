"""A logistic model of which items a real user goes on to engage with."""

from collections.abc import Callable
from typing import Self

import numpy as np
import scipy
from scipy.special import expit

from pipeline.errors import InputError
from pipeline.simulation.arrays import Flags, Floats, Ints
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.platform.sample import Sample
from pipeline.simulation.streams import Streams
from pipeline.simulation.threads import one_thread
from pipeline.simulation.viewers.features import Shares, TasteFeatures
from pipeline.simulation.viewers.holdout import hold_out

SharesNow = Callable[[Ints, Ints, Catalog], Shares]  # of users and items, once tastes have moved

_NEGATIVES = 4
_MOST_TRAINING_PAIRS = 200_000
_PAIRS_PER_CHUNK = 50_000


class TasteModel:
    """Weights on the features of a sample."""

    def __init__(self, sample: Sample, weights: Floats, intercept: float) -> None:
        self.weights, self.intercept = weights, intercept
        self._features = TasteFeatures(sample)

    @classmethod
    def fit(cls, sample: Sample) -> Self:
        """Learns to tell each user's later interactions from features of the earlier ones.

        With the same interactions on both sides, a positive would count towards itself.
        """
        earlier, pairs = hold_out(sample, _NEGATIVES, "taste")
        if not pairs.has_both_kinds:
            raise InputError(
                "Every sampled user commented on every commented item, so there are no tastes to "
                "fit. Add more videos to raw/, or loosen the [sample] settings."
            )
        draws = Streams(0).stream("taste pairs").permutation(len(pairs.users))
        pairs = pairs.where(draws < _MOST_TRAINING_PAIRS)
        catalog = Catalog.of_real_items(sample)
        features = TasteFeatures(earlier).of(pairs.users, pairs.items, catalog)
        return cls(sample, *fit_logistic(features, pairs.liked))

    def logits(
        self, users: Ints, items: Ints, catalog: Catalog, now: SharesNow | None = None
    ) -> Floats:
        logits = np.full(len(users), self.intercept, np.float64)
        for start in range(0, len(users), _PAIRS_PER_CHUNK):
            chunk = slice(start, start + _PAIRS_PER_CHUNK)
            pairs = users[chunk], items[chunk], catalog
            features = self._features.of(*pairs, now(*pairs) if now else None)
            logits[chunk] += (features * self.weights).sum(axis=1)
        return logits


def intercept_for_rate(logits: Floats, rate: float) -> float:
    """What to add to the logits for their chances to average `rate`."""
    reach = np.abs(logits).max() + 50
    return float(scipy.optimize.brentq(lambda b: expit(logits + b).mean() - rate, -reach, reach))


def fit_logistic(features: Floats, labels: Flags) -> tuple[Floats, float]:
    """Weights and an intercept, under a weak ridge penalty."""
    from sklearn.linear_model import LogisticRegression  # slow to import

    # One more row of each label, at the mean, keeps the fit finite when all labels are alike.
    mean = features.mean(axis=0)
    rows = np.vstack([features - mean, np.zeros((2, len(mean)))])
    with one_thread():
        model = LogisticRegression(solver="newton-cholesky").fit(rows, [*labels, False, True])
    weights: Floats = model.coef_[0]
    return weights, float(model.intercept_[0] - weights @ mean)
