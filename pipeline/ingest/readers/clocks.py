"""Keeps a date from standing in for the full time in another column."""

import re
from datetime import datetime, time, timedelta

from pipeline.ingest.readers.cells import Sample
from pipeline.ingest.readers.drafts import draft_of
from pipeline.ingest.readers.names import SPELLINGS
from pipeline.ingest.rows import Doubt, Kind, Source
from pipeline.ingest.tables.impressions import ONLY_DATES
from pipeline.ingest.values.times import possible_time

_PART_OF_A_DAY = re.compile(r"(event|local|utc)?(hour|hr|hh|hourmin|hhmm|hourofday|timeofday|time)")
_CLOCK = re.compile(r"\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[AP]M)?")


def choose_time(source: Source, sample: Sample, kind: Kind, indexes: dict[str, int]) -> None:
    """Where the time is a date alone, take a full time of a known name, and ask about any other."""
    ours = "shown_at" if kind == "impressions" else "published_at"
    if not holds_only_dates(sample, indexes.get(ours)):
        return
    date = indexes[ours]
    others = [at for at in range(len(sample.names)) if at not in indexes.values()]
    full = [at for at in others if any(map(_has_clock, sample.values(at)))]
    known = sample.find(*(n for n in SPELLINGS[kind][ours] if sample.find(n) in full))
    is_stated = sample.names[date] == SPELLINGS[kind][ours][0]
    if known is not None and not is_stated:
        indexes[ours] = known
        return
    # A log's folder may be dated by its export, so there a time of another day is a rival too.
    is_log = kind == "impressions"
    rivals = [
        at for at in full if _is_same_day(sample, date, at) or (is_log and _is_a_time(sample, at))
    ]
    parts = [at for at in others if is_log and _is_part_of_a_day(sample, at)]
    if (rivals or parts) and not is_stated:
        at = (rivals or parts)[0]
        sql = f"{{{at}}}" if rivals else f"concat({{{date}}}, ' ', {{{at}}})"
        if not rivals and all(len(value) <= 2 for value in sample.values(at)):
            sql = f"concat({{{date}}}, ' ', {{{at}}}, ':00')"
        meant = f'{ours} = "{sample.header[at if rivals else date].strip()}"'
        raise Doubt(
            f"has only a date in {sample.quoted(date)}, and {sample.quoted(at)} may be the time of "
            f"the same event. Say which column to use under [columns], as in {meant}.",
            draft_of(kind, sample, indexes, **{ours: sql}),
        )
    if is_log:
        source.notes.add(ONLY_DATES)


def holds_only_dates(sample: Sample, index: int | None) -> bool:
    values = sample.values(index)
    return not any(map(_has_clock, values)) and any(map(possible_time, values))


def _has_clock(value: str) -> bool:
    found = possible_time(value)
    return found is not None and found.time() != time()


def _is_a_time(sample: Sample, index: int) -> bool:
    """Whether it is no long id that happens to parse."""
    is_named = re.search(r"time|stamp|(ts|at|dt|ms)$", sample.names[index])
    return bool(is_named) or any(":" in value for value in sample.values(index))


def _is_same_day(sample: Sample, date: int, other: int) -> bool:
    pairs = ((possible_time(row[date]), possible_time(row[other])) for row in sample.rows)
    gaps = [_gap(day, full) for day, full in pairs if day and full]
    return 2 * sum(gap <= timedelta(days=1) for gap in gaps) > len(gaps)  # zones may differ


def _gap(day: datetime, full: datetime) -> timedelta:
    return abs(full.date() - day.date())


def _is_part_of_a_day(sample: Sample, index: int) -> bool:
    values = sample.values(index)
    is_clock = "time" in sample.names[index] and all(map(_CLOCK.fullmatch, values))
    return bool(values) and bool(is_clock or _PART_OF_A_DAY.fullmatch(sample.names[index]))
