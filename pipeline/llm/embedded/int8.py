"""Linear layers in 8-bit integers, which a CPU multiplies twice as fast as floats.

A few of a language model's features are far larger than the rest, and would take the whole range.
So inputs and weights are first turned by one rotation, which spreads those features out and leaves
every product as it was (Ashkboos et al., 2024). Each token and each output has its own scale.
"""

import math
import warnings
from collections.abc import Callable
from typing import Any

import torch
from scipy.linalg import hadamard

_BLOCK = 64  # features that are rotated together
_LARGEST_WEIGHT = 63  # AVX2 adds two products in 16 bits, which 127 could overflow
_ROWS_AT_ONCE = 128  # of a weight matrix, so that its floats stay in the processor's cache
_PARTS = 4
_TINY = 1e-12


class Int8Linear(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        block = math.gcd(linear.in_features, _BLOCK)
        self._rotation = torch.tensor(hadamard(block) / math.sqrt(block), dtype=torch.float32)
        self._bias = None if linear.bias is None else linear.bias.detach().float()
        whole = torch.empty(linear.weight.shape, dtype=torch.int8)
        scales = torch.empty(linear.out_features, dtype=torch.double)
        for start in range(0, linear.out_features, _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            unit, sizes = self._rotated(linear.weight.detach()[rows].float())
            whole[rows] = unit.mul_(_LARGEST_WEIGHT).round_()
            scales[rows] = sizes[:, 0] / _LARGEST_WEIGHT
        zeros = torch.zeros(linear.out_features, dtype=torch.long)
        with warnings.catch_warnings(action="ignore"):  # torch means to retire its integer tensors
            weights = torch._make_per_channel_quantized_tensor(whole, scales, zeros, 0)
            self._packed = torch.ops.quantized.linear_prepack(weights, None)

    def forward(self, inputs: torch.Tensor) -> Any:
        unit, sizes = self._rotated(inputs)
        multiply = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32
        outputs = multiply(unit, 1 / 127, 128, self._packed).mul_(sizes)
        return outputs if self._bias is None else outputs.add_(self._bias)

    def _rotated(self, rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Each row scaled into -1 to 1, and the scales."""
        rotated = (rows.reshape(-1, len(self._rotation)) @ self._rotation).view(rows.shape)
        sizes = torch.maximum(rotated.amax(-1, keepdim=True), -rotated.amin(-1, keepdim=True))
        return rotated.div_(sizes.clamp_(min=_TINY)), sizes


def quantised(open_network: Callable[[], Any]) -> Any:
    """`open_network` maps the weights' files, whose pages stay in memory once they are read.

    So the layers are read in parts, each from a mapping that is then dropped.
    """
    network = open_network()
    names = [name for name, layer in network.named_modules() if type(layer) is torch.nn.Linear]
    for part in range(_PARTS):
        source = open_network()
        for name in names[len(names) * part // _PARTS : len(names) * (part + 1) // _PARTS]:
            network.set_submodule(name, Int8Linear(source.get_submodule(name)))
    # The embeddings stay in their file, as published, and all that follows them is in 32 bits.
    network.get_input_embeddings().register_forward_hook(lambda _, __, vectors: vectors.float())
    return network
