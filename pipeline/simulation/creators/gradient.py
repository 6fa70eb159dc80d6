"""Creators that nudge a unit vector over genres, x, towards what pays, u.

A genre is drawn in proportion to the positive part of x.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from pydantic import Field

from pipeline.settings.options import Options as BaseOptions
from pipeline.simulation.arrays import Floats
from pipeline.simulation.creators.plain import briefed_audience, draw_creation
from pipeline.simulation.creators.protocol import Creation, CreatorView


class _VectorCreator(ABC):
    """Remembers each creator's x, so an instance serves one run."""

    carries = ("_positions",)

    class Options(BaseOptions):
        # At 1, a step could cancel x.
        step_size: float = Field(
            default=0.1, gt=0, lt=1, description="How far its mix of genres moves before each item."
        )
        paper_form: bool = Field(
            default=False,
            description="As in CreAgent's code: start at a random mix, and always make its largest"
            " genre.",
        )

    name: str

    def __init__(self, options: Options) -> None:
        self._options = options
        self._positions: dict[str, Floats] = {}

    def create(self, views: Sequence[CreatorView]) -> list[Creation]:
        return [self._create(view) for view in views]

    def _create(self, view: CreatorView) -> Creation:
        if view.creator_id not in self._positions:
            self._positions[view.creator_id] = self._start(view)
        x = self._move(self._positions[view.creator_id], _payoff(view), view.luck)
        self._positions[view.creator_id] = x
        if self._options.paper_form or x.max() <= 0:
            return draw_creation(view, np.eye(len(x))[x.argmax()], self.name)
        return draw_creation(view, np.maximum(x, 0.0), self.name)

    def _start(self, view: CreatorView) -> Floats:
        if self._options.paper_form:
            return _unit(view.luck.standard_normal(len(view.genres)))
        history = [item.genre for item in view.items if item.is_real]
        return _unit(np.array([history.count(genre) for genre in view.genres], float))

    @abstractmethod
    def _move(self, x: Floats, u: Floats, rng: np.random.Generator) -> Floats: ...


class CfdCreator(_VectorCreator):
    """Creator feature dynamics: always a step towards u."""

    name = "cfd"

    def _move(self, x: Floats, u: Floats, rng: np.random.Generator) -> Floats:
        return _unit(x + self._options.step_size * u)


class LbrCreator(_VectorCreator):
    """Local better response: a step in a random direction, taken only if it raises x . u."""

    name = "lbr"

    def _move(self, x: Floats, u: Floats, rng: np.random.Generator) -> Floats:
        tried = _unit(x + self._options.step_size * _unit(rng.standard_normal(len(x))))
        return tried if tried @ u > x @ u else x


def _payoff(view: CreatorView) -> Floats:
    """u: the briefed audience, or else mean watches per own item that has been live, by genre."""
    if (audience := briefed_audience(view)) is not None:
        return _unit(audience)
    watches, items = np.zeros((2, len(view.genres)))
    for item in view.items:
        if item.watches:
            genre = view.genres.index(item.genre)
            watches[genre] += sum(item.watches)
            items[genre] += 1
    return _unit(watches / np.maximum(items, 1))


def _unit(vector: Floats) -> Floats:
    length = float(np.linalg.norm(vector))
    return vector / length if length else vector
