"""A network is a function of its weights, which the learner keeps."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from torch import Tensor

from pipeline.simulation.arrays import Floats

Weights = Mapping[str, Tensor]

HIDDEN = (200, 80)
PAIRS_PER_BLOCK = 2048  # so that a hidden layer stays in the processor's cache


@dataclass(frozen=True)
class Inputs:
    viewers: Tensor  # a vector each
    items: Tensor  # for each, its creator's, its genre's and its own vector, joined
    clicked: Tensor  # the same for every item in the viewers' pasts
    past: Tensor  # by viewer, its recent clicks as rows of `clicked`
    item_ids: Tensor
    clicked_ids: Tensor  # NO_ITEM for the row that pads a short past


class Network(Protocol):
    recent_clicks: int

    def start(self, rng: np.random.Generator) -> dict[str, Floats]:
        """The first weights."""

    def pairs(self, weights: Weights, inputs: Inputs) -> Tensor:
        """The logit of a click for each viewer and the item in the same row."""

    def grid(self, weights: Weights, inputs: Inputs) -> Tensor:
        """The same for every viewer with every item, sharing what work it can."""


def layer(rng: np.random.Generator, inputs: int, outputs: int) -> Floats:
    """Glorot's starting weights."""
    return rng.normal(0, np.sqrt(2 / (inputs + outputs)), (inputs, outputs))
