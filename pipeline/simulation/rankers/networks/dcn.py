"""Deep & Cross Network (Wang et al., 2017)."""

import numpy as np
import torch
from torch import Tensor

from pipeline.simulation.arrays import Floats
from pipeline.simulation.rankers.networks.protocol import (
    HIDDEN,
    PAIRS_PER_BLOCK,
    Inputs,
    Weights,
    layer,
)


class DeepAndCross:
    """Cross layers beside an MLP, both on x0: the viewer's and the item's vectors, joined.

    A cross layer makes x0 (x . w) + b + x of its input x. That is always a multiple of x0 plus
    the biases so far, so only the multiple is worked out for each pair.
    """

    recent_clicks = 0

    def __init__(self, dimensions: int, cross_layers: int) -> None:
        self._dimensions, self._cross_layers = dimensions, cross_layers

    def start(self, rng: np.random.Generator) -> dict[str, Floats]:
        width, (first, second) = 4 * self._dimensions, HIDDEN
        return {
            "cross": layer(rng, width, self._cross_layers + 1),  # the last gives the logit
            "cross_bias": np.zeros((self._cross_layers, width)),
            "first": layer(rng, width, first),
            "first_bias": np.zeros(first),
            "second": layer(rng, first, second),
            "second_bias": np.zeros(second),
            "out": layer(rng, second, 1)[:, 0],
            "out_bias": np.zeros(1),
        }

    def pairs(self, weights: Weights, inputs: Inputs) -> Tensor:
        x0 = torch.cat([inputs.viewers, inputs.items], dim=1)
        deep = self._deep(weights, x0 @ weights["first"] + weights["first_bias"])
        return deep + self._cross(weights, x0 @ weights["cross"])

    def grid(self, weights: Weights, inputs: Inputs) -> Tensor:
        viewers, items, split = inputs.viewers[:, None], inputs.items, self._dimensions
        cross, first = weights["cross"], weights["first"]
        of_items = items @ first[split:] + weights["first_bias"]
        blocks = (viewers @ first[:split]).split(max(1, PAIRS_PER_BLOCK // len(items)))
        deep = torch.cat([self._deep(weights, block + of_items) for block in blocks])
        return deep + self._cross(weights, viewers @ cross[:split] + items @ cross[split:])

    def _deep(self, weights: Weights, first: Tensor) -> Tensor:
        second = first.relu_() @ weights["second"] + weights["second_bias"]
        return second.relu_() @ weights["out"] + weights["out_bias"]

    def _cross(self, weights: Weights, products: Tensor) -> Tensor:
        """`products` has x0 . w for each layer's w."""
        multiple = torch.ones_like(products[..., 0])
        for number in range(self._cross_layers + 1):
            biases = weights["cross_bias"][:number].sum(dim=0)
            product = multiple * products[..., number] + biases @ weights["cross"][:, number]
            multiple = multiple + product
        return product
