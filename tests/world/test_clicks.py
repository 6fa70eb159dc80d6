"""The viewer that is fitted to a log's rows, and tastes for content with and without one."""

from dataclasses import replace
from functools import cache
from zlib import crc32

import numpy as np
import pytest
from scipy.special import expit

from pipeline.simulation.creators.protocol import OwnItem
from pipeline.simulation.platform.sample import Sample
from pipeline.world.clicks.appeal import Appeal
from pipeline.world.clicks.from_comments import ContentTaste
from pipeline.world.clicks.from_log import ClickModel
from pipeline.world.clicks.log_fit import LogFit, Rows
from pipeline.world.clicks.watching import WatchTime
from pipeline.world.fitted.data import RealPlatform, Videos
from pipeline.world.fitted.measures import measure
from pipeline.world.fitted.world import FittedWorld
from pipeline.world.settings import RESPONSES
from tests.simulation.planted import scenario, simulation, totals

VIEWERS, CREATORS, DAYS, TOPICS, SLATE = 120, 60, 60, 6, 5
SPREADS = {"creator": 0.7, "item": 0.5, "viewer": 0.4}
FACTORS = np.arange(1.0, SLATE + 1) ** -0.5
RULES = dict.fromkeys(RESPONSES, 0) | {"steps": 24, "warmup_steps": 10}


@cache
def platform(taste=0.0, bait=0.0, hidden=0):
    """Shown at random, but for the first `hidden` creators. A watch lasts the root of a length."""
    rng = np.random.default_rng(0)
    creators, days = np.nonzero(rng.random((CREATORS, 200)) < 0.15)
    days, count = days - 199, len(creators)
    topics, lengths = rng.integers(TOPICS, size=count), rng.lognormal(6, 0.8, count)
    own = rng.normal(0, SPREADS["item"], count)
    pull = rng.normal(0, SPREADS["creator"], CREATORS)[creators] + own
    viewers, shown_on = np.nonzero(rng.random((DAYS, VIEWERS)) < 0.5)[::-1]
    shown_on = shown_on - DAYS + 1
    offers = {
        day: np.flatnonzero((days <= day) & (days > day - 30) & (creators >= hidden))
        for day in set(shown_on)
    }
    items = np.concatenate([rng.choice(offers[day], SLATE, replace=False) for day in shown_on])
    slates, slots = np.divmod(np.arange(len(items)), SLATE)
    viewers, ages = viewers[slates], shown_on[slates] - days[items]
    logits = (
        pull[items] + rng.normal(-1, SPREADS["viewer"], VIEWERS)[viewers] - 0.3 * np.log1p(ages)
    )
    logits += taste * (topics[items] == viewers % TOPICS)
    clicked = rng.random(len(items)) < FACTORS[slots] * expit(logits)
    seconds = (
        clicked
        * 3
        * lengths[items] ** 0.5
        * np.exp(-bait * own[items])
        * rng.gamma(8, 1 / 8, len(items))
    )
    rows = Rows(viewers, items, shown_on[slates], ages, slates, slots, clicked, seconds, 0 * slots)
    titles = [" ".join(f"topic{t}word{w}" for w in rng.choice(8, 3, replace=False)) for t in topics]
    sample = Sample(
        genres=("Music",),
        creator_ids=tuple(f"c{n}" for n in range(CREATORS)),
        items_per_day=np.full(CREATORS, 0.15),
        user_ids=tuple(f"u{n}" for n in range(VIEWERS)),
        items=tuple(OwnItem(f"v{n}", "Music", title) for n, title in enumerate(titles)),
        item_creators=creators,
        item_genres=np.zeros(count, np.int64),
        interaction_users=viewers[clicked],
        interaction_items=items[clicked],
        known_durations=lengths,
    )
    videos = Videos(creators, days, np.full(count, np.nan))
    data = RealPlatform(sample, videos, np.arange(count), True, "", np.zeros((1, 1)))
    model = ClickModel(rows, data, has_skips=True, knows_slots=True)
    effects = model.fit(np.ones(len(rows), bool), FACTORS[slots])
    data = replace(data, log=replace(model.summary(effects, FACTORS), repeats="none"))
    return (data, measure(data, titles, 29)), rows


class Catalogued:
    carries = ()

    def __init__(self, platform):
        self.platform = platform

    def fit(self, feedback, catalog, rng):
        pass


class ByTitles(Catalogued):
    """A user's own ranker, with an encoder of its own. Its shuffled copy reads others' titles."""

    def __init__(self, platform, shuffled):
        self.history, self.shuffled, self.tastes = platform.history, shuffled, None

    def bags(self, items, catalog):
        items = (items * 7919 + 13) % self.history.item_count if self.shuffled else items
        bags = np.zeros((len(items), 256))
        for row, item in enumerate(items):
            bags[row, [crc32(word.encode()) % 256 for word in catalog.titles[item].split()]] = 1
        return bags

    def score(self, viewers, items, catalog, rng):
        if self.tastes is None:
            sums = np.zeros((self.history.viewer_count, 256))
            np.add.at(sums, self.history.viewers, self.bags(self.history.items, catalog))
            self.tastes = sums / np.maximum(sums.sum(axis=1, keepdims=True), 1)
        return (self.tastes - self.tastes.mean(axis=0))[viewers] @ self.bags(items, catalog).T


