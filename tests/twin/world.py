"""An invented platform, a day at a time. It shares no code with creatorsim."""

import math
from itertools import product
from types import SimpleNamespace

import numpy as np

from tests.twin import policies

HISTORY_DAYS = 480  # the log is the last of them
TUNING_DAYS = 360  # until then, the intercept moves toward the wanted click rate
GENRES, TOPICS, TOPIC_WORDS = 8, 12, 5
MEMORY = 0.5 ** (1 / 30)
_SYLLABLES = product(
    ("bra", "kel", "mon", "tis", "vur"), ("a", "e", "i", "o"), ("dax", "lum", "pen")
)
WORDS = np.random.default_rng(0).permutation(["".join(s) for s in _SYLLABLES]).reshape(TOPICS, -1)

_GRID = np.linspace(-8, 8, 1601)
_NORMAL_CDF = [math.erfc(-x / math.sqrt(2)) / 2 for x in _GRID]


def logistic(x):
    return 1 / (1 + np.exp(-x))


LINKS = {
    "logit": logistic,
    "probit": lambda utility: np.interp(utility / 1.7, _GRID, _NORMAL_CDF),
    "cloglog": lambda utility: -np.expm1(-np.exp(utility)),
}


class Memory:
    """Each one's fading sums of expected watches, and of its uploads or visits."""

    def __init__(self, count):
        self.watches, self.tries, self.usual = np.zeros(count), np.zeros(count), 1.0

    def add(self, watches, tries, sets_usual):
        self.watches, self.tries = self.watches * MEMORY + watches, self.tries * MEMORY + tries
        if sets_usual and self.watches.any():
            self.usual = self.watches.sum() / self.tries.sum()

    def signal(self):
        """The log of watches for each try, relative to the usual."""
        return np.log((self.watches / self.usual + 0.1) / (self.tries + 0.1))


