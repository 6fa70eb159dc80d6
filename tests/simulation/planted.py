"""An invented platform whose parameters are known, and runs in the world that is fitted to it."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from pipeline.settings.scenario import Scenario
from pipeline.simulation.creators.protocol import OwnItem
from pipeline.simulation.engine.phases import Phase, build_simulation
from pipeline.simulation.platform.sample import Sample
from pipeline.simulation.setup import Setup
from pipeline.world.fitted.bench import Bench
from pipeline.world.fitted.calibration import calibrate
from pipeline.world.fitted.data import RealPlatform, Videos
from pipeline.world.fitted.measures import measure
from pipeline.world.fitted.world import FittedWorld
from pipeline.world.settings import OLDEST_FITTED_ITEM, Targets
from tests.world.upload_platforms import fading, platform

GENRES = ("Comedy", "Gaming", "Music", "Science")
WORDS = [f"word{number}" for number in range(40)]
GOOD_WORD = "astonishing"


@dataclass(frozen=True)
class Planted:
    creators: int = 300
    users: int = 300
    days: int = 600
    between: float = 0.9
    within: float = 0.7
    title_gain: float = 0.0  # of GOOD_WORD, in log views
    late_share: float = 0.25
    interactions_per_user: int = 15

    def make(self, seed=0, uploads=None):
        """The platform and its videos' titles. `uploads` are the creator and day of each video."""
        rng = np.random.default_rng([seed, 1])
        if uploads is None:
            history = platform(fading, self.creators, self.days, seed=seed)
            uploads = history.creators, history.days - history.days.max()
        creators, days = np.unique(uploads[0], return_inverse=True)[1], uploads[1]
        count = creators.max() + 1
        is_good = rng.random(len(days)) < 0.3
        logs = rng.normal(8, self.between, count)[creators] + rng.normal(0, self.within, len(days))
        views = np.round(np.exp(logs + self.title_gain * is_good))
        titles = [
            " ".join([*(WORDS[word] for word in words), *[GOOD_WORD] * good])
            for words, good in zip(
                rng.integers(40, size=(len(days), 3)), is_good.tolist(), strict=True
            )
        ]
        genres = rng.integers(len(GENRES), size=count)[creators]
        users, items = self._interactions(genres, views, rng)
        sample = Sample(
            genres=GENRES,
            creator_ids=tuple(f"c{number}" for number in range(count)),
            items_per_day=np.full(count, 0.25),
            user_ids=tuple(f"u{number}" for number in range(self.users)),
            items=tuple(OwnItem(f"v{n}", GENRES[genres[n]], t) for n, t in enumerate(titles)),
            item_creators=creators,
            item_genres=genres,
            interaction_users=users,
            interaction_items=items,
        )
        data = RealPlatform(
            sample=sample,
            videos=Videos(creators, days, views),
            item_videos=np.arange(len(days)),
            is_dated=True,
            reward_unit="views",
            by_age=self._by_age(rng),
        )
        return data, titles

    def _interactions(self, genres, views, rng):
        """Each user keeps mostly to one genre, and to what is much viewed."""
        counts = 5 + rng.geometric(1 / (self.interactions_per_user - 5), self.users)
        users = np.repeat(np.arange(self.users), counts)
        strays = rng.random(len(users)) < 0.2
        wanted = np.where(strays, rng.integers(len(GENRES), size=len(users)), users % len(GENRES))
        items = np.zeros(len(users), np.int64)
        for genre in range(len(GENRES)):
            weights = views * (genres == genre) + 1e-9
            rows = wanted == genre
            items[rows] = rng.choice(len(views), rows.sum(), p=weights / weights.sum())
        first = np.sort(np.unique(users * len(views) + items, return_index=True)[1])
        return users[first], items[first]

    def _by_age(self, rng):
        early, late = np.arange(1.0, 12) ** -1.3, np.arange(12.0, 182) ** -1.3
        shares = [
            *early / early.sum() * (1 - self.late_share),
            *late / late.sum() * self.late_share,
        ]
        counts = rng.poisson(300 * np.array(shares), (20, len(shares))).astype(float)
        return np.pad(counts, [(0, 0), (0, OLDEST_FITTED_ITEM + 1 - len(shares))])


def scenario(rules=(), **keys):
    usual = {"world": "fitted", "steps": 40, "warmup_steps": 3}
    return Scenario.model_validate(
        {"creator": "history", "simulation": usual | dict(rules), **keys}
    )


def tuned(data, titles, today, targets=None, classes=()):
    fit = measure(data, titles, today.simulation.max_item_age)
    aims, rules = Targets(**targets or {}), today.simulation
    return calibrate(data, fit, today.components, rules, aims, Bench(classes=dict(classes)))


@cache
def small():
    """With its fit as measured, which is all that most tests need."""
    data, titles = Planted(title_gain=0.8).make()
    return data, measure(data, titles, 180)


def simulation(ground, own, seed=0, today=None, classes=(), events=None):
    """`events` is the seed of all that happens by chance, if it is not the world's."""
    world = FittedWorld.of(*ground, own.simulation, seed)
    setup = Setup(world, seed if events is None else events)
    serving = today and today.serving
    return build_simulation([Phase(1, own.components, {})], setup, dict(classes), today=serving)


def totals(steps, after=0):
    kept = [step for step in steps if step.number > after]
    return {
        "watches": sum(step.census.expected_watches for step in kept),
        "uploads": sum(len(step.decisions) for step in kept),
        "visits": sum(step.active_viewers for step in kept),
        "newcomers": sum(step.census.new_creators for step in kept),
        "active creators": sum(step.creators_remaining for step in kept),
    }


def facts(steps):
    return {row["fact"]: row["simulated"] for row in steps[-1].entries["facts"]}
