"""Verdicts, on differences whose truth is planted. Every baseline is 100, so they are in per cent."""

from dataclasses import replace

import numpy as np
import pytest

from pipeline.evaluation.lines import ASSUMPTIONS
from pipeline.evaluation.sweep_choice import choose_in_sweeps
from tests.evaluation.pairs import (
    ALONE,
    GUARDED,
    NOISE,
    all_decided,
    candidate,
    decided,
    even_draws,
    rule,
)


@pytest.mark.parametrize(
    ("watches", "creators", "gini", "verdict", "words"),
    [
        (
            3,
            -1,
            4,
            "ship",
            "In the last quarter: watches +3.0% (+2.8% to +3.2%), shown to be better",
        ),
        (3, 9, -9, "ship", "every guardrail is within its margin"),
        (-3, 9, -9, "hold", "shown to be worse"),
        (3, -3, 0, "hold", "active creators -3.0% (-3.2% to -2.8%), past its margin of -2.0%"),
        (0, 0, 6, "hold", "exposure Gini +6.0%"),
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


def test_the_defaults_say_that_they_were_used():
    changes = dict.fromkeys(["user_welfare", "exposure_gini"], NOISE + 1)
    row = decided({}, candidate(active_creators=NOISE - 5, **changes))
    assert (row["verdict"], row["used_defaults"]) == ("hold", True)
    assert row["reason"].endswith("This uses the default primary metric and guardrails.")


def test_of_eight_candidates_just_past_a_margin_one_ships_in_under_5_trials_of_100():
    settings = {"primary": "user_welfare", "guardrails": {"active_creators": -0.02}}
    corrected, alone = [], []
    for trial in np.random.default_rng(0).normal(size=(400, 8, 2, 8)):
        family = [
            candidate(str(n), user_welfare=10 + watches, active_creators=-2.01 + creators)
            for n, (watches, creators) in enumerate(trial)
        ]
        rows = all_decided(settings, *family)
        assert all((row["verdict"] == "ship") == (row["p_ship"] <= 0.05) for row in rows)
        corrected.append(any(row["verdict"] == "ship" for row in rows))
        alone.append(any(one.pairs["active_creators"].relative.ci_low > -0.02 for one in family))
    # The chance is 2.5%, as only one side of a 95% interval ships. 5% is three standard errors more.
    assert np.mean(corrected) < 0.05 and np.mean(alone) > 0.12


def test_a_guardrail_that_holds_only_uncorrected_is_open_unless_the_rivals_ship():
    near = candidate(user_welfare=NOISE + 5, active_creators=NOISE - 1.73, exposure_gini=NOISE)
    good = candidate("good", user_welfare=NOISE + 5, active_creators=NOISE, exposure_gini=NOISE)
    bad = candidate("bad", user_welfare=NOISE + 5, active_creators=NOISE - 9, exposure_gini=NOISE)
    assert decided(GUARDED, near)["verdict"] == decided(GUARDED, near, good)["verdict"] == "ship"
    row = decided(GUARDED, near, bad)
    assert (row["verdict"], row["seeds_to_settle"]) == ("open", 8)
    assert "not shown to be within its margin of -2.0% once corrected" in row["reason"]


def test_only_candidates_that_share_its_baseline_can_change_a_verdict():
    near = candidate(user_welfare=NOISE + 0.27)
    alone = decided(ALONE, near)
    assert alone["verdict"] == "ship"
    unrelated = [candidate(f"x{n}", "other", user_welfare=NOISE) for n in range(9)]
    larger = candidate("big", options={"changed": ["simulation.steps"]}, user_welfare=NOISE)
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
        (candidate(user_welfare=[2, 2, 2]), "About 8 seeds in all would settle it 9 times in 10"),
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


@pytest.mark.parametrize("name", ASSUMPTIONS)
def test_with_eight_seeds_a_guardrail_can_turn_on_any_of_nine_assumptions(name):
    rng = np.random.default_rng(5)
    drawn = even_draws(rng, ASSUMPTIONS, 8)
    draws = {key: dict(enumerate(values)) for key, values in drawn.items()}
    creators = -2 - 10 * (drawn[name] - 0.15) + rng.normal(0, 0.1, 8)
    others = {"user_welfare": rng.normal(5, 0.1, 8), "exposure_gini": rng.normal(0, 0.1, 8)}
    row = decided(GUARDED, candidate(options={"draws": draws}, active_creators=creators, **others))
    assert (row["verdict"], row["turns_on"]) == ("open", name)
    assert f"active creators passes only where {name} is below about 0.15" in row["reason"]


def test_a_ship_says_where_in_the_range_it_would_fail():
    response = np.linspace(0, 0.3, 20)
    options = {"draws": {"exit_response": dict(enumerate(response))}}
    row = decided(ALONE, candidate(options=options, user_welfare=10 * (0.24 - response)))
    assert (row["verdict"], row["turns_on"]) == ("ship", "exit_response")
    assert "only where exit_response is below about 0.24" in row["reason"]


def test_the_advice_on_seeds_is_steady_and_both_its_ends_hold():
    rng, advice, settled = np.random.default_rng(0), [], {"": [], "_high": []}
    for _ in range(200):
        noise = rng.normal(rng.normal(0, 0.7), 1, size=1000)
        first = decided(ALONE, candidate(user_welfare=noise[:5]))
        advice += filter(None, [first.get("seeds_to_settle")])
        for end, outcomes in settled.items():
            if enough := first.get(f"seeds_to_settle{end}"):
                later = decided(ALONE, candidate(user_welfare=noise[:enough]))
                outcomes.append(later["verdict"] != "open")
    assert len(settled["_high"]) > 100 and max(advice) / min(advice) < 7
    assert np.mean(settled[""]) > 0.4 and np.mean(settled["_high"]) > 0.8


def test_no_seeds_are_advised_for_a_guardrail_within_the_simulators_error_of_its_margin():
    near = candidate(user_welfare=NOISE + 5, active_creators=NOISE - 1.8, exposure_gini=NOISE)
    assert decided(GUARDED, near)["seeds_to_settle"] <= 10
    pairs = {name: replace(pair, model_error=0.55) for name, pair in near.pairs.items()}
    assert decided(GUARDED, replace(near, pairs=pairs))["seeds_to_settle"] is None


def test_a_large_cost_outside_the_guardrails_is_named_unless_it_may_be_noise():
    others = {
        "genre_diversity": NOISE - 63,
        "exposure_gini": NOISE + 12,
        "uploads": NOISE - 5,
        "click_rate": NOISE + 40,
        "new_creators": 200 * NOISE - 15,
    }
    row = decided(ALONE, candidate(user_welfare=NOISE + 3, **others))
    assert row["other_costs"] == "genres seen -63.0% and exposure Gini +12.0%"
    assert decided(ALONE, candidate(user_welfare=NOISE - 30))["other_costs"] is None


def swept(name, watches, creators):
    changes = {"user_welfare": watches, "active_creators": creators, "exposure_gini": NOISE}
    return candidate(name, options={"sweep": "s"}, **changes)


def chosen(settings, *rivals):
    rows = {row["scenario"]: row for row in all_decided(settings, *rivals)}
    [row] = choose_in_sweeps(rivals, rule(settings), rows)
    return row, rows


def test_a_sweep_has_its_best_values_verdict_and_a_figure_from_fresh_seeds():
    mild, strong = swept("mild", NOISE + 1, NOISE), swept("strong", NOISE + 20, NOISE - 5)
    lucky = swept("lucky", NOISE + np.repeat([6, 4], 3), NOISE)
    row, _ = chosen(GUARDED, mild, lucky, strong)
    assert (row["scenario"], row["verdict"], row["fresh_seeds"]) == ("lucky", "ship", 3)
    assert row["change"] == pytest.approx(0.04, abs=1e-4)
    row, rows = chosen(GUARDED, swept("faint", NOISE + 0.1, NOISE), strong)
    assert (row["scenario"], row["verdict"]) == ("faint", "open")
    assert row["reason"] == rows["faint"]["reason"] and "seeds in all" in row["reason"]


@pytest.mark.parametrize(("least_loss", "verdict"), [(-0.05, "open"), (-2, "hold")])
def test_doing_nothing_beats_a_sweep_of_losses(least_loss, verdict):
    row, _ = chosen(GUARDED, swept("a", NOISE + least_loss, NOISE), swept("b", NOISE - 9, NOISE))
    assert (row.get("scenario"), row["verdict"]) == (None, verdict)


def test_the_choice_does_not_flatter_the_winner():
    ours, naive = [], []
    for sweep in np.random.default_rng(1).normal(size=(100, 8, 6)):  # no value is any better
        rivals = [
            candidate(str(n), options={"sweep": "s"}, user_welfare=d) for n, d in enumerate(sweep)
        ]
        ours += [100 * chosen(ALONE, *rivals)[0].get("change", 0)]
        naive.append(sweep.mean(axis=1).max())
    assert abs(np.mean(ours)) < 0.17 < 0.5 < np.mean(naive)  # three standard errors
