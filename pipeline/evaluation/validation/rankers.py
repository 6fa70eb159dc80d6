"""Offline accuracy: does a ranker put first what real users went on to comment on?"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array
from scipy.special import stdtrit

from pipeline.errors import RunError
from pipeline.simulation.arrays import Flags, Floats, Ints
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.platform.sample import Sample
from pipeline.simulation.rankers.protocol import NO_FEEDBACK, Ranker
from pipeline.simulation.streams import Streams
from pipeline.simulation.viewers.holdout import hold_out

K = 10
# Users are tested up to this many scores, which keeps the neural rankers cheap, but never few.
_SCORES, _FEWEST_USERS = 10_000_000, 200
_SCORES_PER_CHUNK = 1_000_000


@dataclass(frozen=True)
class OfflineTest:
    """The same for every ranker."""

    training: Sample
    users: Ints  # those tested: they have interactions in both parts
    trained_on: csr_array  # users by items
    held_out: csr_array

    @classmethod
    def of(cls, sample: Sample) -> Self:
        training, pairs = hold_out(sample, 0, "offline")
        known = (
            Streams(0).stream("offline users").permutation(np.unique(training.interaction_users))
        )
        most = max(_SCORES // len(sample.items), _FEWEST_USERS)
        shape = len(sample.user_ids), len(sample.items)
        trained_on, held_out = (
            csr_array((np.ones(len(users), bool), (users, items)), shape)
            for users, items in (
                (training.interaction_users, training.interaction_items),
                (pairs.users, pairs.items),
            )
        )
        return cls(training, np.sort(known[:most]), trained_on, held_out)

    def score(self, ranker: Ranker) -> list[dict[str, Any]]:
        """A row for each metric. `ranker` is newly built from the training part."""
        ranker.fit(NO_FEEDBACK, Catalog.of_real_items(self.training), Streams(0).stream("fit"))
        return [
            {"metric": metric, "k": K, **_mean(values), "users": len(values)}
            for metric, values in self.by_user(ranker).items()
        ]

    def by_user(self, fitted: Ranker) -> dict[str, Floats]:
        catalog = Catalog.of_real_items(self.training)
        chunk = max(1, _SCORES_PER_CHUNK // len(catalog))
        chunks = np.split(self.users, range(chunk, len(self.users), chunk))
        hits = np.concatenate([self._hits(fitted, users, catalog) for users in chunks])
        wanted = self.held_out.sum(axis=1)[self.users]
        gains = 1 / np.log2(np.arange(K) + 2)
        ideal = gains.cumsum()[np.minimum(wanted, K) - 1]
        return {
            "recall": hits.sum(axis=1) / wanted,
            "ndcg": (hits * gains).cumsum(1)[:, -1] / ideal,
        }

    def _hits(self, ranker: Ranker, users: Ints, catalog: Catalog) -> Flags:
        """Whether each of a user's best K items is held out, best first."""
        rng = Streams(0).stream("offline scores", int(users[0]))
        items = rng.permutation(len(catalog))  # so that ties favour no creator
        scores = np.array(ranker.score(users, items, catalog, rng), float)
        if not np.isfinite(scores).all():
            raise RunError("It gave a score that is not finite. Lower its learning rate.")
        scores[self.trained_on[users].toarray()[:, items]] = -np.inf
        wanted, rows = self.held_out[users].toarray(), np.arange(len(users))
        hits = np.empty((len(users), K), bool)
        for place in range(K):  # several times faster than a stable sort
            best = scores.argmax(axis=1)
            hits[:, place] = wanted[rows, items[best]] & (scores[rows, best] > -np.inf)
            scores[rows, best] = -np.inf
        return hits


def _mean(values: Floats) -> dict[str, float | None]:
    """With a 95% t interval, cut to the metrics' range."""
    mean, count = float(values.mean()), len(values)
    if count == 1:
        return {"value": mean, "ci_low": None, "ci_high": None}
    margin = float(stdtrit(count - 1, 0.975) * values.std(ddof=1) / np.sqrt(count))
    return {"value": mean, "ci_low": max(mean - margin, 0.0), "ci_high": min(mean + margin, 1.0)}
