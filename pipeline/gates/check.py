"""The result of one rule. Apart from the rules, since Great Expectations is slow to import."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Check:
    name: str
    severity: Literal["error", "warning"]
    passed: bool
    message: str | None = None


def failures(checks: Iterable[Check], severity: str = "error") -> list[Check]:
    return [check for check in checks if not check.passed and check.severity == severity]
