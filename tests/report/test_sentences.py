"""What the report says, on cases made by hand."""

import pytest

from pipeline.report.comparison import Difference
from pipeline.report.metrics import PLAIN, Metric
from pipeline.report.sections.credible_creators import against_history
from pipeline.report.sections.exposure import about_concentration, about_creators
from pipeline.report.sections.offline import Contender, disagreements
from pipeline.report.sentences import about_metric, about_scenario, overall

METRICS = {
    "user_welfare": Metric("Watches", unit="count", decimals=0),
    "click_rate": Metric("Click rate", unit="share"),
    "genre_diversity": Metric("Genres seen", unit="bits"),
    "relevance_lost": Metric("Relevance lost", unit="share", direction="lower"),
    "creator_retention": Metric("Creator retention", unit="share"),
}


def row(metric, difference, margin, *, p=0.5, established=False, settle=None, scenario="new"):
    low, high = (None, None) if margin is None else (difference - margin, difference + margin)
    seeds = 1 if margin is None else 3
    return Difference(
        scenario,
        "old",
        metric,
        2000,
        difference,
        low,
        high,
        seeds,
        p,
        p,
        established,
        settle,
        METRICS[metric],
    )


MIXED = [
    row("user_welfare", -100, 10, p=0.001, established=True),
    row("click_rate", 0.02, 0.019, p=0.04, settle=5),
    row("genre_diversity", 0.25, 0.01, p=0.001, established=True),
    row("relevance_lost", 0, 0, p=1),
    row("creator_retention", 0.01, 0.2, settle=40_000),
]


def test_an_interval_clear_of_zero_is_still_open_until_it_passes_the_correction():
    assert [one.verdict for one in MIXED] == ["lower", "open", "higher", "identical", "open"]
    assert about_scenario(MIXED) == (
        "Established: it raises genres seen by 0.250 bits; it lowers watches by 100 (5.0%). "
        "Open, with the seeds that would settle each: click rate (about 5) and creator retention "
        "(over 1,000). Without the correction, click rate would have passed. "
        "Identical: relevance lost."
    )
    assert overall(MIXED) == (
        "Of 5 differences from a baseline, 2 are established after correcting for many "
        "comparisons, 2 are open and 1 is exactly 0 on every seed."
    )


def test_one_seed_establishes_nothing():
    rows = [row("user_welfare", 900, None, p=None), row("click_rate", 0, None, p=None)]
    assert [one.verdict for one in rows] == ["one seed", "one seed"]
    assert overall(rows).startswith("No difference can be established from one seed.")
    assert about_scenario(rows) == (
        "No difference is established. One seed gives no interval for any metric."
    )


def test_the_same_difference_on_few_seeds_is_open_and_twins_are_identical():
    steady = row("creator_retention", 0.02, 0, p=0.25, settle=9)
    assert steady.verdict == "open"
    assert "Without the correction" not in about_scenario([steady])
    assert about_scenario([row("click_rate", 0, 0)]) == "Every metric is identical on every seed."
    assert "none is established" in overall([steady])


def test_many_scenarios_are_told_by_metric():
    rows = [
        row("user_welfare", -20, 1, established=True, scenario="a"),
        row("user_welfare", -500, 1, established=True, scenario="b"),
        row("user_welfare", 40, 1, established=True, scenario="c"),
        *(row("user_welfare", 1, 9, settle=seeds) for seeds in (6, 12, 300, None)),
        row("user_welfare", 0, 0),
    ]
    assert about_metric(rows, str.upper) == (
        "Established as higher in C, by 40 (2.0%). Established as lower in 2 scenarios, most in B, "
        "by 500 (25.0%). Open in 4; about 12 seeds would settle 2 of those. Identical in 1."
    )


def test_a_small_difference_is_never_rounded_to_none():
    assert [PLAIN.format(n, "+") for n in (0.0004, -4e-17, -0.0126)] == [
        "+0.0004",
        "0.000",
        "-0.013",
    ]


def contender(name, offline, long_term):
    return Contender(
        name, {"value": offline, "ci_low": offline - 1, "ci_high": offline + 1}, long_term
    )


def test_each_pair_that_the_long_run_reverses_is_named_with_its_doubts():
    pop, mf, din = contender("pop", 1, 7), contender("mf", 9, 5), contender("din", 10, 4)
    tested = {frozenset(["pop", "mf"]): True, frozenset(["pop", "din"]): False}
    assert disagreements([pop, mf, din], "watches", tested) == (
        "The long run disagrees on watches: mf is above din (not tested; their offline intervals "
        "overlap), pop is above din (not established) and pop is above mf (established)."
    )
    assert "reverses no pair" in disagreements([pop, contender("mf", 9, 8)], "watches", {})
    assert "tie" in disagreements([pop, contender("mf", 9, 7)], "watches", {})


def test_who_gains_counts_signs_and_intervals_apart():
    rows = [{"difference": d, "ci_low": d - 2, "ci_high": d + 2} for d in (-5, 0, 1, 3, 4)]
    assert about_creators(rows) == (
        "Of 5 creators, 3 got more watches and 1 got fewer; the interval excludes 0 for 2 and 1 of them."
    )
    assert "may be chance" in about_creators([{"difference": 1, "ci_low": None, "ci_high": None}])


def test_concentration_names_both_ends():
    told = about_concentration({"a": 0.5, "b": 0.2, "c": 0.91}, str)
    assert told.endswith("from 20% of exposures, in b, to 91%, in c.")


@pytest.mark.parametrize(
    ("ours", "high", "null", "words"),
    [
        (0.2, 0.3, 0.2, "does no better than history"),
        (0.1, 0.19, 0.2, "chance could explain it"),
        (0.1, 0.11, 0.2, "is nearer to real creators than history ("),
        (0.1, 0.11, None, "nothing shows that it beats"),
    ],
)
def test_creators_are_held_against_history(ours, high, null, words):
    row = {"scenario": "s", "creator": "cfd", "preference_js": ours, "preference_ci_high": high}
    row |= {"history_preference_js": null, "history_preference_ci_low": 0.18}
    assert words in against_history(row)
