"""Verdicts, on differences whose truth is planted. Every baseline is 100, so they are in per cent."""

from functools import cache

import numpy as np
import pytest

from pipeline.evaluation.catalogue import built_in_metrics
from pipeline.evaluation.decision import Candidate, decide
from pipeline.evaluation.rule import Rule
from pipeline.evaluation.settings import DecisionSettings
from pipeline.evaluation.significance import family_tests
from pipeline.evaluation.sweep_choice import choose_in_sweeps
from tests.evaluation.pairs import pair

NOISE = np.array([-0.3, 0.1, 0.2, -0.1, 0.3, -0.2])
GUARDED = {
    "primary": "user_welfare",
    "guardrails": {"active_creators": -0.02, "exposure_gini": 0.05},
}
ALONE = {"primary": "user_welfare", "guardrails": {}}
metrics = cache(built_in_metrics)


def rule(settings):
    return Rule(DecisionSettings(**settings), metrics())


def candidate(name="new", baseline="old", options=(), **differences):
    pairs = {m: pair(np.array(d, float), m, name, baseline) for m, d in differences.items()}
    return Candidate(name, baseline, pairs, **dict(options))


def decided(settings, *candidates):
    return next(decide(candidates, rule(settings)))[0]


@pytest.mark.parametrize(
    ("watches", "creators", "gini", "verdict", "words"),
    [
        (3, -1, 4, "ship", "Watches +3.0% (+2.8% to +3.2%), shown to be better"),
        (3, 9, -9, "ship", "every guardrail is shown to hold"),
        (-3, 9, -9, "hold", "shown to be worse"),
        (3, -3, 0, "hold", "Active creators -3.0% (-3.2% to -2.8%), past its margin of -2.0%"),
        (0, 0, 6, "hold", "Exposure Gini +6.0%"),
        (3, -2, 0, "open", "perhaps past its margin"),
        (0.1, 0, 0, "open", "not shown to be better or worse"),
    ],
)
def test_the_rule(watches, creators, gini, verdict, words):
    changes = {"user_welfare": watches, "active_creators": creators, "exposure_gini": gini}
    row = decided(GUARDED, candidate(**{name: NOISE + shift for name, shift in changes.items()}))
    assert (row["verdict"], row["used_defaults"]) == (verdict, False)
    assert words in row["reason"]


def test_a_primary_for_which_lower_is_better_ships_when_it_falls():
    settings = {"primary": "exposure_gini", "guardrails": {"user_welfare": -0.02}}
    fairer = candidate(exposure_gini=NOISE - 9, user_welfare=[0] * 6)
    assert decided(settings, fairer)["verdict"] == "ship"


@pytest.mark.parametrize(("is_fitted", "verdict"), [(False, "ship"), (True, "hold")])
def test_the_defaults_suit_the_world_and_say_that_they_were_used(is_fitted, verdict):
    changes = dict.fromkeys(["user_welfare", "creator_retention", "exposure_gini"], NOISE + 1)
    row = decided(
        {}, candidate(options={"is_fitted": is_fitted}, active_creators=NOISE - 5, **changes)
    )
    assert (row["verdict"], row["used_defaults"]) == (verdict, True)
    assert row["reason"].endswith("This uses the default primary metric and guardrails.")


def test_only_candidates_that_share_its_baseline_can_change_a_verdict():
    near = candidate(user_welfare=NOISE + 0.27)
    alone = decided(ALONE, near)
    assert alone["verdict"] == "ship"
    unrelated = [candidate(f"x{n}", "other", user_welfare=NOISE) for n in range(9)]
    larger = candidate("big", options={"differs_in_size": True}, user_welfare=NOISE)
    assert decided(ALONE, near, larger, *unrelated) == alone
    corrected = decided(ALONE, near, candidate("rival", user_welfare=NOISE))
    assert (corrected["verdict"], corrected["p_adjusted"]) == ("open", 2 * alone["p_adjusted"])


