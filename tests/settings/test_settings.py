import re
from pathlib import Path

import pytest

from pipeline.errors import InputError
from pipeline.settings.files import PRESETS, load_settings

ROOT = Path(__file__).parents[2]


def test_an_empty_file_gives_a_year_in_the_fitted_world_with_no_model(load):
    settings = load("")
    [(name, scenario)] = settings.scenarios.items()
    rules = scenario.simulation
    assert (name, scenario.creator, scenario.ranker) == ("baseline", "calibrated", "mf")
    assert scenario.is_fitted and not scenario.needs_llm
    assert (rules.steps, rules.creators, rules.viewers, rules.seeds) == (365, "all", 1500, 8)
    assert (settings.sample.max_creators, settings.sample.max_users) == (643, 1571)


def test_each_scenario_takes_its_own_worlds_keys_and_defaults(load):
    settings = load("""
        simulation = { leave_below = 0.5, exit_response = 0.1 }
        scenarios = { a = {}, b.world = "paper" }
    """)
    fitted, paper = (scenario.simulation for scenario in settings.scenarios.values())
    assert (fitted.exit_response, fitted.steps, hasattr(fitted, "leave_below")) == (0.1, 365, False)
    assert (paper.leave_below, paper.steps, paper.creators, paper.seeds) == (0.5, 110, 50, 3)
    with pytest.raises(InputError, match='leave_below needs world = "paper"'):
        load("simulation.leave_below = 0.5")


def test_a_scenario_overrides_keys_bare_or_in_a_table(load):
    settings = load("""
        llm = { model = "openai/a", concurrency = 3 }
        simulation = { steps = 20, seeds = 1 }
        scenarios.first = { model = "openai/b", seeds = 2 }
        scenarios.second = { simulation.steps = 30, ranker_options.dimensions = 8 }
    """)
    first, second = settings.scenarios.values()
    assert (first.llm.model, first.llm.concurrency, first.simulation.steps) == ("openai/b", 3, 20)
    assert (second.llm.model, second.simulation.steps) == ("openai/a", 30)
    assert second.ranker_options["dimensions"] == 8
    assert list(settings.partitions()) == ["first/seed-0", "first/seed-1", "second/seed-0"]


def test_the_baseline_is_the_first_scenario_unless_another_or_none_is_named(load):
    settings = load('[scenarios]\na = {}\nb = {}\nc.compare_with = "b"\nd.compare_with = false')
    assert [settings.baseline_of(name) for name in "abcd"] == [None, "a", "b", None]


def test_only_settings_that_change_a_result_decide_a_run(load):
    def deciding(text):
        return load(f"[scenarios.a]\n{text}").scenarios["a"].deciding_settings()

    plain = deciding("")
    assert deciding('creator = "creagent"\nrevision = "b"') != deciding('creator = "creagent"')
    assert deciding("seeds = 9\nconcurrency = 2\nranker_options.dimensions = 16") == plain
    for change in ("steps = 50", "viewer_activity = 0.3", "ranker_options.dimensions = 8"):
        assert deciding(change) != plain
    assert deciding('creator = "history"\nmodel = "x/y"') == deciding('creator = "history"')


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[simulaton]", "unknown key 'simulaton'; did you mean 'simulation'?"),
        ("[sample]\nmax_user = 3", "sample: unknown key 'max_user'; did you mean 'max_users'?"),
        ("[scenarios.a]\nstep = 3", "unknown key 'step' in [scenarios.a]; did you mean 'steps'?"),
        ('[scenarios.a]\nranker = "popp"', "scenarios.a.ranker: 'popp' is not one of"),
        ("[scenarios.a]\nranker_options.dims = 3", "did you mean 'dimensions'?"),
        ("[scenarios.a]\nranker_options.epochs = 0", "ranker_options.epochs: Input should be"),
        ('[scenarios.a]\ncompare_with = "a"', "'a' is not another scenario"),
        ('[scenarios."a|b"]', "'a|b' is no scenario name"),
        ("[scenarios.real]", "names the real creators' rows"),
        ('[scenarios.a]\ncreator = "distilled"', "need a teacher"),
        (
            '[scenarios]\na.creator = "cfd"\nb = { creator = "distilled", teacher = "a" }',
            "'a' must have LLM creators",
        ),
        ('[scenarios.a]\ncreator = "history"\ninformation = "audience"', "history creators ignore"),
        ('[scenarios.a]\ncreator = "creagent"\nadapter = "b"', "'b' is not an adapter"),
        ('llm.model = "openai/x"\nadapters.b.scenario = "baseline"', "on a local/ model"),
        ("[scenarios]", "scenarios: Dictionary should have at least 1 item"),
        ("[simulation]\nsteps = 5", "steps = 5 leaves nothing to measure after warmup_steps = 10"),
        ("[simulation]\nseeds = 0", "simulation.seeds: Input should be greater than or equal to 1"),
        ('[simulation]\nviewers = "most"', "simulation.viewers: should be a whole number from 1"),
        ('[simulation]\nsteps = "20"', "simulation.steps: Input should be a valid integer"),
        ("[simulation\n", "is not valid UTF-8 TOML"),
    ],
)
def test_a_wrong_setting_is_named(load, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load(text)


@pytest.mark.parametrize(
    "path",
    [
        *PRESETS.values(),
        ROOT / "data" / "creatorsim.example.toml",
        *sorted(ROOT.glob("docs/studies/*.toml")),
    ],
)
def test_shipped_settings_load_and_compare_something(path):
    settings = load_settings(path)
    is_study = settings.asks_about_individuals or any(s.study for s in settings.scenarios.values())
    is_forecast = "supply" in settings.model_fields_set
    assert is_study or is_forecast or any(map(settings.baseline_of, settings.scenarios))
