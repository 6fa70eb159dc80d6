"""A number that the world runs on, with its range and where it came from."""

from dataclasses import dataclass
from typing import Literal

Source = Literal["measured", "target", "set", "assumed"]


@dataclass(frozen=True)
class Parameter:
    """`low` and `high` are a 95% interval where measured, and otherwise the range drawn from."""

    parameter: str
    value: float
    low: float | None
    high: float | None
    source: Source
    note: str = ""