@pytest.mark.parametrize(
    ("one", "words"),
    [
        (candidate(), "No seed finished"),
        (candidate(click_rate=NOISE), "No seed gives a value of watches"),
        (candidate(user_welfare=[50]), "One seed gives no interval"),
        (candidate(user_welfare=[0, 0, 0]), "no number of seeds"),
        (candidate(user_welfare=[0, 0], click_rate=[1, 2]), "unlikely to show a gain"),
        (candidate(user_welfare=[2, 2, 2]), "About 5 more seeds (8 in all)"),
        (candidate(options={"differs_in_size": True}, user_welfare=NOISE + 9), "do not compare"),
    ],
)
def test_what_cannot_be_judged_is_open_and_says_why(one, words):
    row = decided(ALONE, one)
    assert row["verdict"] == "open"
    assert words in row["reason"]


def test_doubt_that_lies_in_an_assumption_is_not_for_seeds_to_settle():
    response = np.array([0.0, 0.05, 0.1, 0.2, 0.25, 0.3])
    draws = {
        "reward_response": dict(enumerate(response)),
        "viewer_response": dict(enumerate(NOISE)),
    }
    row = decided(ALONE, candidate(options={"draws": draws}, user_welfare=40 * (response - 0.12)))
    assert (row["verdict"], row["turns_on"], row.get("seeds_to_settle")) == (
        "open",
        "reward_response",
        None,
    )
    assert "reward_response is above about 0.12" in row["reason"]
    unexplained = decided(
        ALONE, candidate(options={"draws": draws}, user_welfare=[1, -2, 3, 2, -2, 1])
    )
    assert unexplained["seeds_to_settle"] > 6


def test_seeds_to_settle_are_steady_between_draws_and_mostly_enough():
    rng, steady, naive, settled = np.random.default_rng(0), [], [], []
    for noise in rng.normal(0.5, 1, size=(150, 1000)):
        first = candidate(user_welfare=noise[:5])
        if enough := decided(ALONE, first).get("seeds_to_settle"):
            steady.append(enough)
            naive.append(next(family_tests(list(first.pairs.values())))["seeds_to_settle"])
            settled.append(
                decided(ALONE, candidate(user_welfare=noise[:enough]))["verdict"] != "open"
            )
    assert len(steady) > 100
    assert max(steady) / min(steady) < 7 and max(naive) / min(naive) > 1000
    assert np.mean(settled) > 0.5


def swept(name, watches, creators):
    changes = {"user_welfare": watches, "active_creators": creators, "exposure_gini": NOISE}
    return candidate(name, options={"sweep": "s"}, **changes)


def test_a_sweeps_choice_is_the_best_within_the_guardrails_and_its_figure_is_from_fresh_seeds():
    mild, strong = swept("mild", NOISE + 1, NOISE), swept("strong", NOISE + 20, NOISE - 5)
    lucky = swept("lucky", NOISE + np.repeat([9, 3], 3), NOISE)
    [row] = choose_in_sweeps([mild, lucky, strong], rule(GUARDED), held=["strong"])
    assert (row["scenario"], row["verdict"], row["fresh_seeds"]) == ("lucky", "ship", 3)
    assert row["change"] == pytest.approx(0.03)
    [row] = choose_in_sweeps([strong, strong], rule(GUARDED), held=["strong"])
    assert (row.get("scenario"), row["verdict"]) == (None, "hold")


def test_the_choice_does_not_flatter_the_winner():
    ours, naive = [], []
    for sweep in np.random.default_rng(1).normal(size=(100, 8, 6)):  # no value is any better
        rivals = [
            candidate(str(n), options={"sweep": "s"}, user_welfare=d) for n, d in enumerate(sweep)
        ]
        ours += [100 * row["change"] for row in choose_in_sweeps(rivals, rule(ALONE), held=[])]
        naive.append(sweep.mean(axis=1).max())
    assert abs(np.mean(ours)) < 0.17 < 0.5 < np.mean(naive)  # three standard errors
