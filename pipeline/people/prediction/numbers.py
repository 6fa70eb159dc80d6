"""Answers that are numbers: how they are written, and which an agent chooses among."""

from itertools import count
from math import ceil, floor, log10

FINE, COARSE = 21, 11  # the most points of a grid
_ROUND_STEPS = (1, 2, 2.5, 5)


def written(value: float) -> str:
    return f"{value + 0.0:.10g}"  # adding zero turns -0 into 0


def grid(low: float, high: float, most: int, *, is_whole: bool) -> tuple[float, ...]:
    """Both ends of a range, and the multiples of a round step between them."""
    powers = count(floor(log10((high - low) / most)))
    steps = (factor * 10.0**power for power in powers for factor in _ROUND_STEPS)
    step = next(
        step
        for step in steps
        if (high - low) / step <= most - 1 + 1e-9 and (step.is_integer() or not is_whole)
    )
    inner = (round(n * step, 10) for n in range(ceil(low / step), floor(high / step) + 1))
    return tuple(sorted({float(low), float(high), *inner}))
