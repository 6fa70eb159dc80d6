"""The rankers that train a network to predict clicks. Only building one imports torch."""

from math import ceil
from typing import TYPE_CHECKING, Any

import numpy as np
from pydantic import Field

from pipeline.simulation.arrays import NO_ITEM, Ints, Scores
from pipeline.simulation.negatives import NegativeSampler, PairSet
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.rankers.clicks import Clicks
from pipeline.simulation.rankers.factors import parts_of
from pipeline.simulation.rankers.networks.options import NeuralOptions
from pipeline.simulation.rankers.protocol import Feedback, History

if TYPE_CHECKING:
    from pipeline.simulation.rankers.networks.protocol import Network

# In this share of examples the item's own vector is hidden, so that the network keeps learning
# to judge from creator and genre alone, as it must for a new item.
_AS_IF_NEW = 0.5


class NeuralRanker:
    carries = ("_learned", "_recent", "_fitted")

    def __init__(
        self,
        network: "Network",
        options: NeuralOptions,
        history: History,
        rng: np.random.Generator,
    ) -> None:
        from pipeline.simulation.rankers.networks.learner import Learner

        self._options, self._history = options, history
        self._negatives = NegativeSampler(history.viewers, history.items)
        self._learner = Learner(network, options, history, rng)
        self._recent = np.full((history.viewer_count, network.recent_clicks), NO_ITEM)
        self._fitted = False

    @property
    def _learned(self) -> dict[str, Any]:
        return self._learner.state()

    @_learned.setter
    def _learned(self, state: dict[str, Any]) -> None:
        self._learner.restore(state)

    def fit(self, feedback: Feedback, catalog: Catalog, rng: np.random.Generator) -> None:
        history, options = self._history, self._options
        clicks = Clicks(history, feedback, self._recent.shape[1])
        watched = PairSet(feedback.viewers[feedback.watched], feedback.items[feedback.watched])
        # A negative stands in the place of a real interaction, so both have the same past.
        places = np.repeat(np.arange(len(history.items)), options.negatives)
        epochs = options.epochs if self._fitted else options.first_epochs
        with self._learner.working(parts_of(np.arange(len(catalog)), catalog, history)):
            for left in np.arange(epochs, 0, -1):
                negatives, usable = self._negatives.draw(history.viewers[places], rng)
                usable &= ~watched.holds(history.viewers[places], negatives)
                self._epoch(clicks, places[usable], negatives[usable], min(left, 1), rng)
        self._recent, self._fitted = clicks.latest(), True

    def score(
        self, viewers: Ints, items: Ints, catalog: Catalog, rng: np.random.Generator
    ) -> Scores:
        with self._learner.working(parts_of(np.arange(len(catalog)), catalog, self._history)):
            return self._learner.score(viewers, items, self._recent[viewers])

    def _epoch(
        self, clicks: Clicks, places: Ints, negatives: Ints, share: float, rng: np.random.Generator
    ) -> None:
        rows = np.concatenate([np.arange(len(clicks.items)), places])
        items = np.concatenate([clicks.items, negatives])
        labels = np.concatenate([clicks.clicked, np.zeros(len(negatives), bool)])
        chosen = rng.permutation(len(rows))[: ceil(share * len(rows))]
        for batch in np.array_split(chosen, ceil(len(chosen) / self._options.batch_size)):
            self._learner.learn(
                clicks.viewers[rows[batch]],
                items[batch],
                clicks.before(rows[batch]),
                as_if_new=rng.random(len(batch)) < _AS_IF_NEW,
                labels=labels[batch],
            )


class DinRanker(NeuralRanker):
    class Options(NeuralOptions):
        recent_clicks: int = Field(default=20, ge=1, description="The length of a viewer's past.")

    def __init__(self, options: Options, history: History, rng: np.random.Generator) -> None:
        from pipeline.simulation.rankers.networks.din import DeepInterest

        network = DeepInterest(options.dimensions, options.recent_clicks)
        super().__init__(network, options, history, rng)


class DcnRanker(NeuralRanker):
    class Options(NeuralOptions):
        cross_layers: int = Field(default=3, ge=0, description="How many cross layers.")

    def __init__(self, options: Options, history: History, rng: np.random.Generator) -> None:
        from pipeline.simulation.rankers.networks.dcn import DeepAndCross

        network = DeepAndCross(options.dimensions, options.cross_layers)
        super().__init__(network, options, history, rng)
