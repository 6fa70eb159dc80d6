"""Predictions beside real results, and what they do to a verdict."""

from dataclasses import replace

import numpy as np
import pytest

from pipeline.past_tests.designs import settling_test
from pipeline.past_tests.settings import PastTest
from pipeline.past_tests.track_record import PastTests, tally
from tests.evaluation.pairs import ALONE, NOISE, candidate, decided, pair

PAIRS = {"first": [pair(5 + NOISE)], "first_7": [pair(-5 + NOISE)]}


def past(change, margin=0.01, **keys):
    found = {"change": change, "low": change - margin, "high": change + margin}
    return PastTest(**{"scenario": "new", "user_welfare": found} | keys)


def record(*tests, **known):
    own = PastTests({f"t{n}": test for n, test in enumerate(tests)}, **known)
    rows = own.track_record(PAIRS, "user_welfare")
    return rows, own.objections(PAIRS, rows)


def test_each_test_is_set_beside_as_many_simulated_days():
    rows, _ = record(past(0.045), past(0.045, days=7), past(0.045, scenario=None))
    assert [row["predicted"] for row in rows] == pytest.approx([0.05, -0.05, None], abs=1e-4)
    assert [row["is_right"] for row in rows] == [True, False, None]
    assert tally(rows) == (1, 2)


def test_a_wide_interval_does_not_excuse_the_wrong_sign():
    tests = PastTests({"t": past(-0.02)})
    [row] = tests.track_record({"first": [pair(1 + 40 * NOISE)]}, "user_welfare")
    assert row["predicted_low"] < -0.02 and row["is_right"] is False


@pytest.mark.parametrize(
    ("reals", "verdict"), [((0.05, -0.05), "ship"), ((0.05, 0.2, -0.05), "open")]
)
def test_nothing_ships_once_most_tests_are_missed(reals, verdict):
    _, objections = record(*map(past, reals))
    gain = candidate(options={"objections": objections.to("new")}, user_welfare=5 + NOISE)
    row = decided(ALONE, gain)
    assert row["verdict"] == verdict
    assert row["reason"].startswith("The simulator missed 2 of 3 past") == (verdict == "open")


def test_a_test_that_was_fitted_to_is_no_evidence_and_a_miss_is_named():
    rows, objections = record(past(0.2, scenario=None), from_tests={"new": "t0"})
    assert rows[0]["was_fitted"] and tally(rows) == (0, 0)
    assert objections.to("new") == [
        "No change to the baseline gave the test's user_welfare (+5.0% against +20.0%)."
    ]
    simulated = {("t0", "active_viewers"): {"test": "t0", "responses": ["viewer_response"]}}
    assert tally(record(past(0.05), simulated=simulated)[0]) == (0, 0)


def test_no_number_of_seeds_narrows_what_the_test_left_open():
    rng, test = np.random.default_rng(0), past(0.05, margin=0.002)
    aims = rng.normal(0, 0.1, (400, 1))
    tests = PastTests({"t": test}, {"new": "t"}, {"new": dict(enumerate(aims))})
    own = pair(5 + 30 * aims[:, 0] + rng.normal(0, 3, 400))
    assert own.relative.ci_low > 0.04
    assert tests.with_doubt(own).relative[1:] == pytest.approx((-0.01, 0.11), abs=0.01)
    noise = pair(5 + rng.normal(0, 0.1, 400))
    assert tests.with_doubt(noise).doubt == test.results["user_welfare"].error
    assert tests.with_doubt(replace(own, scenario="other")).doubt == 0


def test_a_narrower_range_takes_a_larger_test_to_settle():
    assert "half of about 30,000 new creators for 60 days" in settling_test("reward_response", 0.4)
    assert "half of about 100,000 new creators" in settling_test("reward_response", 0.2)
    assert settling_test("feed_share", 0.4) == ""