class Longest(Catalogued):
    def score(self, viewers, items, catalog, rng):
        return np.tile(catalog.durations[items], (len(viewers), 1))


class FirstCreators(Catalogued):
    def score(self, viewers, items, catalog, rng):
        return (catalog.creators[items] < 20) + rng.random((len(viewers), len(items)))


def run(ground, seed=0, **keys):
    classes = {f"mine:{own.__name__}": own for own in (ByTitles, Longest, FirstCreators)}
    return list(
        simulation(ground, scenario(RULES, **keys), seed, scenario(RULES, ranker="random"), classes)
    )[10:]


def total(steps, column):
    return sum(getattr(step.census, column) for step in steps)


def test_planted_spreads_are_recovered_and_a_fit_survives_being_stored():
    (data, _), _ = platform()
    stored = LogFit.from_arrays({k: np.asarray(v) for k, v in data.log.as_arrays().items()})
    for fit in (data.log, stored):
        found = {name: fit.clicks[name].spread for name in SPREADS}
        # With one genre, a viewer's taste for it cannot be told from its own readiness to click.
        found["viewer"] = np.hypot(found["viewer"], fit.clicks["genre"].spread)
        assert found == pytest.approx(SPREADS, abs=0.13)
        assert fit.clicks["pair"].spread < 1.96 * fit.clicks["pair"].spread_error  # none is planted
        assert (fit.slate_size, fit.oldest_age) == (SLATE, 29)
        assert fit.watches["length"].value == pytest.approx(0.5, abs=0.03)


def test_todays_ranker_reproduces_the_logs_click_rate_with_nothing_moved():
    ground, rows = platform()
    steps = [step for seed in range(3) for step in run(ground, seed, ranker="random")]
    rate = totals(steps)["watches"] / sum(len(step.impressions.items) for step in steps)
    assert ground[1].click_shift == 0
    assert rate == pytest.approx(rows.clicked.mean(), rel=0.1)


@pytest.mark.parametrize("has_log", [True, False])
@pytest.mark.parametrize(("taste", "least", "most"), [(2.0, 1.3, np.inf), (0.0, 0.88, 1.12)])
def test_a_ranker_on_titles_beats_its_shuffled_copy_only_where_taste_is_planted(
    has_log, taste, least, most
):
    (data, fit), _ = platform(taste)
    if not has_log:
        data = replace(data, log=None)
        fit = fit.model_copy(update={"content": ContentTaste.fit(data.sample)})
    real, shuffled = (
        total(
            run((data, fit), ranker="mine:ByTitles", ranker_options={"shuffled": flag}),
            "expected_watches",
        )
        for flag in (False, True)
    )
    assert least < real / shuffled < most


def test_taste_for_content_is_scored_on_held_out_interactions():
    planted, absent = (ContentTaste.fit(platform(taste)[0][0].sample) for taste in (2.0, 0.0))
    assert planted.auc - 2 * planted.auc_error > 0.5
    assert absent.auc == pytest.approx(0.5, abs=3 * absent.auc_error)


def test_long_items_add_watch_time_only_as_the_log_says():
    ground, _ = platform()
    longest, usual = run(ground, ranker="mine:Longest"), run(ground, ranker="random")
    seconds = [
        total(steps, "watch_seconds") / total(steps, "expected_watches")
        for steps in (longest, usual)
    ]
    lengths = np.sort(ground[0].sample.item_durations)
    # It shows about the longest tenth of the items, and the share watched falls with length.
    assert (
        1.3
        < seconds[0] / seconds[1]
        < 0.75 * lengths[-len(lengths) // 10 :].mean() / lengths.mean()
    )


def test_planted_clickbait_is_found_and_new_items_have_it_too():
    ground, _ = platform(bait=1.0)
    world = FittedWorld.of(*ground, scenario(RULES).simulation)
    assert ground[0].log.watches["pull"].value < -0.5
    catalog = replace(world.real_catalog(), step=1).extended(*np.zeros((3, 500), int), [""] * 500)
    new, watch_time = np.arange(len(catalog) - 500, len(catalog)), WatchTime(world)
    appeal = Appeal(world).of(catalog)[new]
    assert np.corrcoef(appeal, np.log(watch_time.quality(new, catalog)))[0, 1] < -0.4


def test_showing_what_the_log_never_showed_is_counted_and_widens_the_interval():
    def changes(ground):
        pairs = [
            [run(ground, seed, ranker=name) for name in ("mine:FirstCreators", "random")]
            for seed in range(4)
        ]
        share = total(pairs[0][0], "unlogged_impressions") / sum(
            len(s.impressions.items) for s in pairs[0][0]
        )
        return share, np.std(
            [np.log(totals(a)["watches"] / totals(b)["watches"]) for a, b in pairs]
        )

    (unlogged, wide), (logged, narrow) = changes(platform(hidden=20)[0]), changes(platform()[0])
    assert unlogged > 0.9 and logged < 0.05
    assert wide > 2 * narrow
