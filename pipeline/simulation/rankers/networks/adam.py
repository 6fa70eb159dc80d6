"""A table of weights that Adam trains a few rows at a time.

torch's do not fit: AdamW moves and decays every row at each step, where only a batch's rows may
move; SparseAdam has no decay; and neither takes a table that grows. Their arithmetic also rounds
in another order, so finished runs of `din` and `dcn` could not be repeated.
"""

import torch
from torch import Tensor

_FIRST, _SECOND, _EPSILON = 0.9, 0.999, 1e-8


def with_moments(values: Tensor) -> Tensor:
    """A table: the values, and the running means of their gradient and of its square."""
    return torch.stack([values, torch.zeros_like(values), torch.zeros_like(values)])


def update(table: Tensor, gradient: Tensor, step: int, rate: float, decay: float = 0) -> None:
    values, first, second = table
    first.lerp_(gradient, 1 - _FIRST)
    second.lerp_(gradient.square(), 1 - _SECOND)
    spread = (second / (1 - _SECOND**step)).sqrt_().add_(_EPSILON)
    values.mul_(1 - rate * decay).addcdiv_(first, spread, value=-rate / (1 - _FIRST**step))
