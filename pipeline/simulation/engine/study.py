"""What the engine lets a study do."""

from dataclasses import dataclass

from pipeline.simulation.arrays import Ints
from pipeline.simulation.creators.protocol import Creation
from pipeline.simulation.engine.events import Impressions
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.streams import Streams
from pipeline.simulation.viewers.protocol import ViewerModel


@dataclass(frozen=True)
class Day:
    viewers: Ints  # those who came
    slates: Ints  # the first of each
    shown: Impressions
    catalog: Catalog


class Study:
    """As it stands, no study at all. It is handed the viewers each time, as a fork renews them."""

    carries: tuple[str, ...] = ()

    def begin_step(self, viewers: ViewerModel, streams: Streams) -> Creation | None:
        """May return an item to plant, which only a search finds."""
        return None

    def end_step(self, viewers: ViewerModel, day: Day, streams: Streams) -> None:
        """Notes in the journal what it finds."""
