"""What the real interactions say about a user and an item that may be new."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from pipeline.simulation.arrays import Floats, Ints
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.platform.sample import Sample
from pipeline.simulation.threads import one_thread

# docs/world.md defines each.
FEATURES = (
    "genre_share",
    "skill",
    "affinity",
    "kinship",
    "popularity",
    "output",
    "breadth",
    "breadth_by_affinity",
    "breadth_by_popularity",
    "mainstream_by_popularity",
)
_KINSHIP_RANK = 16


class Shares(NamedTuple):
    """By user and item: how much of the user's taste goes to the item's genre and creator."""

    genre: Floats
    creator: Floats


class TasteFeatures:
    """Reads only an item's creator, genre and skill, and neither dates nor order."""

    def __init__(self, sample: Sample) -> None:
        users, items = sample.interaction_users, sample.interaction_items
        user_count, creator_count = len(sample.user_ids), len(sample.creator_ids)
        totals = np.maximum(np.bincount(users, minlength=user_count), 1)
        counts = sparse.csr_array(
            (np.ones(len(users)), (users, sample.item_creators[items])), (user_count, creator_count)
        )
        shares = sparse.csr_array(counts.multiply(1 / totals[:, None]))
        audiences = counts.sum(axis=0)
        outputs = np.maximum(np.bincount(sample.item_creators, minlength=creator_count), 1)

        self._genre_shares = sample.genre_shares()
        # The root keeps a devoted fan's share from swamping everything else.
        self._affinities = shares.sqrt()
        self._kinship = _Kinship(self._affinities, audiences)
        self._outputs = np.log(outputs)
        # Centred, so that their products keep one meaning as the history grows.
        self._popularities = _centred(np.log1p(audiences / outputs))
        self._breadths = _centred(np.diff(counts.indptr) / totals)
        self._mainstream = _centred(shares @ self._popularities)

    def of(self, users: Ints, items: Ints, catalog: Catalog, now: Shares | None = None) -> Floats:
        """A row for each pair, and a column for each of FEATURES. `now` overrides real shares."""
        creators = catalog.creators[items]
        real = self._affinities[users, creators]
        affinity = np.sqrt(now.creator) if now else real
        popularity, breadth = self._popularities[creators], self._breadths[users]
        return np.column_stack(
            [
                now.genre if now else self._genre_shares[users, catalog.genres[items]],
                catalog.skills[items],
                affinity,
                self._kinship.of(users, creators, real),
                popularity,
                self._outputs[creators],
                breadth,
                breadth * affinity,
                breadth * popularity,
                self._mainstream[users] * popularity,
            ]
        )


class _Kinship:
    """How much a creator shares its audience with a user's other creators.

    A truncated SVD, so that memory grows with users plus creators, and not with their product.
    """

    def __init__(self, affinities: sparse.csr_array, audiences: Floats) -> None:
        from sklearn.utils.extmath import randomized_svd  # slow to import

        # Everyone knows the largest creators, so they say the least about a taste.
        self._rarities = ((audiences + 1) / (audiences + 1).sum()) ** -0.25
        matrix = sparse.csr_array(affinities.multiply(self._rarities))
        with one_thread():
            _, strengths, axes = randomized_svd(matrix, _KINSHIP_RANK, n_iter=5, random_state=0)
        self._creators = axes.T * np.sqrt(strengths / (strengths[0] or 1))
        self._users = matrix @ self._creators
        self._own = (self._creators**2).sum(axis=1) * self._rarities
        self._spreads = np.sqrt(matrix.power(2).mean(axis=0)) + 0.01

    def of(self, users: Ints, creators: Ints, affinity: Floats) -> Floats:
        together = np.einsum("ij,ij->i", self._users[users], self._creators[creators])
        through_others = together - affinity * self._own[creators]
        kinship: Floats = np.arcsinh(3 * through_others / self._spreads[creators])
        return kinship


def _centred(values: Floats) -> Floats:
    return values - float(values.mean())
