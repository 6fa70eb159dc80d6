"""A creator that treats genres as the arms of a bandit.

An item's reward is its watches per step, over its creator's mean.
"""

from collections.abc import Sequence

import numpy as np
from pydantic import Field

from pipeline.agents.memory.feedback import utility
from pipeline.settings.options import Options as BaseOptions
from pipeline.simulation.arrays import Floats
from pipeline.simulation.creators.plain import briefed_audience, plain_creation
from pipeline.simulation.creators.protocol import Creation, CreatorView


class BanditCreator:
    """Gaussian Thompson sampling. A reward is an item's utility over the creator's mean utility.

    So one `spread` suits a star and a newcomer alike, on a platform of any size.
    """

    carries = ()

    class Options(BaseOptions):
        spread: float = Field(
            default=0.5,
            gt=0,
            description="The assumed deviation of one reward. More explores more.",
        )

    def __init__(self, options: Options) -> None:
        self._options = options

    def create(self, views: Sequence[CreatorView]) -> list[Creation]:
        return [plain_creation(view, self._genre(view), "bandit") for view in views]

    def _genre(self, view: CreatorView) -> str:
        means, counts = _posterior(view)
        draws = view.luck.normal(means, self._options.spread / np.sqrt(counts))
        return view.genres[int(np.argmax(draws))]


def _posterior(view: CreatorView) -> tuple[Floats, Floats]:
    """Each genre's mean reward and number of items, the prior counting as one item."""
    earned, counts = np.zeros((2, len(view.genres)))
    for item in view.items:
        if (value := utility(item, exposure_weight=0.0)) is not None:
            genre = view.genres.index(item.genre)
            earned[genre] += value
            counts[genre] += 1
    if earned.any():
        earned *= counts.sum() / earned.sum()
    audience = briefed_audience(view)
    prior = 1.0 if audience is None else audience / audience.max()
    return (prior + earned) / (1 + counts), 1 + counts
