"""A number that the world runs on, with its range and where it came from."""

from dataclasses import dataclass
from typing import Literal

from pipeline.world.settings import FittedRules

Source = Literal["measured", "tested", "target", "set", "assumed"]
NO_DATA = "The data cannot tell, so this is a default."


@dataclass(frozen=True)
class Parameter:
    """`low` and `high` are a 95% interval where measured, and otherwise the range drawn from."""

    parameter: str
    value: float
    low: float | None
    high: float | None
    source: Source
    note: str = ""


def plain(name: str, value: float, source: Source, note: str) -> Parameter:
    return Parameter(name, float(value), None, None, source, note)


def estimated(name: str, value: float, error: float, note: str) -> Parameter:
    return Parameter(name, value, value - 1.96 * error, value + 1.96 * error, "measured", note)


def setting(rules: FittedRules, key: str, note: str, name: str = "") -> Parameter:
    return plain(name or key, getattr(rules, key), "set" if rules.is_set(key) else "assumed", note)
