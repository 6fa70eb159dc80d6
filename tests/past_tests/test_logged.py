"""The ranker that imitates a log, and the replay of a log's held-out days."""

from dataclasses import replace

import numpy as np
import pytest

from pipeline.errors import InputError
from pipeline.past_tests.replay import likeness, replayed_click_rate
from pipeline.world.fitted.bench import Bench
from pipeline.world.imitation.days import arm_number, days_of
from pipeline.world.imitation.fitting import fit_policy
from tests.past_tests.logs import FAVOURED, RANDOM, RANKED, RULES, ground, world
from tests.simulation.planted import scenario, simulation


def serving(**keys):
    return scenario(RULES, **keys).serving


def test_on_held_out_days_its_slates_are_like_the_logs_and_random_ones_are_not():
    def gaps(ranker):
        rows = likeness(world(ground(), 0), serving(ranker=ranker), RANKED, Bench())
        return {row["fact"]: abs(row["imitated"] - row["logged"]) for row in rows}

    ours, random = gaps("logged"), gaps("random")
    assert max(ours.values()) < 0.05 and ours["click_rate"] < 0.01, ours
    assert random["age_0_to_1"] > 0.3


def test_it_goes_on_with_new_items_under_a_reranker():
    own = scenario(RULES, ranker="logged", reranker="mmr", reranker_options={"strength": 0.05})
    run = simulation(ground(), own)
    last = np.concatenate([step.impressions.items for step in list(run)[-5:]])
    catalog, rows = run.creator_side.catalog, ground()[0].log.recent
    logged = catalog.creators[rows.items[rows.arms == RANKED]] < FAVOURED
    assert last.min() >= len(ground()[0].sample.items)
    assert np.mean(catalog.creators[last] < FAVOURED) == pytest.approx(logged.mean(), abs=0.12)


def test_a_restored_run_goes_on_as_the_unbroken_one():
    own = scenario(RULES | {"steps": 7}, ranker="logged")
    first, second = simulation(ground(), own), simulation(ground(), own)
    for _ in range(5):
        next(iter(first))
    second.restore(first.save())
    ours, theirs = ([step.impressions.items.tolist() for step in run] for run in (first, second))
    assert ours == theirs != []


def test_held_out_days_reach_no_weight():
    data, _ = ground()
    late = min(day.rows.days[0] for day in days_of(data, data.log) if day.is_held_out)
    rows = data.log.recent
    flipped = replace(rows, clicked=rows.clicked ^ (rows.days >= late))
    weights = fit_policy(data, replace(data.log, recent=flipped), RANKED)
    assert weights.tolist() == data.log.policies[str(RANKED)].tolist()


def test_the_random_arm_gives_each_rankers_true_click_rate():
    rows = ground()[0].log.recent
    for ranker, arm in (("logged", RANKED), ("random", RANDOM)):
        [found] = replayed_click_rate(world(ground(), 0), serving(ranker=ranker), Bench())
        assert found["ci_low"] < rows.clicked[rows.arms == arm].mean() < found["ci_high"]
        assert found["ci_high"] - found["ci_low"] < 0.3


@pytest.mark.parametrize(
    ("names", "named", "message"),
    [
        (None, None, "there is none"),
        (["a", "b"], None, "the arms 'a', 'b'. Name the one"),
        (["control", "b"], "controll", "no arm 'controll'; did you mean 'control'"),
        ([""], "a", "no column of arms"),
    ],
)
def test_an_arm_that_is_missing_or_in_doubt_is_refused(names, named, message):
    log = names and replace(
        ground()[0].log, arm_names=np.array(names), is_random_arm=np.zeros(len(names), bool)
    )
    with pytest.raises(InputError, match=message):
        arm_number(log, named)


def test_the_arm_is_the_only_one_that_is_not_random_or_else_named_in_any_case():
    assert [arm_number(ground()[0].log, named) for named in (None, "Random")] == [RANKED, RANDOM]
