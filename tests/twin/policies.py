"""A ranker and the changes to it, written once for the invented platforms and for creatorsim.

`catalog` is anything with `creators`, `genres`, `ages`, `titles` and `durations` by item. A ranker
starts blank, and learns only from the recent impressions that it is told of.
"""

from dataclasses import dataclass, replace
from zlib import crc32

import numpy as np

NO_ITEM = -1
NEWCOMER_DAYS = 30
FADE = 0.5 ** (1 / 10)  # an impression counts half after ten days
WORD_BUCKETS, TITLE_WORDS = 256, 4


@dataclass(frozen=True)
class Policy:
    """The weights of a score's terms, which are in logs of a click rate."""

    quality: float = 1.0  # the creator's and the item's click rates
    popular: float = 0.0  # the creator's number of clicks
    personal: float = 1.0  # the viewer's click rates on the genre and the creator
    fresh: float = 0.5
    noise: float = 0.3
    content: float = 0.0  # the viewer's click rates on the title's words
    newcomers: float = 0.0
    small_creators: float = 0.0
    newcomer_slots: float = 0.0  # the share of slates that open with a newcomer's item
    rerank: str = ""
    redraw: bool = False


CHANGES = {
    "fresher": lambda p: replace(p, fresh=p.fresh + 0.4),
    "ageless": lambda p: replace(p, fresh=0.0),
    "more_personal": lambda p: replace(p, personal=p.personal + 0.7),
    "less_personal": lambda p: replace(p, personal=p.personal * 0.3),
    "more_popular": lambda p: replace(p, popular=p.popular + 0.3),
    "less_popular": lambda p: replace(p, popular=p.popular - 0.2),
    "explore": lambda p: replace(p, noise=p.noise + 0.2),
    "random": lambda p: Policy(quality=0.0, personal=0.0, fresh=0.0),
    "diverse": lambda p: replace(p, rerank="diverse"),
    "newcomers": lambda p: replace(p, newcomers=1.0),
    "small_creators": lambda p: replace(p, small_creators=0.8),
    "content": lambda p: replace(p, content=2.0),
    "longest": lambda p: replace(p, rerank="longest"),
    "placebo": lambda p: replace(p, redraw=True),
    "no_newcomer_slots": lambda p: replace(p, newcomer_slots=0.0),
}


class Tally:
    """Fading sums of clicks, and of those that were expected, in a table that grows as needed."""

    def __init__(self, prior_clicks):
        self.prior = np.float32(prior_clicks)
        self.sums = np.zeros((2, 1, 1), np.float32)

    def grow(self, rows, columns):
        _, height, width = self.sums.shape
        if rows > height or columns > width:
            more = (0, 0), (0, max(rows - height, 0)), (0, max(columns - width, 0))
            self.sums = np.pad(self.sums, more)

    def lift(self, *index):
        clicks, expected = self.sums
        return (clicks[index] + self.prior) / (expected[index] + self.prior)

    def learn(self, rows, columns, clicks, expected):
        """Adds a day, and returns what is expected of each impression once this table is known."""
        before = self.lift(rows, columns)
        self.sums *= FADE
        cells = rows * self.sums.shape[2] + columns
        for sums, values in zip(self.sums, (clicks, expected), strict=True):
            np.add.at(sums.reshape(-1), cells, values.astype(np.float32))
        return expected * before


