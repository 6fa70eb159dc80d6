"""What is found by simulating a test: a candidate's tilt, and people's responses."""

from dataclasses import fields

import numpy as np
import pytest

from pipeline.past_tests.responses import Trials, fit_responses
from pipeline.past_tests.search import Aims, find_tilts
from pipeline.past_tests.settings import PastTest
from pipeline.past_tests.trials import tilted_slates
from pipeline.simulation.engine.phases import Phase
from pipeline.simulation.rerankers.tilted import Tilt
from pipeline.world.fitted.bench import Bench
from pipeline.world.fitted.draws import ranges
from tests.past_tests.logs import RULES, ground, world
from tests.simulation.planted import scenario

TODAY = scenario(RULES, ranker="logged")


def result(change, margin):
    return {"change": change, "low": change - margin, "high": change + margin}


def trial(tilt, today=TODAY):
    return tilted_slates(Bench(), world(ground(), 0), today.components, today.serving, tilt, 5)


@pytest.mark.parametrize("reranker", ["none", "mmr", "new_creator_slots"])
def test_no_tilt_changes_no_slate(reranker):
    today = scenario(RULES, ranker="logged", reranker=reranker)
    assert trial(Tilt(), today) == trial(None, today)


def test_a_tilted_run_is_restored():
    phases = [Phase(1, TODAY.components, {}, tilt=Tilt(accuracy=1))]
    own = world(ground(), 0, {"steps": 8})
    first, second = (Bench().simulation(own, phases, TODAY.serving) for _ in range(2))
    for _ in range(6):
        next(iter(first))
    second.restore(first.save())
    ours, theirs = ([step.impressions.items.tolist() for step in run] for run in (first, second))
    assert ours == theirs != []


def test_the_tilt_that_is_found_gives_the_tests_results():
    results = {"user_welfare": result(0.08, 0.002), "small_creator_exposure": result(-0.1, 0.01)}
    test = PastTest(days=5, **results)
    [row] = find_tilts(test, [world(ground(), 0)], TODAY.components, TODAY.serving, Bench())
    tilted, usual = trial(Tilt(**{f.name: row[f.name] for f in fields(Tilt)})), trial(None)
    found = [tilted[metric] / usual[metric] - 1 for metric in results]
    assert row["is_met"] and found == pytest.approx([0.08, -0.1], abs=0.02)


def test_results_that_no_tilt_gives_are_not_met():
    test = PastTest(days=2, user_welfare=result(0.5, 0.01), click_rate=result(-0.5, 0.01))
    [row] = find_tilts(test, [world(ground(), 0)], TODAY.components, TODAY.serving, Bench())
    assert not row["is_met"]


def test_a_block_of_seeds_has_the_tests_mean_and_error_and_varies_what_it_left_out():
    test = PastTest(user_welfare=result(0.012, 0.008))
    aims, told = Aims.of(test), test.results["user_welfare"]
    drawn = np.array([aims.drawn(seed)[0] for seed in range(8)])
    assert aims.metrics == ["user_welfare", "small_creator_exposure", "new_creator_exposure"]
    assert drawn.mean(axis=0) == pytest.approx([told.log, 0, 0], abs=1e-9)
    assert drawn.std(axis=0, ddof=1) == pytest.approx([told.error, 0.05, 0.1])


def fitted(test, rules=()):
    today = scenario(RULES | dict(rules), ranker="random")
    trials = Trials(Bench(), *ground(), today.components, today.simulation)
    return trials, *fit_responses(trials, {"ours": test})


BOOST = {"side": "creators", "days": 10, "reward_change": 3.0}


def test_a_test_of_creators_sets_the_response_that_gives_its_result():
    test = PastTest(**BOOST, uploads=result(0.06, 0.01))
    trials, tested, [row] = fitted(test)
    [(low, high)] = tested.values()
    again = trials.effects(test, {"reward_response": (low + high) / 2}, seeds=3)["uploads"]
    assert np.expm1(again.mean()) == pytest.approx(0.06, abs=0.02)
    assert row["low"] < 0.06 < row["high"] and row["responses"] == ["reward_response"]
    fit = trials.fit.model_copy(update={"tested": tested})
    assert ranges(trials.data, fit, trials.rules)["reward_response"] == (low, high)


def test_a_test_of_viewers_that_reports_visits_sets_their_response():
    test = PastTest(days=6, click_rate=result(0.5, 0.01), active_viewers=result(0.02, 0.002))
    trials, tested, _ = fitted(test)
    again = trials.effects(test, {"viewer_response": np.mean(tested["viewer_response"])}, seeds=1)
    assert np.expm1(again["active_viewers"][0]) == pytest.approx(0.02, abs=0.003)


@pytest.mark.parametrize(("margin", "rules"), [(0.5, {}), (0.01, {"reward_response": 0.2})])
def test_a_response_stays_as_it_is_if_it_is_set_or_the_test_rules_nothing_out(margin, rules):
    _, tested, [row] = fitted(PastTest(**BOOST | {"days": 3}, uploads=result(0.02, margin)), rules)
    assert tested == {} and row["responses"] == []
