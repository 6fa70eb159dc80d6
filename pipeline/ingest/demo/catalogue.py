"""Channels and their videos, as numbers."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from pipeline.ingest.demo.vocabulary import Floats, Ints, vocabulary

DAY = 86_400
LAST_UPLOAD = 1_735_689_600  # 2025-01-01, fixed so that the files do not depend on the clock
LONGEST_SPAN_DAYS = 15 * 365
CAREERS_SPAN_DAYS = 4 * 365
MEDIAN_RATE, RATE_RANGE = 0.25, (0.03, 4.0)  # videos a day
COMMERCIAL_SHARE = 0.45


@dataclass(frozen=True)
class Channels:
    genre: Ints
    rate: Floats
    audience: Floats
    commercial: Ints  # 1 for a creator who sells, 0 for one who shares


@dataclass(frozen=True)
class Videos:
    channel: Ints
    genre: Ints
    subject: Ints
    published_at: Ints
    appeal: Floats


def genre_shares() -> Floats:
    shares = np.array([genre.share for genre in vocabulary().genres])
    return np.asarray(shares / shares.sum())


def draw_channels(count: int, rng: np.random.Generator) -> Channels:
    shares = genre_shares()
    # One channel for each genre first, so that rare genres are present at any size.
    first = np.arange(min(count, len(shares)))
    genre = np.concatenate([first, rng.choice(len(shares), count - len(first), p=shares)])
    # Even quantiles keep the median and the range of rates right with few channels.
    normal = ndtri((rng.permutation(count) + 0.5) / count)
    return Channels(
        genre=genre,
        rate=np.clip(MEDIAN_RATE * np.exp(1.05 * normal), *RATE_RANGE),
        audience=rng.lognormal(0, 1.1, count),
        commercial=(rng.random(count) < COMMERCIAL_SHARE).astype(np.int64),
    )


def draw_videos(
    count: int, channels: Channels, career_days: int | None, rng: np.random.Generator
) -> Videos:
    """Videos in order of channel, then time."""
    if career_days:
        uploads, days_ago = _careers(count, channels, career_days, rng)
    else:
        uploads, days_ago = _lasting(count, channels, rng)
    channel = np.repeat(np.arange(len(uploads)), uploads)
    published_at = LAST_UPLOAD - (days_ago * DAY).astype(np.int64)
    published_at = published_at[np.lexsort((published_at, channel))]

    genre = _draw_genres(channels, channel, rng)
    genre[np.cumsum(uploads) - uploads] = channels.genre  # a creator starts in its main genre
    subjects = np.array([len(each.subjects) for each in vocabulary().genres])
    subject = (np.cumsum(subjects) - subjects)[genre] + rng.integers(subjects[genre])

    skill = np.where(genre == channels.genre[channel], 1.0, 0.5)
    appeal = channels.audience[channel] * skill * rng.lognormal(0, 0.9, count)
    return Videos(channel, genre, subject, published_at, appeal)


def _lasting(count: int, channels: Channels, rng: np.random.Generator) -> tuple[Ints, Floats]:
    """Return each channel's number of videos, and how many days ago each video came."""
    size = np.sqrt(channels.rate) * rng.lognormal(0, 0.5, len(channels.rate))
    uploads = 1 + rng.multinomial(count - len(size), size / size.sum())
    spans = np.minimum(uploads / channels.rate, LONGEST_SPAN_DAYS)
    return uploads, rng.random(count) * spans.repeat(uploads)


def _careers(
    count: int, channels: Channels, mean_days: int, rng: np.random.Generator
) -> tuple[Ints, Floats]:
    """The same, where channels join at an even pace and each quits at some point."""
    joined = (rng.permutation(len(channels.rate)) + 0.5) / len(channels.rate) * CAREERS_SPAN_DAYS
    spans = np.minimum(rng.exponential(mean_days, len(joined)), joined)
    size = np.sqrt(channels.rate) * spans
    uploads = 1 + rng.multinomial(count - len(size), size / size.sum())
    along = rng.random(count)
    along[np.cumsum(uploads) - uploads] = 0  # it joins with a video
    return uploads, joined.repeat(uploads) - along * spans.repeat(uploads)


def _draw_genres(channels: Channels, channel: Ints, rng: np.random.Generator) -> Ints:
    """Mostly the main genre; at times the creator's sideline, and rarely any other."""
    shares, count = genre_shares(), len(channel)
    restlessness = rng.beta(1.2, 5, len(channels.genre))
    sideline = rng.choice(len(shares), len(channels.genre), p=shares)
    anything = rng.choice(len(shares), count, p=shares)
    other = np.where(rng.random(count) < 0.7, sideline[channel], anything)
    return np.where(rng.random(count) < restlessness[channel], other, channels.genre[channel])
