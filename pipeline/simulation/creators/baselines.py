"""Creators that ignore feedback: the nulls that an agent has to beat."""

from collections.abc import Sequence

from pipeline.simulation.creators.plain import plain_creation
from pipeline.simulation.creators.protocol import Creation, CreatorView


class RandomCreator:
    """A uniform genre."""

    carries = ()

    def create(self, views: Sequence[CreatorView]) -> list[Creation]:
        return [_draw(view, view.genres, "random") for view in views]


class HistoryCreator:
    """The genre of one of its own real items."""

    carries = ()

    def create(self, views: Sequence[CreatorView]) -> list[Creation]:
        return [
            _draw(view, [item.genre for item in view.items if item.is_real], "history")
            for view in views
        ]


def _draw(view: CreatorView, genres: Sequence[str], policy: str) -> Creation:
    return plain_creation(view, genres[int(view.luck.integers(len(genres)))], policy)
