"""Times. A spelling that is not understood gives None, never a guess.

dateutil and pandas are no substitute: they settle 03/04/2021 value by value, swap day and month
where the order asked for does not fit, and fill in a missing part from today's date.
"""

import re
from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

from pipeline.ingest.rows import Unreadable
from pipeline.ingest.settings import DateOrder

# Outside these, a value is a placeholder such as 0, or a number that is no time.
EARLIEST, LATEST = datetime(1990, 1, 1), datetime(2100, 1, 1)

# As seconds, 2024030110 would lie in 2034. From here up, ten digits are a date and an hour.
FIRST_PACKED_HOUR = 1990010100

_NUMBER = re.compile(r"\d{5,19}(\.\d+)?|\d\.\d{8,}[eE]\+?\d\d?")  # fewer digits have lost the time
_CLOCK = re.compile(
    r"(?:T|,?\s+(?:at\s+)?)(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))?\s*([AP]M)?"
    r"\s*(?:Z|UTC|GMT)?\s*(?:([+-])(\d\d?):?(\d\d)?"
    # Go, Java and JavaScript name the zone after its offset.
    r"(?: [A-Z]{3,5}| [+-]\d+| \([\w ]+\))?(?: m=[+-][\d.]+)?)?(?:\[[\w/+-]+\])?$",
    re.IGNORECASE,
)
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)")
_IN_SOME_ORDER = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)(?!\d)")
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\s+", re.IGNORECASE)
_WITH_MONTH_NAME = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")


def parse_time(text: str, date_order: Callable[[], DateOrder]) -> datetime | None:
    """The time in UTC. `date_order` is asked only for a date such as 03/04/2021."""
    try:
        time = _from_number(text) if _NUMBER.fullmatch(text) else _from_text(text, date_order)
    except (ValueError, OverflowError):
        return None
    return time if EARLIEST <= time < LATEST else None


def possible_time(text: str) -> datetime | None:
    """Return the time that a cell may hold, in either order of day and month."""
    text = text.strip()[:60]
    if len(text) <= 5:
        return None
    return parse_time(text, lambda: "dmy") or parse_time(text, lambda: "mdy")


def find_date_order(values: Iterable[str], setting: DateOrder | None) -> DateOrder:
    """The one order that fits all of a file's dates; failing that, the setting."""
    orders: set[DateOrder] = {"dmy", "mdy", "ymd"}
    example = None
    for match in filter(None, map(_IN_SOME_ORDER.match, values)):
        fitting = {order for order in _plausible(match, setting) if _date(match, order)}
        if fitting:
            orders &= fitting
        if example is None and len({_date(match, order) for order in fitting}) > 1:
            example = match[0]
    if len(orders) == 1:
        return orders.pop()
    if setting is not None and (setting in orders or not orders):
        return setting
    if not orders:
        raise Unreadable(
            "has some dates with the day first and some with the month first, as when a "
            "spreadsheet has converted part of a column. Export it again with dates such as "
            '2021-04-03, or set date_order = "dmy" or "mdy" under [clean] to reject the others.'
        )
    if example is None:  # every order gives the same dates
        return min(orders)
    choices = " or ".join(f'"{order}"' for order in sorted(orders))
    raise Unreadable(
        f"has dates such as {example}, and none that shows which number is the day. "
        f"Set date_order = {choices} under [clean]."
    )


def _plausible(match: re.Match[str], setting: DateOrder | None) -> list[DateOrder]:
    return ["dmy", "mdy", "ymd"] if match[2] == "-" or setting == "ymd" else ["dmy", "mdy"]


def _date(match: re.Match[str], order: DateOrder) -> date | None:
    parts = dict(zip(order, map(int, match.group(1, 3, 4)), strict=True))
    try:
        return date(parts["y"] + (2000 if parts["y"] < 100 else 0), parts["m"], parts["d"])
    except ValueError:
        return None


def _from_number(text: str) -> datetime:
    number = Decimal(text)
    digits = len(str(int(number)))
    if digits == 5 and 38_000 < number < 55_000:  # a spreadsheet's count of days, 2004 to 2050
        return datetime(1899, 12, 30) + timedelta(seconds=round(number * 86_400))
    packed = str(int(number)).ljust(17, "0")
    if digits in (8, 14, 17) or (
        digits in (10, 12) and FIRST_PACKED_HOUR <= int(packed[:10]) < 21e8
    ):
        month, day, hour, minute, second = (int(packed[at : at + 2]) for at in range(4, 14, 2))
        return datetime(int(packed[:4]), month, day, hour, minute, second, int(packed[14:]) * 1000)
    per_second = 1000 ** max(0, (digits - 9) // 3)  # seconds, milli-, micro- or nanoseconds
    return datetime(1970, 1, 1) + timedelta(microseconds=int(number * 10**6 / per_second))


def _from_text(text: str, date_order: Callable[[], DateOrder]) -> datetime:
    try:
        time = datetime.fromisoformat(text)
        return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
    except ValueError:
        clock = _CLOCK.search(text)
    day = _day(text[: clock.start()] if clock else text, date_order)
    midnight = datetime(day.year, day.month, day.day)
    if clock is None:
        return midnight
    hour, minute, second, half, sign, zone_hours, zone_minutes = clock.groups("")
    if clock[0].endswith("]") and not sign and not re.search(r"Z\[|UTC|GMT", clock[0]):
        raise ValueError(text)  # a zone's name alone gives no offset
    seconds = float(second.replace(",", ".") or 0)
    if seconds >= 61 or (half and int(hour) > 12):
        raise ValueError(text)
    hours = int(hour) % 12 + (12 if half.upper() == "PM" else 0) if half else int(hour)
    offset = timedelta(hours=int(zone_hours or 0), minutes=int(zone_minutes or 0))
    time = midnight.replace(hour=hours, minute=int(minute)) + timedelta(seconds=seconds)
    return time + offset if sign == "-" else time - offset


def _day(text: str, date_order: Callable[[], DateOrder]) -> date:
    if match := _YEAR_FIRST.fullmatch(text):
        return date(*map(int, match.groups()))
    if (match := _IN_SOME_ORDER.fullmatch(text)) and (day := _date(match, date_order())):
        return day
    words = _WEEKDAY.sub("", re.sub(r"[-,./\s]+", " ", text))
    for spelling in _WITH_MONTH_NAME:
        try:
            return datetime.strptime(words, spelling).date()
        except ValueError:
            continue
    raise ValueError(text)
