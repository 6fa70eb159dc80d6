"""The tests behind eval.comparison, on values whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from pipeline.evaluation.pairs import Pair
from pipeline.evaluation.significance import corrected_tests
from tests.evaluation.pairs import pair


def with_t(ts, seeds):
    noise = stats.zscore(np.arange(seeds), ddof=1)
    return [pair(100 * np.expm1((noise + t / np.sqrt(seeds)) / 100)) for t in ts]


def results(family):
    return pd.DataFrame(test for _, test in corrected_tests(family))


def holm(p_values):
    adjusted, highest = np.empty(len(p_values)), 0
    for place, row in enumerate(np.argsort(p_values)):
        highest = max(highest, (len(p_values) - place) * p_values[row])
        adjusted[row] = min(highest, 1)
    return adjusted


@pytest.mark.parametrize("seeds", [2, 10, 1000])
def test_p_values_are_the_paired_t_tests_of_logs_with_holms_correction(seeds):
    family = with_t([0.001, -0.5, 1, 1.7, 1.74, -2, 3, -5, 12, 30], seeds)
    found = results(family)
    expected = np.array([stats.ttest_rel(*np.log([one.ours, one.theirs])).pvalue for one in family])
    np.testing.assert_allclose(found["p_value"], expected, rtol=1e-7)
    np.testing.assert_allclose(found["p_adjusted"], holm(expected), rtol=1e-7)
    assert list(found["is_established"]) == list(holm(expected) <= 0.05)


def test_equal_differences_get_the_sign_test_and_one_seed_gets_none():
    found = results([pair([1] * 8), pair([1] * 4), pair([-5] * 4), pair([0] * 8), pair([9])])
    assert list(found["p_value"][:4]) == [2 / 2**8, 2 / 2**4, 2 / 2**4, 1]
    assert list(found["p_adjusted"][:4]) == [4 * 2 / 2**8, 0.375, 0.375, 1]
    assert found.iloc[4][["p_value", "p_adjusted"]].isna().all()


def test_two_differences_that_are_equal_but_for_rounding_establish_nothing():
    assert 49 / 50 - 48 / 50 != 47 / 50 - 46 / 50
    ours, theirs = np.array([49, 47]) / 50, np.array([48, 46]) / 50
    [(_, row)] = corrected_tests([Pair("new", "old", "m", np.arange(2), ours, theirs)])
    assert (row["p_value"], row["is_established"]) == (0.5, False)


def test_another_baseline_and_a_metric_that_stands_alone_change_no_test():
    [near] = with_t([3], 5)
    others = [pair([1, -1, 0], scenario="x", baseline="y"), pair([1, -1, 0], metric="mine")]
    found = corrected_tests([near, *others], lambda one: one.metric == "mine")
    assert [test["p_adjusted"] for _, test in found] == [one.p_value for one in (near, *others)]
