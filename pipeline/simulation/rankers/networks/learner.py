"""Keeps a network's weights and the vectors that it reads, and trains both."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, embedding, pad

from pipeline.simulation.arrays import Flags, Ints, Scores
from pipeline.simulation.rankers.networks import adam
from pipeline.simulation.rankers.networks.options import NeuralOptions
from pipeline.simulation.rankers.networks.protocol import Inputs, Network
from pipeline.simulation.rankers.protocol import History

_VIEWERS_AT_ONCE, _ITEMS_AT_ONCE = 2048, 256


def device() -> str:
    return "cuda" if torch.cuda.is_available() else "cpu"


class Learner:
    """One table holds the vectors of viewers, creators, genres and items, whose own start at 0."""

    def __init__(
        self,
        network: Network,
        options: NeuralOptions,
        history: History,
        rng: np.random.Generator,
    ) -> None:
        self._network, self._options, self._device = network, options, device()
        self._viewer_count = history.viewer_count
        self._parts: Ints = np.zeros((0, 3), np.int64)
        rows = history.viewer_count + history.creator_count + history.genre_count
        vectors = rng.normal(0, 0.05, (rows, options.dimensions))
        self._vectors = adam.with_moments(self._tensor(vectors).float())
        start = network.start(rng)
        self._shapes = {name: values.shape for name, values in start.items()}
        flat = np.concatenate([values.ravel() for values in start.values()])
        self._weights = adam.with_moments(self._tensor(flat).float())
        self._steps = 0

    def state(self) -> dict[str, Any]:
        vectors, weights = self._vectors.cpu().numpy(), self._weights.cpu().numpy()
        return {"vectors": vectors, "weights": weights, "steps": self._steps}

    def restore(self, state: dict[str, Any]) -> None:
        self._vectors = self._tensor(state["vectors"])
        self._weights = self._tensor(state["weights"])
        self._steps = state["steps"]

    @contextmanager
    def working(self, parts: Ints) -> Iterator[None]:
        """Learn and score inside this. `parts` has each item's rows, not counting the viewers'."""
        threads = torch.get_num_threads()
        torch.set_num_threads(1)  # sums then have one order, whatever the number of cores
        try:
            self._parts = parts + self._viewer_count
            if (missing := int(self._parts.max()) + 1 - self._vectors.shape[1]) > 0:
                self._vectors = pad(self._vectors, (0, 0, 0, missing))
            yield
        finally:
            torch.set_num_threads(threads)  # an embedded language model shares the process

    def learn(
        self, viewers: Ints, items: Ints, past: Ints, as_if_new: Flags, labels: Flags
    ) -> None:
        """One step on a batch. Only the vectors that it uses move, or decay."""
        options = self._options
        rows, table, inputs = self._inputs(viewers, items, past, learning=True)
        kept = np.ones((len(items), 3, 1), np.float32)
        kept[as_if_new, 2] = 0
        shown = (inputs.items.unflatten(1, (3, -1)) * self._tensor(kept)).flatten(1)
        weights = self._weights[0].detach().requires_grad_()
        logits = self._network.pairs(self._named(weights), replace(inputs, items=shown))
        loss = binary_cross_entropy_with_logits(logits, self._tensor(labels).float())
        of_weights, of_vectors = torch.autograd.grad(loss, [weights, table])
        self._steps += 1
        adam.update(self._weights, of_weights, self._steps, options.learning_rate)
        used = self._vectors.index_select(1, rows)
        adam.update(used, of_vectors, self._steps, options.learning_rate, options.regularisation)
        self._vectors.index_copy_(1, rows, used)

    def score(self, viewers: Ints, items: Ints, past: Ints) -> Scores:
        scores = np.empty((len(viewers), len(items)), np.float32)
        weights = self._named(self._weights[0])
        for row in range(0, len(viewers), _VIEWERS_AT_ONCE):
            for column in range(0, len(items), _ITEMS_AT_ONCE):
                rows, columns = np.s_[
                    row : row + _VIEWERS_AT_ONCE, column : column + _ITEMS_AT_ONCE
                ]
                *_, inputs = self._inputs(viewers[rows], items[columns], past[rows])
                scores[rows, columns] = self._network.grid(weights, inputs).cpu().numpy()
        return scores

    def _inputs(
        self, viewers: Ints, items: Ints, past: Ints, learning: bool = False
    ) -> tuple[Tensor, Tensor, Inputs]:
        """The rows of the table that are used, their vectors, and the inputs made from those."""
        clicked, places = np.unique(past, return_inverse=True)
        wanted = [viewers, self._parts[items].ravel(), self._parts[clicked.clip(0)].ravel()]
        rows, where = map(self._tensor, np.unique(np.concatenate(wanted), return_inverse=True))
        table = self._vectors[0].index_select(0, rows).requires_grad_(learning)
        of_viewers, of_items, of_clicked = embedding(where, table).split([len(w) for w in wanted])
        width = 3 * self._options.dimensions
        inputs = Inputs(
            viewers=of_viewers,
            items=of_items.view(len(items), width),
            clicked=of_clicked.view(len(clicked), width),
            past=self._tensor(places),
            item_ids=self._tensor(items),
            clicked_ids=self._tensor(clicked),
        )
        return rows, table, inputs

    def _named(self, flat: Tensor) -> dict[str, Tensor]:
        pieces = flat.split([int(np.prod(shape)) for shape in self._shapes.values()])
        return {
            name: piece.view(shape)
            for (name, shape), piece in zip(self._shapes.items(), pieces, strict=True)
        }

    def _tensor(self, values: NDArray[Any]) -> Tensor:
        return torch.tensor(values, device=self._device)
