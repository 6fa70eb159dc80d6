"""What the report says, on cases made by hand."""

from types import SimpleNamespace

import pytest

from pipeline.evaluation.sections.credible_creators import against_history
from pipeline.evaluation.sections.exposure import about_concentration
from pipeline.evaluation.sections.impact import about_creators, losers, relative_to_baseline
from pipeline.evaluation.sections.offline import Contender, disagreements
from pipeline.report.describing import differences
from pipeline.report.metrics import PLAIN, Metric, relative_cell
from pipeline.report.verdicts import Verdicts
from pipeline.settings.scenario import as_text
from pipeline.simulation.components import COMPONENTS

PMMF_DEFAULTS = COMPONENTS["reranker"]["pmmf"].options().model_dump()


def decided(name, verdict, **more):
    return {"scenario": name, "verdict": verdict, "is_judged": True, "is_control": False} | more


TWIN = decided("twin", "open", is_control=True)


@pytest.mark.parametrize(
    ("rows", "headline"),
    [
        ([decided("a", "ship"), decided("b", "hold"), TWIN], "Ship a. Hold: b."),
        ([decided("a", "ship"), decided("b", "ship")], "Ship a. Also fit to ship: b."),
        ([decided(name, "open") for name in "abc"], "Ship nothing yet. Open: 3 candidates."),
        ([decided("a", "hold"), TWIN], "Ship nothing. Hold: a."),
        ([decided("a", "open", is_judged=False)], "No verdict: a cannot be judged."),
        ([TWIN], "Nothing to ship: no scenario's results differ from its baseline's."),
    ],
)
def test_the_headline_says_what_to_do_and_leaves_controls_out(rows, headline):
    assert Verdicts(rows).headline == headline


@pytest.mark.parametrize(
    ("unit", "before", "after", "text"),
    [
        ("count", 2000, 1900, "-5.0%"),
        ("count", 2, 3, "from 2.0 to 3.0"),
        ("count", 20, 10274, "from 20.0 to 10,274.0"),
        ("share", 0.0002, 0.004, "from 0.0% to 0.4%"),
        ("share", 0, 0.1, "from 0.0% to 10.0%"),
        ("share", 0, 0, "0%"),
    ],
)
def test_a_base_too_small_for_a_percentage_gets_its_levels(unit, before, after, text):
    row = {"baseline_mean": before, "mean": after, "seeds": 1, "ci_low": None, "ci_high": None}
    change = after / before - 1 if before else None
    assert relative_cell(Metric(unit=unit), row | {"change": change}).text == text


def test_a_small_difference_is_never_rounded_to_none():
    assert [PLAIN.format(n, "+") for n in (0.0004, -4e-17, -0.0126)] == [
        "+0.0004",
        "0.000",
        "-0.013",
    ]


def test_a_group_never_loses_more_than_all_its_watches_and_a_tiny_one_has_no_percentage():
    group = {"grouped_by": "size", "label": "small", "creators": 9, "baseline_mean": 10}
    found = relative_to_baseline(group | {"difference": -9, "ci_low": -14, "ci_high": -4})
    assert (found["ci_low"], found["ci_high"], found["is_small"]) == (-1, -0.4, False)
    tiny = group | {"baseline_mean": 0.1, "difference": 51, "ci_low": 40, "ci_high": 62}
    assert relative_to_baseline(tiny)["is_small"]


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
    noisy, shown = ({"title": name, "baseline_mean": 500} for name in ("noisy", "shown"))
    rows = [noisy | {"difference": -90, "ci_low": -200, "ci_high": 20}, shown | creators(-5)[0]]
    table = losers(SimpleNamespace(impacts={"new": rows}, label=str), ["new"], "creators", 5)
    assert [row[0] for row in table.rows] == ["shown"]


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
