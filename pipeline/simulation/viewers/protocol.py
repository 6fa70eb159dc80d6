"""What a viewer model is given, and what it returns."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Protocol

from pipeline.simulation.arrays import Floats, Ints, Texts
from pipeline.simulation.engine.events import Impressions
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.streams import Streams


class Action(IntEnum):
    WATCH = 0
    SKIP = 1
    LEAVE = 2  # saw the item, did not watch it, and looked no further


@dataclass(frozen=True)
class Response:
    actions: Ints  # an Action for each slot; those below a LEAVE, and of NO_ITEM, are ignored
    decided_by: str  # the model's name, or LLM
    fallbacks: Mapping[int, str] = field(default_factory=dict)  # viewer: why a rule stood in
    deciders: Texts | None = None  # by viewer, where `decided_by` does not hold for all
    # Viewers who want another slate: a query to search for, or None for the next page.
    wishes: Mapping[int, str | None] = field(default_factory=dict)
    probabilities: Floats | None = None  # of a watch in each slot, where the model has them


class ViewerModel(Protocol):
    def respond(self, viewers: Ints, slates: Ints, catalog: Catalog, streams: Streams) -> Response:
        """`slates` has a row of items for each of `viewers`."""


class LivingViewers(ABC):
    """A viewer model whose viewers come at their own rates, change, and may leave for good."""

    activity: Floats  # by user: the chance of a visit in a step
    can_leave: bool

    @abstractmethod
    def respond(self, viewers: Ints, slates: Ints, catalog: Catalog, streams: Streams) -> Response:
        """To the first slate of a visit."""

    def go_on(self, viewers: Ints, slates: Ints, catalog: Catalog, streams: Streams) -> Response:
        """To the slates that these viewers wished for."""
        return self.respond(viewers, slates, catalog, streams)

    @abstractmethod
    def end_step(
        self, viewers: Ints, shown: Impressions, catalog: Catalog, streams: Streams
    ) -> Ints:
        """`viewers` are those who came. Returns those of them who will never come again."""
