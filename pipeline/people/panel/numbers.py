"""Numbers and ranges as people write them in a panel and its codebook."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from pipeline.people.prediction.numbers import written

NO_NUMBER = frozenset({"na", "n/a", "#n/a", "nan", "null", "."})  # as R, Excel and Stata save a gap

_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d\d?)?")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_END = r"([+-]?[\d.,]*?\d)\s*%?"
_RANGE = re.compile(rf"(?:from |[\[(])?\s*{_END}\s*(?:-|\.\.+|…|to|[:|;]|,\s)\s*{_END}\s*[\])]?")
_LONGEST = 60  # characters


@dataclass(frozen=True)
class Span:
    low: float
    high: float
    labels: Mapping[float, str] = field(default_factory=dict)  # what some points mean

    def __str__(self) -> str:
        return f"{written(self.low)} to {written(self.high)}"

    @property
    def anchors(self) -> str:
        named = {at: f"{written(at)} = {label}" for at, label in sorted(self.labels.items())}
        if named.keys() <= {self.low, self.high}:
            return " to ".join(named.get(end, written(end)) for end in (self.low, self.high))
        return f"{self}, where {', '.join(named.values())}"


def readings(cell: str) -> list[float]:
    """Two for "1,250", whose comma may set off thousands or decimals."""
    text = _dashed(cell).casefold().strip("%$€£ ")
    spellings = [text.replace(",", "")] if _THOUSANDS.fullmatch(text) else []
    spellings.append(text.replace(",", "."))
    return [float(each) for each in spellings if len(each) < _LONGEST and _PLAIN.fullmatch(each)]


def read_ends(cell: str) -> tuple[float, float] | None:
    match = _RANGE.fullmatch(_dashed(cell).casefold()) if len(cell) < _LONGEST else None
    low, high = map(readings, match.groups()) if match else ([], [])
    return (low[0], high[0]) if low and high else None


def read_number(cell: str, span: Span) -> float:
    """Raises ValueError with what is wrong, in words that follow the cell."""
    labelled = [at for at, label in span.labels.items() if label.casefold() == cell.casefold()]
    if not (found := readings(cell) or labelled):
        raise ValueError("is not a number")
    within = [value for value in found if span.low <= value <= span.high]
    if len(within) > 1:
        raise ValueError(f"may be {' or '.join(map(written, within))}")
    if not within:
        raise ValueError(f"is outside the range {span}")
    return within[0]


def _dashed(text: str) -> str:
    return re.sub("[\u2013\u2014\u2212]", "-", text)
