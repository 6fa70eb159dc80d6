"""Yes or no, lengths of time, and rates. What is not understood gives None."""

import re
from collections.abc import Callable, Iterable
from itertools import chain
from math import isfinite

from pipeline.ingest.rows import Unreadable
from pipeline.ingest.settings import DecimalMark
from pipeline.ingest.values.counts import mark_shown_by

OPEN_LENGTH = r"[1-9]\d{0,2}[.,]\d{3}"  # 3.725 is under four seconds, or over an hour

_FLAGS = {
    **dict.fromkeys(["true", "t", "yes", "y", "click", "clicked", "wahr", "vrai"], True),
    **dict.fromkeys(["false", "f", "no", "n", "falsch", "faux"], False),
}
_NUMBERED_FLAG = re.compile(r"(\+?1|0|-1)(?:[.,]0+)?")
_CLOCK = re.compile(r"(?:(\d+) days?,? )?(?:(\d+):)?(\d+):(\d\d(?:\.\d+)?)")
_ISO_8601 = re.compile(r"P(?=.)(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:(\d+(?:\.\d+)?)S)?")
_SECONDS_IN = (86_400, 3_600, 60, 1)
_OPEN = re.compile(OPEN_LENGTH)
_GROUPED = re.compile(r"[1-9]\d{0,2}([,. '\u2019\xa0\u202f])(?:\d{2,3}\1)*\d{3}(?:(?!\1)[.,]\d+)?")
_DECIMAL = re.compile(r"\d*([.,])\d+")


def parse_flag(text: str) -> bool | None:
    if number := _NUMBERED_FLAG.fullmatch(text):
        return int(number[1]) > 0
    return _FLAGS.get(text.casefold())


def parse_seconds(text: str, decimal_mark: Callable[[], DecimalMark]) -> float | None:
    """From 62.5, 1,234.5, 1:02 or PT1M2S. `decimal_mark` is asked only for the likes of 3.725."""
    if match := _CLOCK.fullmatch(text) or _ISO_8601.fullmatch(text):
        parts = zip(match.groups("0"), _SECONDS_IN, strict=True)
        return sum(float(part) * seconds for part, seconds in parts)
    text = text.removesuffix("s").rstrip()
    grouped = _GROUPED.fullmatch(text)
    if grouped and not (_OPEN.fullmatch(text) and grouped[1] == decimal_mark()):
        text = text.replace(grouped[1], "")
    return parse_rate(text.replace(",", "."))


def find_length_mark(
    lengths: Iterable[str], counts: Iterable[str], setting: DecimalMark | None, separator: str
) -> DecimalMark:
    """Return the decimal mark that a file's other numbers show; failing that, the setting."""
    marks, example, has_whole, has_ungrouped = set(), "", False, False
    for text in (each.removesuffix("s").rstrip() for each in lengths):
        if _OPEN.fullmatch(text):
            example = text
            marks.add(text[-4])
        elif (match := _GROUPED.fullmatch(text)) and match[1] in ".,":
            return "," if match[1] == "." else "."
        elif match := _DECIMAL.fullmatch(text):
            return "." if match[1] == "." else ","
        elif text.isdigit():
            has_whole, has_ungrouped = has_whole or text != "0", has_ungrouped or len(text) > 3
    for mark in chain(map(mark_shown_by, counts), [setting]):
        if mark:
            return mark
    if has_ungrouped and len(marks) == 1:
        return "." if "." in marks else ","
    if marks == {","} and has_whole and separator == ",":  # decimal commas come with semicolons
        return "."
    raise Unreadable(
        f"has a length of time written {example}, and no number that shows whether that mark is "
        'for thousands or for decimals. Set decimal_mark = "." or "," under [clean].'
    )


def parse_rate(text: str) -> float | None:
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):  # 1,200 may be either number
        return None
    try:
        rate = float(text.replace(",", "."))
    except ValueError:
        return None
    return rate if isfinite(rate) and rate >= 0 else None
