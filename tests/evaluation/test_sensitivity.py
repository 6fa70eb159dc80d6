import numpy as np
import pytest

from pipeline.evaluation.interval_shares import share_rows
from pipeline.evaluation.lines import ASSUMPTIONS
from pipeline.evaluation.tipping_points import tipping_rows
from tests.evaluation.pairs import even_draws, pair


def responses(rng, seeds):
    return {name: rng.uniform(0, 0.3, seeds) for name in ("reward_response", "viewer_response")}


def tipping(differences, drawn):
    return {row["parameter"]: row for row in tipping_rows(pair(differences), drawn)}


def shares(differences, drawn):
    return {row["source"]: row["share"] for row in share_rows(pair(differences), drawn)}


def test_a_planted_flip_is_found_despite_the_other_response():
    rng = np.random.default_rng(0)
    drawn = responses(rng, 12)
    other = 40 * (drawn["viewer_response"] - drawn["viewer_response"].mean())
    differences = 20 * (drawn["reward_response"] - 0.12) + other + rng.normal(0, 0.2, 12)
    found = tipping(differences, drawn)["reward_response"]
    assert found["value"] == pytest.approx(0.12, abs=0.01)
    assert (
        found["note"]
        == f"Higher where it is over about {found['value']:.2f}, and lower where under."
    )


def test_its_interval_covers_a_planted_flip_in_about_95_of_100():
    rng, hits = np.random.default_rng(1), []
    for _ in range(400):
        drawn = responses(rng, 10)
        differences = -20 * (drawn["reward_response"] - 0.15) + rng.normal(0, 0.6, 10)
        found = tipping(differences, drawn)["reward_response"]
        hits.append("value" in found and found["ci_low"] <= 0.15 <= found["ci_high"])
    assert np.mean(hits) == pytest.approx(0.95, abs=0.03)


@pytest.mark.parametrize(("assumptions", "seeds"), [(2, 8), (9, 8), (9, 20)])
def test_noise_alone_flips_along_any_assumption_in_about_5_of_100(assumptions, seeds):
    rng, flips = np.random.default_rng(2), []
    for _ in range(300):
        found = tipping(rng.normal(size=seeds), even_draws(rng, ASSUMPTIONS[:assumptions], seeds))
        flips.append(any("value" in row for row in found.values()))
    assert 0.01 < np.mean(flips) < 0.08


def test_among_nine_assumptions_eight_seeds_find_and_cover_a_planted_flip():
    rng, hits, blamed = np.random.default_rng(6), [], []
    for _ in range(200):
        drawn = even_draws(rng, ASSUMPTIONS, 8)
        others = sum(drawn[name] - 0.15 for name in ASSUMPTIONS if name != "exit_response")
        differences = -20 * (drawn["exit_response"] - 0.12) + others + rng.normal(0, 0.3, 8)
        found = tipping(differences, drawn)
        row = found.pop("exit_response")
        hits.append("value" in row and row["ci_low"] <= 0.12 <= row["ci_high"])
        blamed.append(any("value" in row for row in found.values()))
    assert np.mean(hits) > 0.9 and np.mean(blamed) < 0.08


RAMP = np.linspace(0, 0.3, 8)
JITTER = np.tile([0.1, -0.1], 4)


@pytest.mark.parametrize(
    "differences, values, outcome, words",
    [
        (
            -5 - 10 * RAMP + JITTER,
            RAMP,
            "holds",
            "Lower from 0.00 to 0.30: it does not flip within the range",
        ),
        (np.full(8, 0.1), RAMP, "holds", "Higher from 0.00 to 0.30: it"),
        (JITTER, RAMP, "unclear", "neither a side nor a flip"),
        (0.05 + 10 * RAMP + JITTER, RAMP, "unclear", "Higher from 0.01 to 0.30"),
        (np.zeros(8), RAMP, "no_difference", "No seed differs"),
        (JITTER, np.full(8, 0.2), "fixed", "0.2 on every seed"),
        (RAMP[:3] - 0.05, RAMP[:3], "too_few_seeds", "Too few seeds"),
        (RAMP[:1], RAMP[:1], "too_few_seeds", "Too few seeds"),
    ],
)
def test_no_value_is_given_without_a_flip(differences, values, outcome, words):
    [found] = tipping(differences, {"reward_response": values}).values()
    assert found["outcome"] == outcome and words in found["note"] and "value" not in found


def test_a_change_can_keep_its_sign_and_cross_its_margin():
    losses, drawn = pair(-1 - 10 * RAMP + JITTER), {"churn_response": RAMP}
    [sign], [margin] = tipping_rows(losses, drawn), tipping_rows(losses, drawn, -0.025)
    assert (sign["outcome"], margin["outcome"]) == ("holds", "flips")
    assert margin["note"] == "Below -2.5% where it is over about 0.15, and above -2.5% where under."


def test_a_difference_that_only_fades_is_not_called_a_flip():
    [found] = tipping(10 * (RAMP - 0.01) + JITTER, {"reward_response": RAMP}).values()
    assert (found["outcome"], found["ci_low"]) == ("fades", 0)
    assert found["note"].startswith("Higher where it is over about 0.01.")


def test_planted_shares_of_variance_are_recovered():
    rng = np.random.default_rng(3)
    variances = {"viewer_response": 4, "arrivals_per_day": 1, "cohort_reward": 3}
    drawn = {name: rng.normal(size=2000) for name in [*variances, "reward_response"]}
    differences = sum(drawn[name] * variance**0.5 for name, variance in variances.items())
    assert shares(differences + rng.normal(0, 2**0.5, 2000), drawn) == pytest.approx(
        {"responses": 0.4, "fitted_parameters": 0.1, "cohort": 0.3, "events": 0.2}, abs=0.03
    )


def test_what_few_seeds_cannot_tell_has_no_share_and_a_fixed_cohort_has_none_of_it():
    rng = np.random.default_rng(4)
    drawn = responses(rng, 7) | {"arrivals_per_day": rng.random(7), "cohort_reward": np.ones(7)}
    found = shares(drawn["reward_response"] + rng.normal(0, 0.005, 7), drawn)
    assert found["responses"] > 0.95 and found["fitted_parameters"] is None and found["cohort"] == 0
