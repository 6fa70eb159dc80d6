"""Sets aside rows that are sound in themselves and would still spoil a fit: stray dates and bots.

Both are judged against the rest of the data, and never against today's date.
"""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, timedelta
from statistics import NormalDist

import duckdb
import numpy as np
from numpy.typing import NDArray

from pipeline.ingest.rows import Kind
from pipeline.ingest.statements import statement
from pipeline.ingest.tables import INPUT_TABLES
from pipeline.project_files import read_sql

Ints = NDArray[np.int64]

STRAY_DATE, BOT = "dated far from the rest", "by a likely bot"

_DATED = [kind for kind, table in INPUT_TABLES.items() if table.time]
_EPOCH, _YEAR = date(1970, 1, 1), 365
# A few videos or comments may really be far older than the rest, though not older than YouTube.
_OLDEST_REAL_DAY = (date(2005, 1, 1) - _EPOCH).days

# The least share of a table's rows that a bot has. Real commenters reach more than viewers do.
_BOT_SHARE = {"comments": 0.05, "impressions": 0.01}
_FEWEST_BOT_ROWS, _FEWEST_PEOPLE = 200, 20


@dataclass(frozen=True)
class Outliers:
    """The days that are kept, and the people who are not."""

    first_day: date
    last_day: date
    bots: list[str]


def put_back(con: duckdb.DuckDBPyConnection) -> None:
    for kind in _DATED:
        con.execute(statement("put_back", kind))
    con.execute("delete from clean.rejects where reason in (?, ?)", [STRAY_DATE, BOT])


def find_outliers(con: duckdb.DuckDBPyConnection, wanted: Collection[str]) -> dict[Kind, Outliers]:
    """For each table that has any. `wanted` is `[clean] set_aside`."""
    counted = {kind: con.execute(statement("count_days", kind)).fetchnumpy() for kind in _DATED}
    calendars = {
        kind: (np.asarray(each["day"], np.int64), np.asarray(each["rows"], np.int64))
        for kind, each in counted.items()
        if len(each["day"]) and "dates" in wanted
    }
    # What is late in one table is no stray if another table goes on until then.
    last = max((last_usual_day(*calendar) for calendar in calendars.values()), default=0) + _YEAR
    found = {}
    for kind in _DATED:
        bots = _find_bots(con, kind) if kind in _BOT_SHARE and "bots" in wanted else []
        if kind in calendars:
            days, rows = calendars[kind]
            first = -last_usual_day(-days[::-1], rows[::-1])
            first = first if kind == "impressions" else min(first, _OLDEST_REAL_DAY)
            if days[0] < first or days[-1] > last:
                found[kind] = Outliers(_EPOCH + timedelta(first), _EPOCH + timedelta(last), bots)
        if bots:
            found.setdefault(kind, Outliers(date.min, date.max, bots))
    return found


def set_aside(con: duckdb.DuckDBPyConnection, kind: Kind, outliers: Outliers) -> None:
    """The view `staged` must hold that kind's rows."""
    for name, value in {**vars(outliers), "date_reason": STRAY_DATE, "bot_reason": BOT}.items():
        con.execute(f"set variable {name} = ?", [value])
    con.execute(statement("set_aside", kind))


def last_usual_day(days: Ints, rows: Ints) -> int:
    """The day before the first gap that only strays follow. `days` rise, with the rows of each."""
    total, gaps = rows.sum(), np.diff(days)
    later_shares = (total - np.cumsum(rows)[:-1]) / total
    middle = np.count_nonzero(later_shares > 0.5)  # earlier gaps may be those of early strays
    for place in np.flatnonzero(gaps > _YEAR):
        longest_before = gaps[max(place - 100, middle) : place].max(initial=0)
        is_sudden = total >= 100 and gaps[place] > 10 * longest_before
        most_share = 0.25 if gaps[place] > 10 * _YEAR else 0.05 if is_sudden else 0
        if later_shares[place] <= most_share:
            return int(days[place])
    return int(days[-1])


def _find_bots(con: duckdb.DuckDBPyConnection, kind: Kind) -> list[str]:
    people = con.sql(read_sql(f"clean/count_{kind}_by_person")).to_arrow_table()
    rows, clicks = (people[name].to_numpy().astype(np.int64) for name in ("rows", "clicks"))
    return [people["person"][int(at)].as_py() for at in bots_among(rows, clicks, _BOT_SHARE[kind])]


def bots_among(rows: Ints, clicks: Ints, least_share: float) -> list[int]:
    """The indexes of those whose activity is no part of everyone else's long tail.

    Activity is roughly log-normal, so the distance is in standard deviations of its log. A bot is
    far out and far ahead of the next person, or else less far out and clicks unlike anyone else.
    """
    order = np.lexsort((-clicks, -rows))
    rows, clicks = rows[order], clicks[order]
    large = int(np.count_nonzero(rows >= max(least_share * rows.sum(), _FEWEST_BOT_ROWS)))
    farthest = -NormalDist().inv_cdf(0.01 / max(len(rows), 1))  # 1 crowd in 100 has someone beyond
    bots: set[int] = set()
    for count in range(1, min(large, len(rows) - _FEWEST_PEOPLE) + 1):
        own, others = rows[count - 1], np.log(rows[count:])
        distance = (np.log(own) - others.mean()) / max(others.std(), 0.4)
        if distance > farthest and own >= 4 * rows[count] and 20 * count <= len(rows):
            bots |= set(range(count))
        usual_clicks = clicks[count:].sum()
        odds_ratio = _odds(clicks[count - 1], own) / _odds(usual_clicks, rows[count:].sum())
        clicks_oddly = usual_clicks >= 20 and not 1 / 20 < odds_ratio < 7
        if distance > 2.5 and own >= 0.05 * rows.sum() and clicks_oddly:
            bots.add(count - 1)
    return sorted(int(order[at]) for at in bots)


def _odds(clicks: int, rows: int) -> float:
    return (clicks + 0.5) / (rows - clicks + 0.5)
