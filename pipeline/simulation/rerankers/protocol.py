"""What a re-ranker is given, and what it returns."""

from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from pipeline.simulation.arrays import Flags, Floats, Ints
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.streams import Streams


@dataclass(frozen=True)
class Candidates:
    """A row per active viewer, best first. A short row ends in NO_ITEM, which scores 0.

    Scores are scaled to [0, 1] for each viewer, over all the items that it could be shown.
    """

    viewers: Ints
    items: Ints
    scores: Floats


class Reranker(Protocol):
    depth: int  # the most candidates that it wants for each viewer; rows are never below K

    def rerank(self, candidates: Candidates, catalog: Catalog, streams: Streams) -> Ints:
        """A slate for each viewer, from that viewer's candidates."""


@runtime_checkable
class Reserving(Protocol):
    """A re-ranker that keeps slots for some items, and so needs them among its candidates."""

    def reserved(self, catalog: Catalog) -> Flags:
        """By item. A viewer's `depth` best of these are added to its candidates."""
