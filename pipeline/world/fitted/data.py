"""The whole real platform, of which the sample keeps only those who succeeded."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from pipeline.simulation.arrays import Flags, Floats, Ints
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.platform.sample import Sample
from pipeline.world.clicks.log_fit import LogFit
from pipeline.world.uploads.history import UploadHistory

YEAR = 365
MONTH = 30


@dataclass(frozen=True)
class Videos:
    """Every video, by creator and then by day. Day 0 is the data's last."""

    creators: Ints
    days: Ints  # without dates, evenly spaced at the creator's rate
    rewards: Floats  # NaN where nothing was collected: missing is not zero


@dataclass(frozen=True)
class RealPlatform:
    sample: Sample  # every channel with its newer videos, and the sampled users
    videos: Videos
    item_videos: Ints  # the row in `videos` of each of the sample's items
    is_dated: bool
    reward_unit: str  # "views", "collected comments", or empty where there are none
    # Interactions a video and day, by age in days, in a row for each of several sets of videos.
    by_age: Floats
    # The creators whose older videos were not collected, so that their first is not their arrival.
    partial: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    log: LogFit | None = None  # with it, the sample's users are the log's viewers

    @cached_property
    def catalog(self) -> Catalog:
        return replace(Catalog.of_real_items(self.sample), steps=self.item_days)

    @cached_property
    def has_durations(self) -> bool:
        return bool(np.isfinite(self.sample.known_durations).mean() >= 0.5)

    @cached_property
    def usual_duration(self) -> float:
        return max(float(np.median(self.sample.item_durations)), 1.0)

    @property
    def has_logged_lengths(self) -> bool:
        """Whether the log tells how the share watched falls with an item's length."""
        watches = self.log.watches if self.log and self.has_durations else None
        return bool(watches and watches["length"].deviation[0] < 0.2)

    @cached_property
    def item_days(self) -> Ints:
        return self.videos.days[self.item_videos]

    @property
    def history(self) -> UploadHistory:
        rows = slice(None if self.is_dated else 0)
        count = len(self.sample.creator_ids)
        return UploadHistory(
            count, self.videos.creators[rows], self.videos.days[rows], self.partial
        )

    @cached_property
    def span_days(self) -> int:
        return self.history.span_days

    @cached_property
    def first_days(self) -> Ints:
        """By creator, as are the next three."""
        return self.videos.days[np.flatnonzero(np.diff(self.videos.creators, prepend=-1))]

    @cached_property
    def last_days(self) -> Ints:
        return self.videos.days[np.flatnonzero(np.diff(self.videos.creators, append=-1))]

    @cached_property
    def recent_rates(self) -> Floats:
        recent = np.bincount(self.videos.creators, self.videos.days > -YEAR)
        rates: Floats = recent / np.clip(self.span_days, 1, YEAR)
        return rates if self.is_dated else self.sample.items_per_day

    @cached_property
    def main_genres(self) -> Ints:
        sample = self.sample
        counts = np.zeros((len(sample.creator_ids), len(sample.genres)), np.int64)
        np.add.at(counts, (sample.item_creators, sample.item_genres), 1)
        genres: Ints = counts.argmax(axis=1)
        return genres

    @property
    def has_whole_history(self) -> Flags:
        return ~np.isin(np.arange(len(self.first_days)), self.partial)

    @cached_property
    def recent_newcomers(self) -> Ints:
        """Those who joined in the last year, or else the fifth who joined last."""
        arrived = np.where(self.has_whole_history, self.first_days, -np.inf)
        newest = np.argsort(-arrived, kind="stable")
        count = int((arrived > -min(YEAR, self.span_days // 2)).sum())
        return newest[: count if count >= 20 else max(len(newest) // 5, 1)]