class World:
    def __init__(self, spec):
        self.spec, self.day, self.future, self.intercept = spec, 0, 0, -2.0
        days = HISTORY_DAYS + (400 if spec.responses.exit_response else 60)
        creator_count = spec.creators + int(1.3 * spec.arrivals * days)
        viewer_count = int(spec.viewers * (1 + spec.churn_hazard * days))
        self.creators_joined, self.viewers_joined = float(spec.creators), float(spec.viewers)
        self.creator_left = np.zeros(creator_count, bool)
        self.viewer_left = np.zeros(viewer_count, bool)
        self.uploads, self.first_day = np.zeros(creator_count), np.full(creator_count, np.inf)
        self.rewards, self.enjoyment = Memory(creator_count), Memory(viewer_count)
        self.welcome = Memory(1)
        self.creators, self.viewers = self._draw_creators(), self._draw_viewers()
        self.tiredness = (
            np.zeros((viewer_count, creator_count), np.float32) if spec.fatigue else None
        )
        self.items, self.titles, self.ranker = {}, [], policies.Ranker()
        self.oldest, self.seen = 0, np.zeros((viewer_count, 0), bool)  # of the items on offer

    def begin_future(self, future):
        """From here on all draws are this future's own, and so are the creators yet to come."""
        self.future, self.ranker = future, policies.Ranker()
        for name, values in self._draw_creators().items():
            self.creators[name][int(self.creators_joined) :] = values[int(self.creators_joined) :]

    def step(self, policy):
        """Returns the day's impressions, with the expected watches and seconds of each."""
        uploaded = self._upload()
        visited = self._visit()
        items = self.items
        catalog = SimpleNamespace(
            creators=items["creator"],
            genres=items["genre"],
            durations=items["duration"],
            ages=self.day - items["day"],
            titles=self.titles,
        )
        viewers = np.flatnonzero(visited)
        shown = self._watch(viewers, self._recommend(policy, viewers, catalog))
        self.ranker.observe(shown.viewer, shown.item, shown.position, shown.clicked, catalog)
        self._remember(shown, uploaded, visited)
        self.day += 1
        return shown

    def _rng(self, purpose):
        # Never keyed by the policy, so that runs of one future pair up.
        return np.random.default_rng([self.spec.seed, self.future, self.day, purpose])

    def _appeal(self, rng, count):
        if self.spec.heavy_tails:
            return np.clip(rng.standard_t(3, count) / 1.5, -6, 6)
        return rng.normal(size=count)

    def _tastes(self, rng, columns):
        """A row for each of `columns`, and a column for each viewer."""
        own = rng.standard_normal((columns, len(self.viewer_left)), np.float32)
        if not (clusters := self.spec.taste_clusters):
            return own
        shared = rng.standard_normal((columns, clusters), np.float32)
        return 0.95 * shared[:, np.arange(own.shape[1]) % clusters] + 0.3 * own

    def _draw_creators(self):
        spec, rng, count = self.spec, self._rng(0), len(self.creator_left)
        return {
            "odds": spec.upload_rate / (1 - spec.upload_rate) * rng.lognormal(0, 0.9, count),
            "appeal": spec.creator_spread * self._appeal(rng, count),
            "genre": rng.choice(GENRES, count, p=(p := 1 / np.arange(2, GENRES + 2)) / p.sum()),
            "topic": rng.integers(TOPICS, size=count),
            "duration": rng.lognormal(np.log(300), 0.6, count),
            "fans": spec.creator_taste * self._tastes(rng, count),
        }

    def _draw_viewers(self):
        spec, rng, count = self.spec, self._rng(1), len(self.viewer_left)
        return {
            "odds": spec.visit_rate / (1 - spec.visit_rate) * rng.lognormal(0, 1.0, count),
            "keenness": rng.normal(0, spec.viewer_spread, count),
            "patience": rng.normal(0, 0.4, count),
            "genre": spec.genre_taste * self._tastes(rng, GENRES),
            "topic": spec.content_taste * self._tastes(rng, TOPICS),
        }

    def _upload(self):
        spec, responses, creators = self.spec, self.spec.responses, self.creators
        rng, count = self._rng(2), len(self.creator_left)
        welcome = np.exp(responses.entry_response * self.welcome.signal()[0])
        self.creators_joined += rng.exponential(spec.arrivals) * welcome
        felt = self.rewards.signal() / (1 + self.uploads / 10)
        hazard = spec.exit_hazard * (1 + 5 / (1 + self.uploads / 3))
        leaves = rng.random(count) < hazard * np.exp(-responses.exit_response * felt)
        self.creator_left |= leaves & (self.uploads > 0)
        odds = creators["odds"] * np.exp(responses.reward_response * felt)
        is_due = (rng.random(count) < odds / (1 + odds)) | ((self.uploads == 0) & (self.day > 30))
        uploaded = is_due & ~self.creator_left & (np.arange(count) < int(self.creators_joined))
        self.uploads += uploaded
        self.first_day[uploaded] = np.minimum(self.first_day[uploaded], self.day)

        def usually(share, name, kinds):
            return np.where(
                rng.random(count) < share, creators[name], rng.integers(0, kinds, count)
            )

        # Every creator draws an item, so that a change in who uploads alters nobody else's.
        appeal = creators["appeal"] + spec.item_spread * self._appeal(rng, count)
        pull = appeal / math.hypot(spec.creator_spread, spec.item_spread)
        drawn = {
            "creator": np.arange(count),
            "day": np.full(count, self.day),
            "appeal": appeal,
            "depth": rng.normal(-spec.clickbait * pull, math.sqrt(1 - spec.clickbait**2)),
            "genre": usually(0.85, "genre", GENRES),
            "topic": usually(0.4, "topic", TOPICS),
            "duration": np.ceil(10 + creators["duration"] * rng.lognormal(0, 0.5, count)),
            "ageing": rng.lognormal(0, spec.evergreen, count),
        }
        for name, values in drawn.items():
            self.items[name] = np.concatenate([self.items.get(name, values[:0]), values[uploaded]])
        topics = drawn["topic"][uploaded, None].repeat(4, axis=1)
        topics[:, 3] = rng.integers(TOPICS, size=len(topics))  # one word is off the topic
        words = WORDS[topics, rng.random((len(topics), TOPIC_WORDS)).argsort()[:, :4]]
        self.titles += [" ".join(title).capitalize() for title in words.tolist()]

        oldest = np.searchsorted(self.items["day"], self.day - spec.max_item_age)
        unseen = np.zeros((len(self.seen), len(words)), bool)
        self.seen, self.oldest = np.hstack([self.seen[:, oldest - self.oldest :], unseen]), oldest
        return uploaded

    def _visit(self):
        spec, rng, count = self.spec, self._rng(3), len(self.viewer_left)
        self.viewers_joined += spec.viewers * spec.churn_hazard
        has_joined, felt = np.arange(count) < int(self.viewers_joined), self.enjoyment.signal()
        hazard = spec.churn_hazard * np.exp(-spec.responses.churn_response * felt)
        self.viewer_left |= has_joined & (rng.random(count) < hazard)
        odds = self.viewers["odds"] * np.exp(spec.responses.viewer_response * felt)
        return has_joined & ~self.viewer_left & (rng.random(count) < odds / (1 + odds))

    def _recommend(self, policy, viewers, catalog):
        """The best items on offer, of those that a viewer was never shown."""
        pool, size = np.arange(self.oldest, len(self.titles)), self.spec.slate_size
        costs = -self.ranker.score(policy, viewers, pool, catalog, self._rng(4))
        costs += self.seen[viewers] * np.float32(1e6)
        depth = min(policies.depth(policy, size), len(pool))
        best = np.argpartition(costs, depth - 1, axis=1)[:, :depth]
        best = np.take_along_axis(best, np.take_along_axis(costs, best, 1).argsort(), 1)
        best = np.where(self.seen[viewers[:, None], best], policies.NO_ITEM, pool[best])
        return policies.rerank(policy, best, catalog, size)

    def _watch(self, viewers, slates):
        spec, rng, tastes, who = self.spec, self._rng(5), self.viewers, viewers[:, None]
        item = SimpleNamespace(**{name: values[slates] for name, values in self.items.items()})
        ages, length = self.day - item.day, np.log(item.duration / 300)
        liking = (
            tastes["genre"][item.genre, who]
            + tastes["topic"][item.topic, who]
            + self.creators["fans"][item.creator, who]
        )
        utility = self.intercept + item.appeal + tastes["keenness"][who] + liking
        utility -= item.ageing * (spec.age_power * np.log1p(ages) + spec.age_slope * ages)
        utility -= spec.length_aversion * length
        if spec.boredom:
            utility -= spec.boredom * policies.repeats(item.genre)
        if spec.fatigue:
            utility -= spec.fatigue * self.tiredness[who, item.creator]

        is_shown, slots = slates != policies.NO_ITEM, np.arange(slates.shape[1])
        looks = (slots + 1.0) ** -spec.position_power * spec.position_decay**slots
        probability = is_shown * looks * LINKS[spec.link](utility)
        probability /= 1 + spec.crowding * (probability.sum(axis=1, keepdims=True) - probability)
        draws = rng.random((len(self.seen), spec.slate_size))[viewers, : len(slots)]
        stops = draws < probability * spec.stop_after_click
        clicked = (draws < probability) & (stops.cumsum(axis=1) == stops)
        goes_on = (1 - probability * spec.stop_after_click).cumprod(axis=1)
        probability[:, 1:] *= goes_on[:, :-1]

        share = logistic(0.7 * item.depth - 0.6 * length + tastes["patience"][who] + 0.15 * liking)
        rows, columns = np.nonzero(is_shown)
        return SimpleNamespace(
            viewer=viewers[rows],
            item=slates[is_shown],
            position=columns + 1,
            clicked=clicked[is_shown],
            share=share[is_shown],
            watches=probability[is_shown],
            seconds=(probability * share * item.duration)[is_shown],
        )

    def _remember(self, shown, uploaded, visited):
        creators, is_past = self.items["creator"][shown.item], self.day < HISTORY_DAYS
        self.seen[shown.viewer, shown.item - self.oldest] = True
        earned = np.bincount(creators, shown.watches, len(uploaded))
        is_new = self.day - self.first_day < policies.NEWCOMER_DAYS
        self.rewards.add(earned, uploaded, is_past)
        self.welcome.add(earned[is_new].sum(), uploaded[is_new].sum(), is_past)
        self.enjoyment.add(np.bincount(shown.viewer, shown.watches, len(visited)), visited, is_past)
        if self.spec.fatigue:
            self.tiredness *= 0.9
            np.add.at(self.tiredness, (shown.viewer[shown.clicked], creators[shown.clicked]), 1)
        if self.day < TUNING_DAYS:
            gain = max(0.03, 1 / (1 + self.day / 5))
            self.intercept += gain * np.log(self.spec.click_rate / shown.watches.mean())
