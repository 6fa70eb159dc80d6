"""Deep Interest Network (Zhou et al., 2018)."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding, embedding_bag

from pipeline.simulation.arrays import NO_ITEM, Floats
from pipeline.simulation.rankers.networks.protocol import (
    HIDDEN,
    PAIRS_PER_BLOCK,
    Inputs,
    Weights,
    layer,
)

_ATTENTION_UNITS = 36


class DeepInterest:
    """An MLP on the viewer, the item, and the viewer's interest given that item.

    The interest is a weighted sum of recent clicks. A small network makes each weight from the
    click, the item and their product; as in the paper, the weights need not add up to 1.
    """

    def __init__(self, dimensions: int, recent_clicks: int) -> None:
        self._dimensions, self.recent_clicks = dimensions, recent_clicks

    def start(self, rng: np.random.Generator) -> dict[str, Floats]:
        width, (first, second) = 3 * self._dimensions, HIDDEN
        attention = np.split(layer(rng, 3 * width, _ATTENTION_UNITS), 3)
        head = np.split(layer(rng, 2 * width + self._dimensions, first), [width, 2 * width])
        return {
            **dict(zip(("of_click", "of_item", "of_product"), attention, strict=True)),
            "attention_bias": np.zeros(_ATTENTION_UNITS),
            "attention_slope": np.full(1, 0.25),
            "weight": layer(rng, _ATTENTION_UNITS, 1)[:, 0],
            "weight_bias": np.ones(1),
            **dict(zip(("interest", "item", "viewer"), head, strict=True)),
            "first_bias": np.zeros(first),
            "first_slope": np.full(1, 0.25),
            "second": layer(rng, first, second),
            "second_bias": np.zeros(second),
            "second_slope": np.full(1, 0.25),
            "out": layer(rng, second, 1)[:, 0],
            "out_bias": np.zeros(1),
        }

    def pairs(self, weights: Weights, inputs: Inputs) -> Tensor:
        items, clicked = inputs.items, inputs.clicked
        counts = _counts(inputs.clicked_ids[inputs.past], inputs.item_ids[:, None])
        rows, clicks = counts.nonzero()[:, 0], inputs.past[counts]
        past = embedding(clicks, clicked)
        hidden = embedding(clicks, clicked @ weights["of_click"])
        hidden += embedding(rows, self._of_items(weights, items))
        hidden.addmm_(past * embedding(rows, items), weights["of_product"])
        sizes = counts.sum(dim=1)
        interest = embedding_bag(
            clicks,
            clicked,
            offsets=sizes.cumsum(0) - sizes,
            mode="sum",
            per_sample_weights=self._attention(weights, hidden),
        )
        first = torch.addmm(weights["first_bias"], interest, weights["interest"])
        first.addmm_(items, weights["item"]).addmm_(inputs.viewers, weights["viewer"])
        return self._head(weights, first)

    def grid(self, weights: Weights, inputs: Inputs) -> Tensor:
        attention = self._attention_table(weights, inputs)
        interests = inputs.clicked @ weights["interest"]
        viewers = inputs.viewers[:, None] @ weights["viewer"]
        items = inputs.items @ weights["item"] + weights["first_bias"]
        size = max(1, PAIRS_PER_BLOCK // len(items))
        blocks = [
            self._head(weights, (block + items).baddbmm_(attention[past].mT, interests[past]))
            for block, past in zip(viewers.split(size), inputs.past.split(size), strict=True)
        ]
        return torch.cat(blocks)

    def _attention_table(self, weights: Weights, inputs: Inputs) -> Tensor:
        """Clicks by items. A weight does not depend on the viewer, and viewers share clicks."""
        of_products = weights["of_product"][:, None] * inputs.items.T[:, :, None]
        of_clicks = (weights["of_click"][:, None] + of_products).flatten(1)
        of_items = self._of_items(weights, inputs.items)
        blocks = [
            self._attention(weights, (clicks @ of_clicks).unflatten(1, of_items.shape) + of_items)
            for clicks in inputs.clicked.split(max(1, 4 * PAIRS_PER_BLOCK // len(of_items)))
        ]
        return torch.cat(blocks) * _counts(inputs.clicked_ids[:, None], inputs.item_ids)

    def _of_items(self, weights: Weights, items: Tensor) -> Tensor:
        return items @ weights["of_item"] + weights["attention_bias"]

    def _attention(self, weights: Weights, hidden: Tensor) -> Tensor:
        weight = hidden.prelu(weights["attention_slope"]) @ weights["weight"]
        return (weight + weights["weight_bias"]) / self.recent_clicks

    def _head(self, weights: Weights, first: Tensor) -> Tensor:
        second = first.prelu(weights["first_slope"]) @ weights["second"] + weights["second_bias"]
        return second.prelu(weights["second_slope"]) @ weights["out"] + weights["out_bias"]


def _counts(clicks: Tensor, items: Tensor) -> Tensor:
    """Padding does not, and an item is no part of its own past."""
    return (clicks != NO_ITEM) & (clicks != items)
