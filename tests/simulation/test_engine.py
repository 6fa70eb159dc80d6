from collections import Counter
from dataclasses import fields, replace
from itertools import pairwise

import numpy as np
import pytest

from pipeline.errors import InputError, RunError
from pipeline.simulation.creators.baselines import HistoryCreator
from pipeline.simulation.creators.protocol import CreatorView
from pipeline.simulation.engine import retrieval
from pipeline.simulation.engine.simulation import ENGINE_VERSION
from pipeline.simulation.viewers.protocol import Action
from tests.simulation.worlds import GENRES, agents, column, run, world


def simulate(seed=0, rules=None, **names):
    setting = world(**(rules or {}))
    return run(setting, agents(setting, seed, **names), seed)


def uploads(steps):
    return {upload.item: upload for step in steps for upload in step.uploads}


def test_results_do_not_change_without_a_new_engine_version():
    steps = simulate(ranker="pop")
    totals = [len(uploads(steps)), len(column(steps, "items")), column(steps, "actions").sum()]
    assert (ENGINE_VERSION, totals, steps[-1].creators_remaining) == (1, [248, 7736, 6476], 8)


def test_a_seed_repeats_and_another_differs():
    first, again, other = (column(simulate(seed, ranker="mf"), "items") for seed in (0, 0, 1))
    assert first.tolist() == again.tolist() != other.tolist()


def test_scenarios_with_one_seed_share_their_luck():
    rules = {"leave_from_step": 99}
    first, second = simulate(rules=rules), simulate(rules=rules, ranker="mf")
    for ours, theirs in zip(first, second, strict=True):
        assert [d.creation for d in ours.decisions] == [d.creation for d in theirs.decisions]
        assert set(ours.impressions.viewers) == set(theirs.impressions.viewers)
    assert column(first, "items").tolist() != column(second, "items").tolist()


def test_items_are_shown_from_their_own_step_until_they_are_ten_steps_old():
    steps = simulate()
    made = uploads(steps)
    ages = {s.number - made[item].content.step for s in steps for item in s.impressions.items}
    assert ages == set(range(11))


def test_the_newest_real_items_open_the_pool():
    opening = [u.content.item_id for u in uploads(simulate()).values() if u.creator == 0]
    assert opening[:3] == ["v5", "v6", "v7"]


@pytest.mark.parametrize("ranker", ["random", "pop", "mf"])
@pytest.mark.parametrize("creators", [1, 32])
def test_no_viewer_is_shown_an_item_twice_however_short_the_pool(ranker, creators):
    steps = simulate(rules={"creators": creators}, ranker=ranker)
    pairs = Counter(zip(column(steps, "viewers"), column(steps, "items"), strict=True))
    assert max(pairs.values()) == 1
    assert column(steps, "items").min() >= 0


def test_nothing_is_shown_below_a_leave():
    steps = simulate(rules={"leave_after_skip": 0.5})
    rows = list(zip(column(steps, "positions"), column(steps, "actions"), strict=True))
    after_leaves = [b[0] for a, b in pairwise(rows) if a[1] == Action.LEAVE]
    assert set(after_leaves) == {1}


def test_a_run_survives_steps_with_no_viewer_and_an_empty_pool():
    rules = {"viewers": 1, "creators": 1, "max_item_age": 0}
    steps = simulate(rules=rules, ranker="mf")
    assert min(s.active_viewers for s in steps) == min(s.pool_size for s in steps) == 0
    assert len(steps) == 30


def test_a_creator_sees_its_own_feedback_and_nothing_else():
    views = []

    class Watched(HistoryCreator):
        def create(self, given):
            views.extend(given)
            return super().create(given)

    setting = world()
    steps = run(setting, replace(agents(setting), creator=Watched()))
    view = views[-1]
    made = {u.content.item_id: u for u in uploads(steps).values()}
    before = steps[: view.step - 1]
    items, watched = column(before, "items"), column(before, "actions") == Action.WATCH
    live = [item for item in view.items if item.step is not None]
    for item in live:
        upload = made[item.item_id]
        assert f"c{upload.creator}" == view.creator_id
        assert sum(item.exposures) == (items == upload.item).sum()
        assert sum(item.watches) == (watched & (items == upload.item)).sum()
    assert sum(sum(item.watches) for item in live) > 0
    known = {"creator_id", "step", "genres", "profile", "items", "luck", "briefing"}
    known |= {"subscribers", "tenure_days"}
    assert {field.name for field in fields(CreatorView)} == known


def test_creators_that_leave_do_so_from_step_fifteen_and_make_nothing_more():
    steps = simulate(ranker="pop")
    left = {creator: step.number for step in steps for creator in step.departures}
    assert min(left.values()) == 15
    assert steps[-1].creators_remaining == 32 - len(left)
    assert all(s.number <= left.get(d.creator, 99) for s in steps for d in s.decisions)


def test_history_creators_never_explore_and_random_ones_do():
    history, random = (
        [d for step in simulate(creator=name) for d in step.decisions]
        for name in ("history", "random")
    )
    assert not any(decision.explored for decision in history)
    assert 0 < sum(decision.explored for decision in random) <= 32 * 2
    own = np.mean([d.creation.genre == GENRES[d.creator % 4] for d in history])
    assert own == pytest.approx(7 / 8, abs=0.07)
    assert {d.creation.decided_by for d in random} == {"random"}


def test_viewers_watch_and_leave_at_the_stated_rates_under_random_ranking():
    steps = simulate(rules={"steps": 200, "leave_from_step": 999})
    positions, actions = column(steps, "positions"), column(steps, "actions")
    watched = actions == Action.WATCH
    assert watched[positions == 1].mean() == pytest.approx(0.2, abs=0.015)
    assert watched[positions == 5].mean() == pytest.approx(0.2 * 0.9**4, abs=0.015)
    assert (actions[~watched] == Action.LEAVE).mean() == pytest.approx(0.1, abs=0.005)


def test_rankers_that_learn_more_earn_more_watches():
    random, pop, mf = (
        (column(simulate(ranker=name), "actions") == Action.WATCH).sum()
        for name in ("random", "pop", "mf")
    )
    assert random < pop < mf
    assert mf > 2 * random


def test_scoring_in_chunks_changes_nothing(monkeypatch):
    whole = column(simulate(ranker="pop"), "items")
    monkeypatch.setattr(retrieval, "_SCORES_PER_CHUNK", 500)
    assert column(simulate(ranker="pop"), "items").tolist() == whole.tolist()


def test_a_ranker_that_gives_no_finite_score_fails_the_run():
    setting = world()
    chosen = agents(setting)
    chosen.ranker.score = lambda viewers, items, *_: np.full((len(viewers), len(items)), np.nan)
    with pytest.raises(RunError, match="not finite"):
        run(setting, chosen)


def test_rates_are_scaled_to_the_median_and_capped_at_one():
    assert np.median(world().rates) == pytest.approx(0.25)
    assert world(median_rate=0.9).rates.max() == 1
    assert np.median(world(median_rate=0).rates) == pytest.approx(0.03)


def test_the_cohort_holds_those_named_and_then_the_first_drawn():
    assert world(creators=3, include_creators=["c9"]).creator_ids == ["c0", "c1", "c9"]
    assert len(world(creators="all").creators) == len(world(creators=500).creators) == 32
    with pytest.raises(InputError, match="include_creators names nobody"):
        world(include_creators=["nobody"])
