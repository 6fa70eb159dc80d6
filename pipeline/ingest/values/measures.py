"""Yes or no, lengths of time, and rates. What is not understood gives None."""

import re
from math import isfinite

_FLAGS = {
    **dict.fromkeys(["true", "t", "yes", "y", "click", "clicked", "wahr", "vrai"], True),
    **dict.fromkeys(["false", "f", "no", "n", "impression", "falsch", "faux"], False),
}
_CLOCK = re.compile(r"(?:(\d+) days?,? )?(?:(\d+):)?(\d+):(\d\d(?:\.\d+)?)")
_ISO_8601 = re.compile(r"P(?=.)(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:(\d+(?:\.\d+)?)S)?")
_SECONDS_IN = (86_400, 3_600, 60, 1)


def parse_flag(text: str) -> bool | None:
    number = parse_rate(text)
    if number is not None and number.is_integer():  # a count of clicks is a yes too
        return number > 0
    return _FLAGS.get(text.casefold())


def parse_seconds(text: str) -> float | None:
    """From 62.5, 1:02, 0:01:02 or PT1M2S."""
    if match := _CLOCK.fullmatch(text) or _ISO_8601.fullmatch(text):
        parts = zip(match.groups("0"), _SECONDS_IN, strict=True)
        return sum(float(part) * seconds for part, seconds in parts)
    return parse_rate(text.removesuffix("s"))


def parse_rate(text: str) -> float | None:
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):  # 1,200 may be either number
        return None
    try:
        rate = float(text.replace(",", "."))
    except ValueError:
        return None
    return rate if isfinite(rate) and rate >= 0 else None
