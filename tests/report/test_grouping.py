from itertools import product

from pipeline.evaluation.sections.offline import rivals
from pipeline.report.appendix import split_settings
from pipeline.report.grouping import MOST_PER_CHART, chart_groups, short_labels, sweeps_along

SIZE = {"viewers": 9, "creators": 5, "steps": 20, "warmup_steps": 2}


def swept(scenarios):
    return [
        {"scenario": name, "sweep": "grid", "key": key, "value": value}
        for name, settings in scenarios.items()
        for key, value in settings.items()
    ]


def test_a_sweep_runs_along_its_number_in_order_and_skips_what_failed():
    rows = swept(
        {
            f"{name}{strength}": {"reranker": name, "reranker_options.strength": strength}
            for name, strength in product(["mmr", "dpp"], ["10", "2", "0.5"])
        }
    )
    finished = dict.fromkeys(["mmr10", "mmr2", "mmr0.5", "dpp2"], SIZE)
    mmr, dpp = sweeps_along(rows, finished)
    assert (mmr.title, mmr.key, list(mmr.values)) == (
        "grid (mmr)",
        "strength",
        ["mmr0.5", "mmr2", "mmr10"],
    )
    assert dpp.values == {"dpp2": "2"}
    assert short_labels(rows)["dpp10"] == "grid (dpp, strength 10)"


def test_every_scenario_is_drawn_with_its_own_baseline_and_no_chart_is_crowded():
    cases = list(product(["pop", "mf"], range(20)))
    rows = swept({f"{r}{n}": {"ranker": r, "simulation.slate_size": str(n)} for r, n in cases})
    scenarios = {f"{r}{n}": SIZE | {"baseline": f"pop{n}" if r == "mf" else None} for r, n in cases}
    scenarios["small"] = SIZE | {"steps": 6, "baseline": "pop0"}
    *groups, last = chart_groups(scenarios, sweeps_along(rows, scenarios))
    assert last.scenarios == ["small"]
    assert max(len(group.scenarios) for group in groups) <= MOST_PER_CHART
    for n in range(20):
        assert sum({f"mf{n}", f"pop{n}"} <= set(group.scenarios) for group in groups) == 1


def test_shared_and_own_settings_add_up_to_each_scenarios():
    settings = {"a": {"x": 1, "y": []}, "b": {"x": 2, "y": [], "z": 0}, "c": {"x": 2, "y": [1]}}
    shared, own = split_settings(settings)
    assert shared == {"x": 2, "y": []}
    assert {name: shared | own[name] for name in own} == settings


def test_rankers_are_rivals_only_in_like_surroundings_and_twins_count_once():
    cases = [("a", "mf", "plain"), ("b", "pop", "mmr"), ("c", "pop", "plain"), ("d", "mf", "plain")]
    rows = [dict(zip(("scenario", "with_options", "surroundings"), c, strict=True)) for c in cases]
    assert rivals(rows) == [["a", "c"], ["b"]]
