"""One run of the collector."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from pipeline.errors import CreatorsimError, InputError
from pipeline.ingest.collector.api import Api, QuotaSpent
from pipeline.ingest.collector.archive import Archive, drop_older
from pipeline.ingest.collector.crawler import Crawler
from pipeline.ingest.collector.index import Index
from pipeline.ingest.collector.settings import CollectSettings
from pipeline.ingest.collector.tasks import ListThreads
from pipeline.ingest.exclusions import NOBODY, Exclusions

# A file is written at whichever comes first. They bound memory and the quota that a kill wastes.
SAVE_EVERY_RESOURCES = 25_000
SAVE_EVERY_UNITS = 500


@dataclass(frozen=True)
class CollectSummary:
    """`channels`, `videos` and `comments` (replies included) count those not held before."""

    channels: int
    videos: int
    comments: int
    videos_skipped: int
    quota_used: int
    finished: bool
    files: tuple[Path, ...]


def collect(
    settings: CollectSettings,
    key: str,
    raw: Path,
    state: Path,
    report: Callable[[str], None],
    forgotten: Exclusions = NOBODY,
) -> CollectSummary:
    """Fetch what is new into `raw/youtube_api/`, keeping progress in `state`."""
    try:
        # First, so that it happens even with no key, quota or network.
        if settings.keep_days and (count := drop_older(raw / "youtube_api", settings.keep_days)):
            report(f"Deleted {count:,} collected files older than {settings.keep_days} days.")
        if not settings.channels:
            raise InputError(
                "Nothing to collect. List ids or @handles as channels under [collect]."
            )
        with closing(Api(settings, key)) as api:
            state.mkdir(parents=True, exist_ok=True)
            with FileLock(state / "lock", timeout=0), closing(Index(state, forgotten)) as index:
                return _collect(settings, api, index, Archive(raw / "youtube_api", index), report)
    except Timeout:
        raise CreatorsimError("Another collection is running on this data folder.") from None
    except OSError as error:
        raise CreatorsimError(f"The collector could not use its files: {error}") from None
    except sqlite3.Error as error:
        raise CreatorsimError(
            f"The collector could not use its record of progress ({error}). If the disk has room "
            f"and can be written, delete {state}; it is rebuilt from the collected files."
        ) from None


def _collect(
    settings: CollectSettings,
    api: Api,
    index: Index,
    archive: Archive,
    report: Callable[[str], None],
) -> CollectSummary:
    if archive.reconcile():
        report("Some collected files are gone or changed; fetching again what they held.")
    crawler = Crawler(settings, api, index, archive, report)
    resuming = bool(crawler.agenda.tasks)
    if resuming:
        report("Going on from where the last collection stopped.")
    if not resuming or crawler.agenda.channels != settings.channels:
        crawler.plan()

    finished = False
    try:
        _finish_pass(crawler, api, archive, report)
        finished = True
        # A resumed pass may have read its first channels days ago, so look again, unless that
        # would only run into the same fault.
        if resuming and not crawler.gave_up:
            crawler.plan()
            _finish_pass(crawler, api, archive, report)
    except QuotaSpent as cause:
        # A second look that is cut short leaves us behind only if it saw comments to fetch.
        finished &= not any(isinstance(task, ListThreads) for task in crawler.agenda.tasks)
        report(f"{cause}. Everything fetched is kept; collect again to go on.")
    finally:
        archive.save(crawler.agenda)

    return CollectSummary(
        channels=archive.new["youtube#channel"],
        videos=archive.new["youtube#video"],
        comments=archive.new["youtube#commentThread"] + archive.new["youtube#comment"],
        videos_skipped=len(crawler.skipped),
        quota_used=api.quota_used,
        finished=finished,
        files=tuple(archive.written),
    )


def _finish_pass(
    crawler: Crawler, api: Api, archive: Archive, report: Callable[[str], None]
) -> None:
    saved_at = api.quota_used
    while crawler.agenda.tasks:
        crawler.step()
        if archive.unsaved >= SAVE_EVERY_RESOURCES or api.quota_used >= saved_at + SAVE_EVERY_UNITS:
            archive.save(crawler.agenda)
            saved_at = api.quota_used
            report(f"Saved {archive.new.total():,} new records so far, for {saved_at:,} units.")
