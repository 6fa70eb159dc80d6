"""Fits the strength of viewers' taste for content to interactions alone.

The weight is fitted on each viewer's second-last fifth of interactions, each against a neighbouring
item of the same creator. `content_auc` scores it on the last fifth.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy
from scipy import sparse
from scipy.special import expit, log_expit

from pipeline.simulation.arrays import Floats, Ints, Vectors
from pipeline.simulation.platform.sample import Sample
from pipeline.simulation.streams import Streams
from pipeline.simulation.viewers.holdout import hold_out
from pipeline.world.clicks.log_fit import find, pair_keys
from pipeline.world.clicks.scores import share_with_error

_NEAREST = 3  # items on either side in the creator's order, so that a topic's season cancels
_FEWEST_PAIRS = 100
_PRIOR_INTERACTIONS = 3  # a profile made of few interactions is shrunk toward no taste
_PRIOR_SPREAD = 5.0


@dataclass(frozen=True)
class ContentTaste:
    """A weight on the product of a viewer's profile and an item's vector, in the logit."""

    weight: float = 0
    error: float | None = None
    auc: float | None = None  # on held-out interactions, among one creator's items
    auc_error: float | None = None

    @classmethod
    def fit(cls, sample: Sample) -> Self:
        """Fit on each user's second-last fifth of interactions, and score on the last."""
        earlier, last = hold_out(sample, 0, "content")
        earliest, second_last = hold_out(earlier, 0, "content")
        users, margins = _margins(sample, earliest, second_last.users, second_last.items)
        if len(margins) < _FEWEST_PAIRS or not margins.any():
            return cls()
        weight = scipy.optimize.minimize_scalar(
            lambda w: (w / _PRIOR_SPREAD) ** 2 / 2 - log_expit(w * margins).sum()
        ).x
        misses = expit(-weight * margins)
        information = (misses * (1 - misses) * margins**2).sum() + _PRIOR_SPREAD**-2
        error = np.linalg.norm(np.bincount(users, misses * margins)) / information
        users, margins = _margins(sample, earlier, last.users, last.items)
        auc = share_with_error((np.sign(weight * margins) + 1) / 2, users)
        return cls(float(weight), float(error), *auc)


def profiles_of(sample: Sample) -> Vectors:
    """By user, the mean vector of its items, less that of everyone's."""
    users, items = sample.interaction_users, sample.interaction_items
    shape = len(sample.user_ids), len(sample.items)
    counts = sparse.csr_array((np.ones(len(users), np.float32), (users, items)), shape)
    sums, totals = counts @ sample.item_vectors, counts.sum(axis=1)[:, None]
    usual = sums.sum(axis=0) / max(len(users), 1)
    return np.asarray((sums - totals * usual) / (totals + _PRIOR_INTERACTIONS), np.float32)


def _margins(whole: Sample, past: Sample, users: Ints, items: Ints) -> tuple[Ints, Floats]:
    """Set each item against one that its creator made near it, which the user never touched."""
    offsets = Streams(0).stream("content").choice(np.r_[-_NEAREST:0, 1 : _NEAREST + 1], len(items))
    others = (items + offsets).clip(0, len(whole.items) - 1)
    touched = np.unique(pair_keys(whole.interaction_users, whole.interaction_items))
    kept = whole.item_creators[others] == whole.item_creators[items]
    kept &= ~find(touched, pair_keys(users, others))[1]
    # An item with no interaction at all may never have been collected.
    kept &= np.isin(others, whole.interaction_items)
    gaps = whole.item_vectors[items[kept]] - whole.item_vectors[others[kept]]
    return users[kept], np.einsum("ij,ij->i", profiles_of(past)[users[kept]], gaps).astype(float)
