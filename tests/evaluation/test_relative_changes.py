"""Relative changes, seed by seed, on values whose truth is known."""

from dataclasses import replace

import numpy as np
import pytest

from pipeline.evaluation.pairs import Pair
from tests.evaluation.pairs import between

SIDES = {
    "positive": ([110, 1300, 9], [100, 1000, 10]),
    "some zeros": ([0, 3, 9, 0], [2, 0, 4, 0]),
    "negative": ([-3, 4, 1], [-5, 2, 2]),
    "all zeros": ([0, 0, 0], [5, 1, 90]),
}


def test_a_small_change_is_seen_through_seeds_that_differ_in_level():
    theirs = np.array([100, 1000, 300, 8000, 50, 2000])
    found = between(theirs * np.array([1.011, 1.009, 1.012, 1.01, 1.008, 1.01]), theirs)
    assert found.relative == pytest.approx((0.01, 0.0085, 0.0115), abs=1e-4)


@pytest.mark.parametrize("kind", SIDES)
def test_a_against_b_has_the_test_of_b_against_a(kind):
    ours, theirs = SIDES[kind]
    forth, back = between(ours, theirs), between(theirs, ours)
    assert forth.p_value == pytest.approx(back.p_value) and forth.mean * back.mean < 0


@pytest.mark.parametrize("kind", ["positive", "some zeros"])
def test_a_against_b_undoes_b_against_a(kind):
    ours, theirs = SIDES[kind]
    (change, low, high), back = between(ours, theirs).relative, between(theirs, ours).relative
    assert (1 + np.array([change, high, low])) * (1 + np.array(back)) == pytest.approx(1)


def test_with_a_zero_it_is_the_ratio_of_the_means():
    assert between(*SIDES["some zeros"]).relative.change == pytest.approx(1)


def test_negative_values_are_set_against_the_size_of_both_sides():
    ours, theirs = [-9, -19], [-11, -21]
    assert between(ours, theirs).relative.change == pytest.approx(2 / 15)
    assert between(theirs, ours).relative.change == pytest.approx(-2 / 15)


def test_nothing_is_minus_100_per_cent_and_no_change_is_relative_to_nothing():
    ours, theirs = SIDES["all zeros"]
    assert between(ours, theirs).relative[:2] == pytest.approx((-1, -1))
    assert between(theirs, ours).relative == (None, None, None)


@pytest.mark.parametrize("ours", [[1, 90], [0, 90], [0, 0], [1e-30, 1e30]])
def test_no_interval_goes_below_minus_100_per_cent(ours):
    assert between(ours, [100, 300]).relative.ci_low >= -1


def test_one_seed_that_is_not_zero_shows_nothing():
    assert between([0] * 7 + [2], [0] * 7 + [1]).p_value > 0.3


def test_counts_that_differ_by_one_on_two_seeds_show_nothing():
    assert between([1000, 1010], [999, 1009]).p_value == 0.5


def levels(rng, ratio):
    theirs = rng.lognormal(8, 1, 8)
    return theirs * ratio * rng.lognormal(0, 0.05, 8), theirs


def counts(mean):
    def draw(rng, ratio):
        rates = mean * rng.lognormal(0, 0.5, 8)
        return rng.poisson(ratio * rates), rng.poisson(rates)

    return draw


@pytest.mark.parametrize("ratio", [1, 1.02, 0.5])
@pytest.mark.parametrize("draw", [levels, counts(200), counts(10), counts(2)])
def test_intervals_cover_the_true_change_in_about_95_of_100(draw, ratio):
    rng = np.random.default_rng(0)
    found = [between(*draw(rng, ratio)).relative for _ in range(1000)]
    coverage = np.mean([low <= ratio - 1 <= high for _, low, high in found])
    assert 0.925 <= coverage <= 0.98


@pytest.mark.parametrize("mean", [-0.2, 0.004, 0.1])
def test_the_simulators_own_error_widens_an_interval_and_leaves_the_sign_test_alone(mean):
    theirs = np.full(8, 1000.0)
    plain = Pair(
        "a", "b", "m", np.arange(8), theirs * np.exp(mean + np.linspace(-0.01, 0.01, 8)), theirs
    )
    wide = replace(plain, model_error=0.25)
    low, high = wide.interval
    assert all(low < mean / factor < high for factor in (0.75, 1.25))
    assert wide.p_value == plain.p_value
    assert [wide.p_value_on(8, end) for end in wide.interval] == pytest.approx([0.05, 0.05])
