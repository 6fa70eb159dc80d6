"""The ceiling: a ranker that is told what no real one can know."""

import numpy as np

from pipeline.simulation.arrays import Ints, Scores
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.platform.cohort import World
from pipeline.simulation.rankers.protocol import Feedback
from pipeline.simulation.viewers.calibrated import watch_odds


class OracleRanker:
    """Ranks by a `calibrated` viewer's true odds of watching, with its tastes as they started."""

    carries = ()

    def __init__(self, world: World) -> None:
        self._odds = watch_odds(world)

    def fit(self, feedback: Feedback, catalog: Catalog, rng: np.random.Generator) -> None:
        """There is nothing to learn."""

    def score(
        self, viewers: Ints, items: Ints, catalog: Catalog, rng: np.random.Generator
    ) -> Scores:
        pairs = np.repeat(viewers, len(items)), np.tile(items, len(viewers))
        return self._odds.logits(*pairs, catalog).reshape(len(viewers), len(items))
