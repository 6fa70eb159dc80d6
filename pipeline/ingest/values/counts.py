"""Counts: 1200, 1200.0, 1,200, 1 200, 1.2K, 1,2 mil.

Babel's parser needs the file's locale, which no export states, and reads no 1.2K.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable
from decimal import Decimal

from pipeline.ingest.rows import Unreadable
from pipeline.ingest.settings import DecimalMark

_SCALES = {
    word: scale
    for scale, words in {
        10**3: "k mil tsd тыс tys rb bin n 천 千 ألف",
        10**4: "万 萬 만",
        10**5: "lakh",
        10**6: "m mi mio mln mn млн jt tr",
        10**8: "億 亿 억",
        10**9: "bn mrd md млрд",
    }.items()
    for word in words.split()
}  # "B" is left out: it is a billion in English and a thousand in Turkish
_SCALED = re.compile(r"(\d+(?:[.,]\d\d?)?) ?([^\W\d]+)\.?")
_GROUPED = re.compile(r"[1-9]\d{0,2}([,. '\u2019])(?:\d{2,3}\1)*\d{3}(?:(?!\1)[.,]0+)?")
_DECIMAL = re.compile(r"\+?\d+(?:[.,]\d*)?(?:[eE][+-]?\d\d?)?")
_OPEN = re.compile(r"[1-9]\d{0,2}([.,])000")  # twelve, or twelve thousand


def parse_count(text: str, decimal_mark: Callable[[], DecimalMark]) -> int | None:
    """A whole number from 0 up, or None. `decimal_mark` is asked only for the likes of 12.000."""
    text = unicodedata.normalize("NFKC", text)
    if (match := _OPEN.fullmatch(text)) and match[1] == decimal_mark():
        number = Decimal(text[:-4])
    elif match := _GROUPED.fullmatch(text):
        number = Decimal(text.replace(match[1], "").replace(",", "."))
    elif _DECIMAL.fullmatch(text):
        number = Decimal(text.replace(",", "."))
    elif (match := _SCALED.fullmatch(text)) and match[2].casefold() in _SCALES:
        number = Decimal(match[1].replace(",", ".")) * _SCALES[match[2].casefold()]
    else:
        return None
    return int(number) if number < 2**63 and number == int(number) else None


def mark_shown_by(text: str) -> DecimalMark | None:
    """Return the decimal mark of a file that holds this count, if the count shows it."""
    if _OPEN.fullmatch(text):
        return None
    if (match := _GROUPED.fullmatch(text)) and match[1] in ".,":
        return "," if match[1] == "." else "."
    if match := re.fullmatch(r"\d+([.,])0+", text):
        return "." if match[1] == "." else ","
    return None


def find_decimal_mark(values: Iterable[str], setting: DecimalMark | None) -> DecimalMark:
    """The mark that a file's other counts show; failing that, the setting."""
    example, has_bare = "", False
    for text in values:
        if _OPEN.fullmatch(text):
            example = text
        elif mark := mark_shown_by(text):
            return mark
        has_bare = has_bare or text.isdigit()
    if has_bare:  # a file that wrote three decimals would write them on every count
        return "," if "." in example else "."
    if setting is not None:
        return setting
    raise Unreadable(
        f"has counts such as {example}, and none that shows whether that means thousands. "
        'Set decimal_mark = "." or "," under [clean].'
    )
