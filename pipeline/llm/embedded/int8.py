"""Linear layers in 8-bit integers, which a CPU multiplies twice as fast as floats.

A rounded weight errs alike for every prompt, so its error biases all choices and does not average
out. Three steps shrink it, and none changes a product. The mean input is multiplied before any
rounding. Each feature's size is shared evenly between input and weight (Xiao et al., 2023). Both
are then rotated, which spreads out the few large features (Ashkboos et al., 2024).
"""

import math
import warnings
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import torch
from scipy.linalg import hadamard

_BLOCK = 64  # features that are rotated together
_LARGEST_WEIGHT = 127
_ROWS_AT_ONCE = 128  # of a weight matrix, so that its floats stay in the processor's cache
_PARTS = 8
_LEAST_VARIANCE = 0.05  # of the features' mean one: a feature may be quiet in the sample alone
_TINY = 1e-12


def largest_input() -> int:
    """Without VNNI two products are added in 16 bits, which inputs of 8 could overflow."""
    return 127 if torch.cpu._is_vnni_supported() else 63


class Int8Linear(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, linear: torch.nn.Linear, sample: torch.Tensor) -> None:
        """`sample` has a row of inputs for each token of some text."""
        super().__init__()
        block = math.gcd(linear.in_features, _BLOCK)
        self._rotation = torch.tensor(hadamard(block) / math.sqrt(block), dtype=torch.float32)
        self._largest = largest_input()
        parts, mean = linear.weight.detach().split(_ROWS_AT_ONCE), sample.mean(0)
        variance = sample.var(0)
        variance += _LEAST_VARIANCE * variance.mean() + _TINY
        squares = sum(part.float().square().sum(0) for part in parts) + _TINY
        self._gain = (squares / variance) ** 0.25
        self._offset = -mean * self._gain
        wholes, scales, at_mean = [], [], []
        for part in map(torch.Tensor.float, parts):
            unit, sizes = self._rotated(part / self._gain)
            wholes.append(unit.mul_(_LARGEST_WEIGHT).round_().to(torch.int8))
            scales.append(sizes[:, 0].double() / _LARGEST_WEIGHT)
            at_mean.append(part @ mean)
        self._bias = torch.cat(at_mean) + (0 if linear.bias is None else linear.bias.detach())
        zeros = torch.zeros(linear.out_features, dtype=torch.long)
        with warnings.catch_warnings(action="ignore"):  # torch means to retire its integer tensors
            weights = torch._make_per_channel_quantized_tensor(
                torch.cat(wholes), torch.cat(scales), zeros, 0
            )
            self._packed = torch.ops.quantized.linear_prepack(weights, None)

    def forward(self, inputs: torch.Tensor) -> Any:
        unit, sizes = self._rotated(torch.addcmul(self._offset, inputs, self._gain))
        multiply = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32
        outputs = multiply(unit, 1 / self._largest, self._largest + 1, self._packed)
        return torch.addcmul(self._bias, outputs, sizes, out=outputs)

    def _rotated(self, rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Each row scaled into -1 to 1, and the scales."""
        rotated = (rows.reshape(-1, len(self._rotation)) @ self._rotation).view(rows.shape)
        sizes = torch.maximum(rotated.amax(-1, keepdim=True), -rotated.amin(-1, keepdim=True))
        return rotated.div_(sizes.clamp_(min=_TINY)), sizes


def quantised(open_network: Callable[[], Any], sample: list[int]) -> Any:
    """Each layer is rounded when the tokens of `sample` reach it.

    `open_network` maps the weights' files, whose pages stay in memory once they are read. So the
    layers are read in parts, each from a mapping that is then dropped.
    """
    network = open_network()
    names = [name for name, layer in network.named_modules() if type(layer) is torch.nn.Linear]
    mapping = lru_cache(maxsize=1)(lambda _: open_network())

    def round_and_apply(name: str, inputs: torch.Tensor) -> Any:
        linear = mapping(names.index(name) * _PARTS // len(names)).get_submodule(name)
        # The first token's features are hundreds of times the size of any other's.
        layer = Int8Linear(linear, inputs.flatten(0, -2)[1:])
        network.set_submodule(name, layer)
        return layer(inputs)

    for name in names:
        network.get_submodule(name).forward = partial(round_and_apply, name)
    # The embeddings stay in their file, as published, and all that follows them is in 32 bits.
    network.get_input_embeddings().register_forward_hook(lambda _, __, vectors: vectors.float())
    with torch.no_grad():
        network(torch.tensor([sample]), use_cache=False)
    mapping.cache_clear()
    return network
