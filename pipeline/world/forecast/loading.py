"""The dates of all clean videos, sampled or not."""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from pipeline.project_files import read_sql
from pipeline.storage.database import Connection
from pipeline.world.uploads.history import UploadHistory, closing_day

_EPOCH = date(1970, 1, 1)


@dataclass(frozen=True)
class DatedUploads:
    history: UploadHistory
    channel_ids: list[str]  # of each of its creators, in order
    last_day: date | None  # its day 0; None if no video has a date
    undated_videos: int
    stray_videos: int  # dated long after the rest, and left out


def read_uploads(connection: Connection, before: date | None = None) -> DatedUploads:
    """With `before`, day 0 is the day before it, and no later video or channel is seen."""
    videos = connection.sql(read_sql("sample/uploads"), params={"before": before}).to_arrow_table()
    channels = videos["channel_id"].combine_chunks().dictionary_encode()
    is_dated = videos["day"].is_valid().to_numpy()
    creators = channels.indices.to_numpy()[is_dated].astype(np.int64)
    days = videos["day"].drop_null().to_numpy().astype(np.int64)
    end = (before - _EPOCH).days - 1 if before else closing_day(days) if len(days) else 0
    kept = days <= end
    partial = np.unique(channels.indices.filter(videos["is_history_partial"])).astype(np.int64)
    return DatedUploads(
        UploadHistory(len(channels.dictionary), creators[kept], days[kept] - end, partial),
        channels.dictionary.to_pylist(),
        _EPOCH + timedelta(end) if len(days) else None,
        len(videos) - len(days),
        int(np.count_nonzero(~kept)),
    )