class Ranker:
    def __init__(self):
        self.overall, self.creator, self.item, self.viewer = Tally(0.1), *map(Tally, (4, 4, 2))
        self.viewer_genre, self.viewer_creator, self.viewer_word = map(Tally, (2, 1, 2))
        self.words = np.zeros((0, TITLE_WORDS), int)

    def observe(self, viewers, items, positions, clicks, catalog):
        """Learns from one day. Positions start at 1."""
        self._grow(viewers, catalog)
        creators = catalog.creators[items]
        expected = positions**-0.5 * (1.0 + catalog.ages[items]) ** -0.4
        self.overall.learn(0, 0 * items, clicks, expected)
        expected = expected * self.overall.lift(0, 0)
        for tally, rows, columns in (
            (self.creator, 0, creators),
            (self.item, 0, items),
            (self.viewer, 0, viewers),
            (self.viewer_genre, viewers, catalog.genres[items]),
        ):
            expected = tally.learn(rows, columns, clicks, expected)
        self.viewer_creator.learn(viewers, creators, clicks, expected)
        viewers, clicks, expected = (x.repeat(TITLE_WORDS) for x in (viewers, clicks, expected))
        self.viewer_word.learn(viewers, self.words[items].ravel(), clicks, expected)

    def score(self, policy, viewers, items, catalog, rng):
        self._grow(viewers, catalog)
        if policy.redraw:
            rng = np.random.default_rng(rng.integers(2**63))
        creators = catalog.creators[items]
        clicks = self.creator.sums[0, 0, creators]
        tenures = np.zeros(catalog.creators.max() + 1, int)
        np.maximum.at(tenures, catalog.creators, catalog.ages)
        is_new = tenures[creators] < NEWCOMER_DAYS

        scores = rng.standard_exponential((len(viewers), len(items)), np.float32)
        scores *= policy.noise
        scores += (
            policy.quality * np.log(self.creator.lift(0, creators) * self.item.lift(0, items))
            + policy.popular * np.log1p(clicks)
            - policy.fresh * np.log1p(catalog.ages[items])
            + policy.newcomers * is_new
            + policy.small_creators * (clicks <= np.median(clicks))
        ).astype(np.float32)
        for weight, tally, keys in (
            (policy.personal, self.viewer_genre, catalog.genres[items]),
            (policy.personal, self.viewer_creator, creators),
            *((policy.content / TITLE_WORDS, self.viewer_word, w) for w in self.words[items].T),
        ):
            if weight:
                scores += (weight * np.log(tally.lift(viewers))).take(keys, axis=1)
        if policy.newcomer_slots and is_new.any():
            rows = np.flatnonzero(rng.random(len(viewers)) < policy.newcomer_slots)
            scores[rows, rng.choice(np.flatnonzero(is_new), len(rows))] += 100
        return scores

    def _grow(self, viewers, catalog):
        viewer_count, creator_count = viewers.max(initial=0) + 1, catalog.creators.max() + 1
        self.creator.grow(1, creator_count)
        self.item.grow(1, len(catalog.creators))
        self.viewer.grow(1, viewer_count)
        self.viewer_genre.grow(viewer_count, catalog.genres.max() + 1)
        self.viewer_creator.grow(viewer_count, creator_count)
        self.viewer_word.grow(viewer_count, WORD_BUCKETS)
        if titles := catalog.titles[len(self.words) :]:
            words = [(title.lower().split() or [""]) * TITLE_WORDS for title in titles]
            codes = [[crc32(w.encode()) % WORD_BUCKETS for w in t[:TITLE_WORDS]] for t in words]
            self.words = np.concatenate([self.words, codes])


def depth(policy, slate_size):
    return slate_size * (3 if policy.rerank else 1)


def rerank(policy, best, catalog, slate_size):
    """Slates from each viewer's `depth` best items, which are in order and padded with NO_ITEM."""
    if policy.rerank == "longest":
        keys = -np.asarray(catalog.durations, float)[best]
    elif policy.rerank == "diverse":
        keys = np.arange(best.shape[1]) + slate_size / 2 * repeats(catalog.genres[best])
    else:
        return best[:, :slate_size]
    order = np.argsort(np.where(best == NO_ITEM, np.inf, keys), axis=1, kind="stable")
    return np.take_along_axis(best, order[:, :slate_size], axis=1)


def repeats(genres):
    """For each slot, how many above it have its genre."""
    so_far = (genres[..., None] == np.arange(genres.max(initial=0) + 1)).cumsum(1, dtype=np.int16)
    return np.take_along_axis(so_far, genres[..., None], axis=2)[..., 0] - 1
