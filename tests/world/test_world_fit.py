from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from pipeline.simulation.engine import shortlist
from pipeline.simulation.engine.retrieval import retrieve
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.streams import Streams
from pipeline.world.fitted.data import Videos
from pipeline.world.fitted.facts import supply_facts, top_percent_share
from pipeline.world.fitted.fit import WorldFit
from pipeline.world.fitted.listing import list_parameters
from pipeline.world.fitted.measures import late_share, reward_spreads
from pipeline.world.fitted.titles import TitleEffect
from pipeline.world.fitted.world import FittedWorld
from pipeline.world.settings import Targets
from tests.simulation.planted import Planted, facts, scenario, simulation, small, totals, tuned


def listed(data, titles, today, targets=None):
    found = tuned(data, titles, today, targets)
    world = FittedWorld.of(data, found.fit, today.simulation)
    rows = list_parameters(world, today.simulation, Targets(**targets or {}), found)
    return found.fit, {row.parameter: row for row in rows}


def mean_facts(ground, own, seeds=3):
    found = [facts(list(simulation(ground, own, seed))) for seed in range(seeds)]
    return {fact: np.mean([one[fact] for one in found]) for fact in found[0]}


def test_planted_spreads_and_ages_are_recovered():
    data, _ = Planted(between=1.4, within=0.5, late_share=0.4).make()
    spreads = reward_spreads(data)
    assert spreads.between == pytest.approx(1.4, rel=0.1)
    assert spreads.within == pytest.approx(0.5, rel=0.05)
    assert late_share(data, 180)[0] == pytest.approx(0.4, abs=0.02)


def test_uncollected_rewards_are_missing_and_not_zero():
    data, _ = Planted().make()
    is_lost = np.random.default_rng(0).random(len(data.videos.days)) < 0.8
    rewards = np.where(is_lost, np.nan, data.videos.rewards)
    spreads = reward_spreads(replace(data, videos=replace(data.videos, rewards=rewards)))
    assert (spreads.between, spreads.within) == pytest.approx((0.9, 0.7), rel=0.15)


def test_titles_count_only_where_later_videos_bear_them_out():
    data, titles = Planted(title_gain=0.8).make()
    assert TitleEffect.fit(data.videos, titles).slope == pytest.approx(1, abs=0.25)
    shuffled = np.random.default_rng(0).permutation(titles).tolist()
    is_later = data.videos.days > np.quantile(data.videos.days, 0.65)
    true_only_earlier = np.where(is_later, shuffled, titles).tolist()
    assert not TitleEffect.fit(data.videos, true_only_earlier).is_established
    assert not TitleEffect.fit(data.videos, [""] * len(titles)).is_established


def test_a_fit_survives_being_stored():
    fit = small()[1]
    assert WorldFit.model_validate_json(fit.model_dump_json()) == fit


def test_supply_facts_by_hand():
    creators, days = np.array([0, 0, 1, 2, 2, 3]), np.array([-40, -5, -35, -3, -2, -100])
    assert supply_facts(creators, days, 30, 200) == {
        "uploads_per_day": 3 / 30,
        "creators_still_active": 1 / 2,
        "newcomers_per_day": 1 / 30,
        "monthly_new_creators": 1 / 2,
        "monthly_lapse": 1 / 2,
    }
    assert supply_facts(creators, days, 30, 45)["newcomers_per_day"] is None
    assert top_percent_share(np.array([51.0, *[1.0] * 149])) == pytest.approx(51.5 / 200)


