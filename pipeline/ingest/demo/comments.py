"""Comments and replies, a chunk at a time."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.ingest.demo.audience import Audience
from pipeline.ingest.demo.catalogue import DAY, Channels, Videos
from pipeline.ingest.demo.settings import DemoSettings
from pipeline.ingest.demo.vocabulary import Ints, choose, choose_in, ids, join, times, vocabulary

CHUNK_ROWS = 200_000
CREATOR_REPLY_SHARE = 0.03
USER_REPLY_SHARE = 0.08


def comment_chunks(
    settings: DemoSettings, channels: Channels, videos: Videos, rng: np.random.Generator
) -> Iterator[tuple[Ints, pa.Table]]:
    """Each chunk's rows, with the video number of each row."""
    audience = Audience(settings.users, channels, videos, rng)
    for start in range(0, settings.comments, CHUNK_ROWS):
        stop = min(start + CHUNK_ROWS, settings.comments)
        # Each chunk brings its share of first-time users, so every user appears.
        newcomers = np.arange(*(row * settings.users // settings.comments for row in (start, stop)))
        spare = stop - start - len(newcomers)
        replies = min(spare, int((stop - start) * CREATOR_REPLY_SHARE))
        user = np.concatenate([newcomers, audience.draw_returning_users(spare - replies, rng)])
        video = audience.draw_videos(user, rng)
        at = videos.published_at[video] + _delays(len(user), rng)
        order = np.lexsort((at, video))  # exports list comments video by video
        user, video, at = user[order], video[order], at[order]

        number = start + np.arange(len(user))
        is_reply = _draw_replies(video, rng)
        yield (
            video,
            _table(
                number=number,
                video=video,
                author=ids("user", user),
                at=at,
                text=_user_text(videos.subject[video], np.roll(user, 1), is_reply, rng),
                parent=pc.if_else(is_reply, ids("comment", number - 1), None),
                rng=rng,
            ),
        )

        answered = rng.choice(np.flatnonzero(~is_reply), replies)
        channel = videos.channel[video[answered]]
        tones = [vocabulary().sharing_replies, vocabulary().commercial_replies]
        yield (
            video[answered],
            _table(
                number=np.arange(stop - replies, stop),
                video=video[answered],
                author=ids("channel", channel),
                at=at[answered] + _delays(replies, rng),
                text=choose_in(tones, channels.commercial[channel], rng),
                parent=ids("comment", number[answered]),
                rng=rng,
            ),
        )


def _delays(count: int, rng: np.random.Generator) -> Ints:
    """Seconds until a comment: most come within a day or two."""
    return np.clip(rng.lognormal(np.log(DAY / 2), 1.5, count), 1, 60 * DAY).astype(np.int64)


def _draw_replies(video: Ints, rng: np.random.Generator) -> np.ndarray:
    """Which rows answer the row above. Threads are one level deep, as on YouTube."""
    wants = (rng.random(len(video)) < USER_REPLY_SHARE) & (np.diff(video, prepend=-1) == 0)
    return np.asarray(wants & ~np.roll(wants, 1))


def _user_text(
    subject: Ints, addressee: Ints, is_reply: np.ndarray, rng: np.random.Generator
) -> pa.Array:
    words, rows = vocabulary(), len(subject)
    bodies = [[body.format(name) for body in words.comment_bodies] for _, name in words.subjects()]
    mention = join("@demo_user", pa.array(addressee).cast(pa.string()), " ")
    return join(
        pc.if_else(is_reply & (rng.random(rows) < 0.5), mention, ""),
        choose(words.comment_openers, rows, rng),
        choose_in(bodies, subject, rng),
        choose(words.comment_closers, rows, rng),
    )


def _table(
    *,
    number: Ints,
    video: Ints,
    author: pa.Array,
    at: Ints,
    text: pa.Array,
    parent: pa.Array,
    rng: np.random.Generator,
) -> pa.Table:
    return pa.table(
        {
            "comment_id": ids("comment", number),
            "video_id": ids("video", video),
            "author_id": author,
            "published_at": times(at),
            "text": text,
            "like_count": rng.lognormal(-0.5, 1.6, len(number)).astype(np.int64),
            "parent_id": parent,
        }
    )
