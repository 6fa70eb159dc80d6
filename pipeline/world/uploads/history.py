"""The dates on which creators uploaded."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from pipeline.simulation.arrays import Floats, Ints

# Up to this share of videos may have stray dates, which must not stretch the data at either end.
STRAY_SHARE = 0.005
# After a gap of so many days, up to this share may be strays, as when day and month were swapped.
LONG_GAP_DAYS, STRAY_SHARE_AFTER_LONG_GAP = 90, 0.05
# Less than this cannot tell a pause from quitting, nor a newcomer from one who was there before.
SHORTEST_SPAN_DAYS = 90
FEWEST_CREATORS = 5


def recency(days: Ints) -> Floats:
    """A day's weight in a fit. Platforms change, so it halves with each year of its age."""
    return np.exp2(days / 365)


def closing_day(days: Ints) -> int:
    """The data's last day, but for a few videos dated long after the rest, as by a typing error.

    Ending on those, every other creator would seem to have been silent since.
    """
    distinct, counts = np.unique(days, return_counts=True)
    gaps, later = np.diff(distinct), len(days) - np.cumsum(counts)[:-1]
    shares = np.where(gaps > LONG_GAP_DAYS, STRAY_SHARE_AFTER_LONG_GAP, STRAY_SHARE)
    for place in np.flatnonzero(later <= np.maximum(shares * len(days), 1)).tolist():
        usual = np.sort(gaps[max(place - 100, 0) : place])[:-1]  # the longest may be a stray's too
        if len(usual) >= 20 and gaps[place] > 3 * usual[-1]:
            return int(distinct[place])
    return int(distinct[-1])


class UploadDays(NamedTuple):
    """A row for each creator and day with an upload, by creator and then by day."""

    creators: Ints
    days: Ints
    videos: Ints


@dataclass(frozen=True)
class UploadHistory:
    """A row for each dated video. Day 0 is the data's last day, and earlier days are negative."""

    creator_count: int
    creators: Ints
    days: Ints
    # The creators whose earlier videos are missing, so that their first one here is no arrival.
    partial: Ints = field(default_factory=lambda: np.empty(0, np.int64))

    def __post_init__(self) -> None:
        if len(self.days) and self.days.max() > 0:
            raise ValueError("An upload history ends on day 0.")

    def until(self, day: int) -> Self:
        """What was known at the end of that day, which becomes day 0."""
        known = self.days <= day
        return replace(self, creators=self.creators[known], days=self.days[known] - day)

    @cached_property
    def span_days(self) -> int:
        """How many days the data covers."""
        if not len(self.days):
            return 0
        return 1 - int(np.quantile(self.upload_days.days, STRAY_SHARE, method="lower"))

    @property
    def can_be_fitted(self) -> bool:
        return self.span_days >= SHORTEST_SPAN_DAYS and len(self.first_days) >= FEWEST_CREATORS

    @cached_property
    def upload_days(self) -> UploadDays:
        earliest = int(self.days.min(initial=0))
        width = 1 - earliest
        keys = self.creators.astype(np.int64) * width + (self.days - earliest)
        distinct, videos = np.unique(keys, return_counts=True)
        return UploadDays(distinct // width, distinct % width + earliest, videos)

    @cached_property
    def first_days(self) -> Ints:
        """The day of the first upload of each creator who has one."""
        creators, days, _ = self.upload_days
        return days[np.flatnonzero(np.diff(creators, prepend=-1))]

    @cached_property
    def arrival_days(self) -> Ints:
        """Those of the first days that are known to be a creator's very first."""
        return self.first_days[~np.isin(np.unique(self.creators), self.partial)]