@settings(max_examples=12, deadline=None, derandomize=True)
@given(
    creators=st.integers(1, 8),
    days=st.sampled_from([1, 3, 200]),
    reward=st.sampled_from([np.nan, 0.0, 7.0, 1e12, None]),
    ages=st.sampled_from([(0, 0), (0, 1), (11, 40), (200, 300), (0, 180)]),
    parts=st.sampled_from([1, 20]),
    is_dated=st.booleans(),
)
@example(creators=8, days=200, reward=None, ages=(11, 40), parts=20, is_dated=True)
def test_degenerate_data_gives_a_finite_world_that_runs(
    creators, days, reward, ages, parts, is_dated
):
    rng = np.random.default_rng(0)
    uploads = (
        np.repeat(np.arange(creators), 30),
        np.sort(-rng.integers(days, size=(creators, 30))).ravel(),
    )
    data, titles = Planted(users=12, interactions_per_user=6).make(uploads=uploads)
    rewards = data.videos.rewards if reward is None else np.full(len(titles), reward)
    by_age = np.zeros_like(data.by_age)
    by_age[:parts, slice(*ages)] = 1
    data = replace(
        data, videos=replace(data.videos, rewards=rewards), by_age=by_age, is_dated=is_dated
    )
    today = scenario({"steps": 5, "warmup_steps": 1}, ranker="pop")
    fit, rows = listed(data, titles, today)
    assert np.isfinite([row.value for row in rows.values()]).all()
    stored = WorldFit.model_validate_json(fit.model_dump_json())
    assert np.isfinite(list(totals(simulation((data, stored), today)).values())).all()


def test_a_value_on_a_bound_of_its_search_is_not_called_measured():
    data, titles = Planted(creators=40).make()
    by_age = np.tile(np.arange(data.by_age.shape[1]) + 1.0, (20, 1))  # interest only rises
    alike = replace(data.videos, rewards=np.full(len(titles), 5.0))
    _, rows = listed(
        replace(data, by_age=by_age, videos=alike), titles, scenario({"steps": 8}, ranker="pop")
    )
    names = (
        "interest_from_day_91",
        "reward_spread_between",
        "reward_spread_within",
        "appeal_share",
    )
    assert {rows[name].source for name in names} == {"assumed"}


@pytest.mark.slow
def test_targets_are_met_and_marked():
    data, titles = Planted(users=150).make()
    today = scenario({"steps": 45})
    targets = {"click_rate": 0.06, "monthly_new_creators": 0.4, "monthly_lapse": 0.25}
    fit, rows = listed(data, titles, today, targets)
    found = mean_facts((data, fit), today, seeds=5)
    assert {fact: found[fact] for fact in targets} == pytest.approx(targets, rel=0.1)
    assert {rows[name].source for name in (*targets, "arrivals_per_day")} == {"target"}
    assert rows["reward_spread_within"].source == "measured"
    assert (rows["exit_response"].source, rows["exit_response"].high) == ("assumed", 0.6)


def test_data_without_dates_or_rewards_is_never_called_measured():
    data, titles = Planted(creators=40).make()
    videos = Videos(data.videos.creators, data.videos.days, data.videos.rewards * np.nan)
    bare = replace(data, videos=videos, is_dated=False, reward_unit="", by_age=data.by_age * 0)
    fit, rows = listed(bare, titles, scenario({"steps": 8, "viewers": 40}))
    measured = {name for name, row in rows.items() if row.source == "measured"}
    assert {name for name in measured if not name.startswith(("taste_", "content_"))} <= {
        "visit_power"
    }
    last = list(simulation((bare, fit), scenario({"steps": 8})))[-1]
    assert {row["fact"] for row in last.entries["facts"] if row["real"] is not None} == {
        "viewer_gini"
    }


def test_a_shortlist_finds_most_of_the_best_items_with_few_scores():
    class Clustered:
        rng, scored = np.random.default_rng(0), 0
        viewers = rng.normal(size=(4, 8))[np.arange(2000) % 4] + rng.normal(0, 0.3, (2000, 8))
        items = rng.normal(size=(3000, 8))

        def score(self, viewers, items, catalog, rng):
            self.scored += len(viewers) * len(items)
            return self.viewers[viewers] @ self.items[items].T

    viewers, pool, ranker = np.arange(2000), np.arange(3000), Clustered()
    catalog, shown = Catalog(pool, pool, pool * 0.0, ("",) * 3000), np.full((2000, 1), 7)
    arguments = (viewers, pool, shown, 5, catalog, Streams(0, 1))
    quick = shortlist.retrieve_by_shortlist(ranker, *arguments, 200)
    assert ranker.scored < 0.15 * 2000 * 3000
    full = retrieve(ranker, *arguments)
    assert (
        np.mean([np.isin(a, b).mean() for a, b in zip(full.items, quick.items, strict=True)]) > 0.9
    )
    assert 7 not in quick.items
