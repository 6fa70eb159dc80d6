"""How alike two items are, from what the catalog knows of every item."""

from typing import Self

import numba
from pydantic import Field, model_validator

from pipeline.settings.options import Options
from pipeline.simulation.arrays import Ints
from pipeline.simulation.rerankers.slates import Fraction


class SimilarityOptions(Options):
    """The rest of 1 is an item's own, which blends the similarity matrix with the identity."""

    same_genre: Fraction = Field(
        default=0.7, description="What sharing a genre adds to two items' similarity."
    )
    same_creator: Fraction = Field(
        default=0.2, description="What sharing a creator adds. The two sum to 1 at most."
    )

    @model_validator(mode="after")
    def _at_most_identical(self) -> Self:
        if self.same_genre + self.same_creator > 1:
            raise ValueError(
                f"same_genre = {self.same_genre} and same_creator = {self.same_creator} add up to "
                "more than 1, an item's similarity to itself; lower one of them"
            )
        return self


@numba.njit(cache=True)  # type: ignore[untyped-decorator]
def similarity(
    item: int, other: int, genres: Ints, creators: Ints, same_genre: float, same_creator: float
) -> float:
    """Of two different items."""
    by_genre = same_genre if genres[item] == genres[other] else 0.0
    return by_genre + (same_creator if creators[item] == creators[other] else 0.0)
