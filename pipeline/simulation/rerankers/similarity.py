"""How alike two items are, from what the catalog knows of every item."""

from typing import NamedTuple, Self

import numba
import numpy as np
from pydantic import Field, model_validator

from pipeline.settings.options import Options
from pipeline.simulation.arrays import Ints, Vectors
from pipeline.simulation.rerankers.slates import Fraction


class SimilarityOptions(Options):
    """The rest of 1 is an item's own, which blends the similarity matrix with the identity."""

    same_genre: Fraction = Field(
        default=0.7, description="What sharing a genre adds to two items' similarity."
    )
    same_creator: Fraction = Field(
        default=0.2, description="What sharing a creator adds. The two sum to 1 at most."
    )
    content_weight: Fraction = Field(
        default=0.5,
        description="How much of the similarity is the cosine of the items' vectors. The rest is "
        "by genre and creator, as all of it is for items with no text.",
    )

    @model_validator(mode="after")
    def _at_most_identical(self) -> Self:
        if self.same_genre + self.same_creator > 1:
            raise ValueError(
                f"same_genre = {self.same_genre} and same_creator = {self.same_creator} add up to "
                "more than 1, an item's similarity to itself; lower one of them"
            )
        return self


class Likeness(NamedTuple):
    """What `similarity` reads, in a form that a kernel takes."""

    genres: Ints
    creators: Ints
    vectors: Vectors
    same_genre: float
    same_creator: float
    content_weight: float


@numba.njit(cache=True, fastmath=True)  # type: ignore[untyped-decorator]
def similarity(item: int, other: int, by: Likeness) -> float:
    """Return the similarity of two different items.

    It is a dot product of unit vectors, as `dpp` needs, also where only one of them has content.
    """
    labels = by.same_genre if by.genres[item] == by.genres[other] else 0.0
    labels += by.same_creator if by.creators[item] == by.creators[other] else 0.0
    cosine = first = second = np.float32(0)
    for d in range(by.vectors.shape[1]):
        a, b = by.vectors[item, d], by.vectors[other, d]
        cosine, first, second = cosine + a * b, first + a * a, second + b * b
    left = 1 - by.content_weight
    if first > 0 and second > 0:
        return float(left * labels + by.content_weight * cosine)
    return float(np.sqrt(left) * labels) if first > 0 or second > 0 else labels
