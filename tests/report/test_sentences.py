"""What the report says, on cases made by hand."""

from dataclasses import replace

import pytest

from pipeline.evaluation.sections.credible_creators import against_history
from pipeline.evaluation.sections.exposure import about_concentration
from pipeline.evaluation.sections.impact import about_creators, extremes
from pipeline.evaluation.sections.offline import Contender, disagreements
from pipeline.report.comparison import Difference
from pipeline.report.describing import differences
from pipeline.report.metrics import PLAIN, Metric, change_cell
from pipeline.report.sentences import about_metric, about_scenario, overall
from pipeline.settings.scenario import as_text
from pipeline.simulation.components import COMPONENTS

PMMF_DEFAULTS = COMPONENTS["reranker"]["pmmf"].options().model_dump()
METRICS = {
    "user_welfare": Metric("Watches", unit="count", decimals=0),
    "click_rate": Metric("Click rate", unit="share"),
    "genre_diversity": Metric("Genres seen", unit="bits"),
    "relevance_lost": Metric("Relevance lost", unit="share", direction="lower"),
    "creator_retention": Metric("Creator retention", unit="share"),
}


def row(metric, difference, margin, *, p=0.5, established=False, scenario="new"):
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
        METRICS[metric],
        difference / 2000,
    )


MIXED = [
    row("user_welfare", -100, 10, p=0.001, established=True),
    row("click_rate", 0.02, 0.019, p=0.04),
    row("genre_diversity", 0.25, 0.01, p=0.001, established=True),
    row("relevance_lost", 0, 0, p=1),
    row("creator_retention", 0.01, 0.2),
]


def test_gains_and_harms_are_told_apart_and_as_levels():
    assert [one.finding for one in MIXED] == ["worse", "unclear", "better", "identical", "unclear"]
    kept = replace(row("creator_retention", 0.09, 0.01, established=True), baseline_mean=0.905)
    lost = replace(row("relevance_lost", 0.0002, 0, established=True), baseline_mean=0.1)
    assert about_scenario([MIXED[0], MIXED[1], kept, lost]) == (
        "Better: creator retention, 90.5% to 99.5%. "
        "Worse: watches, 2,000 to 1,900 (-5.0%); relevance lost, 10.00% to 10.02%."
    )
    assert overall(MIXED) == (
        "Of 5 differences from a baseline, 2 are established after correcting for many "
        "comparisons, 2 are unclear and 1 is exactly 0 on every seed."
    )


def test_a_metric_with_no_direction_is_never_better_or_worse():
    skips = Metric("Skips", unit="count", direction=None, decimals=0)
    rows = [replace(row("click_rate", n, 1, established=True), unit=skips) for n in (100, -100)]
    assert [one.finding for one in rows] == ["higher", "lower"]
    assert about_scenario(rows[:1]) == "Higher: skips, 2,000 to 2,100 (+5.0%)."
    assert "2 are established" in overall(rows)
    told = about_metric(rows, str, {}) + skips.better
    assert "Lower in new" in told and "better" not in told.lower() and "worse" not in told.lower()


def test_one_seed_establishes_nothing():
    rows = [row("user_welfare", 900, None, p=None), row("click_rate", 0, None, p=None)]
    assert [one.finding for one in rows] == ["one seed", "one seed"]
    assert overall(rows).startswith("No difference can be established from one finished seed.")
    assert about_scenario(rows) == "One seed gives no interval for any metric."


def test_the_same_difference_on_few_seeds_is_open_and_twins_are_identical():
    steady = row("creator_retention", 0.02, 0, p=0.25)
    assert steady.finding == "unclear"
    assert about_scenario([row("click_rate", 0, 0)]) == "Every metric is identical on every seed."
    assert "none is established" in overall([steady])


def test_many_scenarios_are_told_by_metric_with_the_cheapest_gain():
    gains = {"mild": 0.05, "strong": 0.09, "harsh": -0.4}
    rows = [
        replace(
            row("creator_retention", gain, 0, established=True, scenario=name), baseline_mean=0.9
        )
        for name, gain in gains.items()
    ]
    assert about_metric(rows, str.upper, {"mild": -0.001, "strong": -0.2, "harsh": 0.1}) == (
        "Better in 2 scenarios, most in STRONG: 90.0% to 99.0%. Cheapest in MILD: 90.0% to 95.0%, "
        "with watches -0.1%. Worse in HARSH: 90.0% to 50.0%."
    )


def test_a_small_difference_is_never_rounded_to_none():
    assert [PLAIN.format(n, "+") for n in (0.0004, -4e-17, -0.0126)] == [
        "+0.0004",
        "0.000",
        "-0.013",
    ]


def test_a_group_never_loses_more_than_all_its_watches():
    group = {"baseline_mean": 10, "difference": -9, "ci_low": -14, "ci_high": -4}
    assert change_cell(PLAIN, group).interval == "-100% to -40.0%"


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


def creators(*differences):
    return [{"difference": d, "ci_low": d - 2, "ci_high": d + 2} for d in differences]


def test_only_a_loss_beyond_chance_counts_as_one():
    assert about_creators(creators(-5, -1, 1, 3, 4)) == (
        "Of 5 creators, 2 are shown to gain watches and 1 to lose."
    )
    assert "cannot show" in about_creators([{"difference": 1, "ci_low": None, "ci_high": None}])
    found = extremes({"mild": creators(-3, -1, -1, -1), "strong": creators(-9, -9, 5, 5)})
    assert found == [("Fewest", "mild"), ("Most", "strong")]


def test_a_scenario_is_described_by_what_was_set():
    baseline = {"ranker": "mf", "reranker": "none", "simulation.steps": "9"}
    ours = baseline | {
        "reranker": "pmmf",
        "reranker_options.strength": "0.37",
        "simulation.steps": "7",
    }
    ours |= as_text(
        {f"reranker_options.{k}": v for k, v in PMMF_DEFAULTS.items() if k != "strength"}
    )
    assert differences(ours, baseline) == ["re-ranker pmmf", "strength 0.37", "steps 7"]


def test_concentration_names_both_ends():
    told = about_concentration({"a": 0.5, "b": 0.2, "c": 0.91}, str)
    assert told.endswith("from 20% of exposures, in b, to 91%, in c.")


@pytest.mark.parametrize(
    ("ours", "high", "null", "words"),
    [
        (0.2, 0.3, 0.2, "does no better than history"),
        (0.3, 0.4, 0.2, "does worse than history"),
        (0.1, 0.19, 0.2, "chance could explain it"),
        (0.1, 0.11, 0.2, "is nearer to real creators than history ("),
        (0.1, 0.11, None, "nothing shows that it beats"),
    ],
)
def test_creators_are_held_against_history(ours, high, null, words):
    row = {"scenario": "s", "creator": "cfd", "preference_js": ours, "preference_ci_high": high}
    row |= {"history_preference_js": null, "history_preference_ci_low": 0.18}
    assert words in against_history(row)
