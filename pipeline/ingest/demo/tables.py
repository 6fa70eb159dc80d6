"""Writes the three tables."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from pipeline.ingest.demo.catalogue import Channels, Videos, draw_channels, draw_videos
from pipeline.ingest.demo.comments import CHUNK_ROWS, comment_chunks
from pipeline.ingest.demo.settings import DemoSettings
from pipeline.ingest.demo.vocabulary import Ints, choose, choose_in, ids, join, times, vocabulary

DEMO_VERSION: int = 1  # raise it whenever the same settings would give other files


def write_demo(folder: Path, settings: DemoSettings) -> None:
    """Write comments.csv, videos.csv and channels.csv. The same settings give the same bytes."""
    rng = np.random.default_rng(settings.seed)
    channels = draw_channels(settings.channels, rng)
    videos = draw_videos(settings.videos, channels, settings.career_days, rng)
    comment_count = np.zeros(settings.videos, dtype=np.int64)

    def counted_comments() -> Iterator[pa.Table]:
        for video, table in comment_chunks(settings, channels, videos, rng):
            np.add.at(comment_count, video, 1)
            yield table

    folder.mkdir(parents=True, exist_ok=True)
    _write(folder / "comments.csv", counted_comments())
    _write(folder / "videos.csv", _video_chunks(channels, videos, comment_count, rng))
    _write(folder / "channels.csv", iter([_channel_table(channels, rng)]))


def _write(path: Path, chunks: Iterator[pa.Table]) -> None:
    partial = path.with_name(f".{path.name}.partial")
    first = next(chunks)
    with pyarrow.csv.CSVWriter(str(partial), first.schema) as writer:
        for chunk in chain([first], chunks):
            writer.write_table(chunk)
    partial.replace(path)


def _video_chunks(
    channels: Channels, videos: Videos, comment_count: Ints, rng: np.random.Generator
) -> Iterator[pa.Table]:
    words = vocabulary()
    subjects = words.subjects()
    titles = [[title.format(name) for title in genre.titles] for genre, name in subjects]
    blurbs = [[text.format(name) for text in genre.descriptions] for genre, name in subjects]
    tags = [[f"{name}|{genre.tags[0]}|{tag}" for tag in genre.tags[1:]] for genre, name in subjects]
    outros = [words.sharing_outros, words.commercial_outros]
    category = np.array([genre.category_id for genre in words.genres])

    for start in range(0, len(comment_count), CHUNK_ROWS):
        video = np.arange(start, min(start + CHUNK_ROWS, len(comment_count)))
        channel, subject, rows = videos.channel[video], videos.subject[video], len(video)
        views = (comment_count[video] + videos.appeal[video]) * rng.lognormal(5.5, 0.4, rows)
        yield pa.table(
            {
                "video_id": ids("video", video),
                "channel_id": ids("channel", channel),
                "category_id": category[videos.genre[video]],
                "published_at": times(videos.published_at[video]),
                "title": join(
                    choose_in(titles, subject, rng), choose(words.title_endings, rows, rng)
                ),
                "description": join(
                    choose_in(blurbs, subject, rng),
                    choose_in(outros, channels.commercial[channel], rng),
                    separator=" ",
                ),
                "tags": choose_in(tags, subject, rng),
                "view_count": views.astype(np.int64),
                "like_count": (views * rng.beta(4, 96, rows)).astype(np.int64),
                "comment_count": comment_count[video],
            }
        )


def _channel_table(channels: Channels, rng: np.random.Generator) -> pa.Table:
    words, rows = vocabulary(), len(channels.genre)
    return pa.table(
        {
            "channel_id": ids("channel", np.arange(rows)),
            "title": join(
                "Demo:",
                choose(words.channel_adjectives, rows, rng),
                choose_in([genre.channel_nouns for genre in words.genres], channels.genre, rng),
                pa.array(np.arange(1, rows + 1)).cast(pa.string()),  # keeps titles distinct
                separator=" ",
            ),
            "subscriber_count": (channels.audience**1.5 * rng.lognormal(10, 0.5, rows)).astype(
                np.int64
            ),
        }
    )
