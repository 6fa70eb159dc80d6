import tomllib
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from pydantic import ValidationError

from pipeline.settings.model import Settings
from pipeline.simulation.engine.arms import treated_viewers
from tests.agents.minds import act, outline, simulation
from tests.simulation.worlds import column, world

WORLD = world(steps=12, warmup_steps=3)
TREATED = treated_viewers(WORLD, 0, 0.25)


def trial(control="pop", ranker="pop", reranker="none"):
    """Not mf, whose ties are broken by rounding that depends on the rows in a batch."""
    treatment = {"ranker": (ranker, {}), "reranker": (reranker, {})}
    test = replace(act(WORLD, 4, ranker=control), treatment=treatment, rollout=0.25)
    return simulation(WORLD, ranker=control, forks=[test])


def shown_to(members, steps):
    return column(steps, "items")[members[column(steps, "viewers")]].tolist()


def test_a_test_of_the_baseline_against_itself_is_the_baselines_run():
    assert outline(list(trial())) == outline(list(simulation(WORLD, ranker="pop")))


@pytest.mark.parametrize("change", [{"ranker": "mf"}, {"reranker": "mmr"}])
def test_only_the_treated_are_served_differently_until_the_rankers_learn_from_them(change):
    test, plain = list(trial(**change)), list(simulation(WORLD, ranker="pop"))
    assert outline(test[:3]) == outline(plain[:3])
    assert shown_to(~TREATED, test[3:5]) == shown_to(~TREATED, plain[3:5])
    assert shown_to(TREATED, test[3:5]) != shown_to(TREATED, plain[3:5])


def test_a_test_resumes_from_a_checkpoint():
    whole, resumed = (trial(ranker="bpr", reranker="pmmf") for _ in range(2))
    list(islice(whole, 7))
    resumed.restore(whole.save())
    assert outline(list(resumed)) == outline(list(whole))


@pytest.mark.parametrize(("share", "count"), [(0.25, 30), (1e-9, 1), (0.9999, 119)])
def test_no_arm_is_empty_and_each_seed_draws_its_own(share, count):
    first, second = (treated_viewers(WORLD, seed, share) for seed in (0, 1))
    assert first.sum() == second.sum() == count
    assert not np.array_equal(first, second)


def settings(text):
    return Settings.model_validate(tomllib.loads(f"[scenarios.a]\n[scenarios.b]\n{text}"))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("rollout = 10", "less than 1"),
        ("rollout_days = 7", "needs rollout"),
        ("rollout = 0.1\ncompare_with = false", "needs a baseline"),
        ("rollout = 0.1\ncreator = 'history'", "its creator is not that of its baseline, 'a'"),
        ("rollout = 0.1\nsteps = 50", "simulation.steps"),
        ("rollout = 0.1\nrollout_days = 356", "only 355 steps are left"),
    ],
)
def test_a_rollout_that_no_test_could_run_is_refused(text, words):
    with pytest.raises(ValidationError, match=words):
        settings(text)


def test_a_rollout_leaves_the_launchs_id_alone_and_begins_where_a_fork_does():
    fork = "ranker = 'pop'\nfork_from = 'a'\nfork_at = 355\n"
    plain, tried = (settings(fork + more).scenarios["b"] for more in ("", "rollout = 0.5"))
    assert plain.deciding_settings() == tried.deciding_settings()
    assert tried.rollout_steps == range(355, 366)  # the run ends before the 14 days do
