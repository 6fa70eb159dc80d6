import pickle
import re
from pathlib import Path

import dagster as dg
import pytest

from pipeline.errors import InputError
from pipeline.settings.files import PRESETS, load_settings


@pytest.fixture
def pairs(load):
    """Each scenario's baseline."""

    def pairs(text):
        settings = load(f"[scenarios]\n{text}")
        return {name: settings.baseline_of(name) for name in settings.scenarios}

    return pairs


def test_lists_expand_to_their_cross_product_bare_or_nested(load):
    settings = load("""
        simulation.steps = 30
        [scenarios.a]
        click_rate = [0.1, 0.3]
        creator = "creagent"
        llm.temperature = [0, 1.5]
        ranker_options = { dimensions = [8, 16], epochs = 2 }
    """)
    assert len(settings.scenarios) == 8
    last = settings.scenarios["a+temperature=1.5+dimensions=16+click_rate=0.3"]
    assert (last.llm.temperature, last.simulation.click_rate) == (1.5, 0.3)
    assert (last.ranker_options["dimensions"], last.ranker_options["epochs"]) == (16, 2)
    assert last.simulation.steps == 30
    assert pickle.loads(pickle.dumps(settings)) == settings


def test_a_longer_list_or_another_order_renames_and_changes_nothing(load):
    def deciding(text):
        scenarios = load(f"[scenarios.a]\nworld = 'paper'\n{text}").scenarios
        return {name: scenario.deciding_settings() for name, scenario in scenarios.items()}

    before = deciding('ranker = ["mf"]\nleave_below = [0, 0.2]')
    after = deciding('simulation.leave_below = [0.4, 0.2, 0.0]\nranker = ["pop", "mf"]')
    assert len(before) == 2
    assert before == {name: after[name] for name in before}


def test_any_value_gives_a_partition_key_and_a_name_that_settings_accept(load):
    values = ["a/b|c", "x...y", "[1],\t2", "", "é", "long" * 30, "long" * 31]
    settings = load(f"[scenarios.a]\ncreator = 'creagent'\nrevision = {values}".replace("'", '"'))
    assert len(settings.scenarios) == len(values)
    dg.StaticPartitionsDefinition(list(settings.partitions()))
    assert list(
        load("".join(f'[scenarios."{n}"]\n' for n in settings.scenarios)).scenarios
    ) == list(settings.scenarios)


def test_a_setting_that_is_a_list_sweeps_only_on_a_list_of_lists(load):
    settings = load("""
        [scenarios]
        a.include_creators = ["x", "y"]
        b.include_creators = [[], ["x", "y"]]
        c = { creator = "cfd", information = "mine:Signal", information_options.sizes = [[64, 32]] }
    """)
    found = {name: s.simulation.include_creators for name, s in settings.scenarios.items()}
    assert found == {
        "a": ["x", "y"],
        "b+include_creators=empty": [],
        "b+include_creators=x_y": ["x", "y"],
        "c+sizes=64_32": [],
    }
    assert settings.scenarios["c+sizes=64_32"].information_options == {"sizes": [64, 32]}


def test_two_options_of_one_name_keep_their_tables_names(pairs):
    text = """
        a.creator = "cfd"
        a.information = "mine:Signal"
        a.information_options.epochs = [1]
        a.ranker_options.epochs = [2]
    """
    assert list(pairs(text)) == ["a+information_options.epochs=1+ranker_options.epochs=2"]


def test_a_component_that_lacks_an_option_runs_once(pairs):
    text = 'a = { ranker = ["pop", "mf"], ranker_options = { dimensions = [8, 16], epochs = 2 } }'
    assert pairs(text) == {
        "a+ranker=pop": None,
        "a+ranker=mf+dimensions=8": "a+ranker=pop",
        "a+ranker=mf+dimensions=16": "a+ranker=pop",
    }


def test_creators_that_need_no_model_run_once(pairs):
    assert pairs('a = { creator = ["creagent", "history"], model = ["x/a", "x/b"] }') == {
        "a+creator=creagent+model=x_a": None,
        "a+creator=creagent+model=x_b": "a+creator=creagent+model=x_a",
        "a+creator=history": "a+creator=creagent+model=x_a",
    }


def test_one_table_compares_components_within_each_condition(pairs):
    assert pairs('a = { ranker = ["pop", "mf"], click_rate = [0.1, 0.3] }') == {
        "a+ranker=pop+click_rate=0.1": None,
        "a+ranker=pop+click_rate=0.3": None,
        "a+ranker=mf+click_rate=0.1": "a+ranker=pop+click_rate=0.1",
        "a+ranker=mf+click_rate=0.3": "a+ranker=pop+click_rate=0.3",
    }


def test_fellows_that_are_compared_differ_in_one_setting(pairs):
    assert pairs('a = { ranker = ["pop", "mf"], creator = ["history", "cfd"] }') == {
        "a+creator=history+ranker=pop": None,
        "a+creator=history+ranker=mf": "a+creator=history+ranker=pop",
        "a+creator=cfd+ranker=pop": "a+creator=history+ranker=pop",
        "a+creator=cfd+ranker=mf": "a+creator=cfd+ranker=pop",
    }


def test_two_tables_pair_up_by_value_and_not_by_place(pairs):
    assert pairs("""
        base.click_rate = [0.1, 0.2, 0.3]
        new = { ranker = ["pop"], click_rate = [0.3, 0.1] }
        plain.ranker = "random"
    """) == {
        "base+click_rate=0.1": None,
        "base+click_rate=0.2": None,
        "base+click_rate=0.3": None,
        "new+ranker=pop+click_rate=0.3": "base+click_rate=0.3",
        "new+ranker=pop+click_rate=0.1": "base+click_rate=0.1",
        "plain": "base+click_rate=0.2",
    }


def test_conditions_are_compared_when_nothing_else_is_or_when_asked(pairs):
    alone = {"a+click_rate=0.1": None, "a+click_rate=0.2": "a+click_rate=0.1"}
    assert pairs("a.click_rate = [0.1, 0.2]") == alone
    asked = pairs('a = { click_rate = [0.1, 0.2], compare_with = "a" }\nb.ranker = "pop"')
    assert asked == alone | {"b": "a+click_rate=0.2"}


def test_compare_with_names_a_sweep_one_of_its_scenarios_or_nothing(pairs):
    assert pairs("""
        a = { ranker = ["pop", "mf"], compare_with = "a+ranker=mf" }
        b = { ranker = ["random", "mf"], creator = "cfd" }
        c = { ranker = ["random", "mf"], compare_with = "c" }
        d = { ranker = ["random", "mf"], compare_with = false }
        e.compare_with = "d+ranker=random"
    """) == {
        "a+ranker=pop": "a+ranker=mf",
        "a+ranker=mf": None,
        "b+ranker=random": "a+ranker=pop",
        "b+ranker=mf": "a+ranker=mf",
        "c+ranker=random": None,
        "c+ranker=mf": "c+ranker=random",
        "d+ranker=random": None,
        "d+ranker=mf": None,
        "e": "d+ranker=random",
    }


def test_a_teacher_is_matched_too_and_only_those_that_need_one_take_it(load):
    settings = load("""
        [scenarios]
        t = { creator = "creagent", click_rate = [0.1, 0.3] }
        s = { creator = ["history", "distilled"], teacher = "t", click_rate = 0.3 }
        u = { creator = ["history", "creagent"], adapter = "tuned", click_rate = 0.1 }
        [adapters.tuned]
        scenario = "t+click_rate=0.1"
    """)
    assert settings.lessons() == [("t+click_rate=0.3", "creator")]
    assert [s.adapter for s in settings.scenarios.values()][-2:] == [None, "tuned"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a.ranker = []", "toml: scenarios.a.ranker: the list is empty"),
        ("a.leave_below = [0, 0.1, 0.0]", "a.simulation.leave_below: values 1 and 3 would give"),
        ('a.ranker = ["mf", "popp"]', "toml: scenarios.a.ranker: 'popp' is not one of"),
        ("a.click_rate = [0.1, 7]", "a.simulation.click_rate: Input should be less than 1, not 7"),
        ("a.steps = [20, 5]", "scenarios.a.simulation: steps = 5 leaves nothing to measure"),
        ('a.ranker = [["mf"]]', "scenarios.a.ranker: Input should be a valid string"),
        ("a.seeds = [2, 3]", "scenarios.a.simulation.seeds: it changes no run's result"),
        ('a = { creator = "cfd", model = ["x/a", "x/b"] }', "a.llm.model: it changes no run's"),
        ("a.ranker_options = [{ epochs = 1 }]", "a.ranker_options: a whole table cannot be swept"),
        ('a = { ranker = ["pop", "mf"], ranker_options.dims = [1] }', "unknown key 'dims'"),
        (
            f"a = {{ creators = {list(range(1, 41))}, viewers = {list(range(1, 31))} }}",
            "40 of simulation.creators x 30 of simulation.viewers make 1,200 combinations",
        ),
        ('a.ranker = ["mf"]\n"a+ranker=mf" = {}', "a name that [scenarios.a+ranker=mf] has too"),
        (
            "a.click_rate = [0.1, 0.3]\nb.click_rate = [0.1, 0.4]",
            "scenarios.b.compare_with: no scenario of the sweep that it refers to has this one's "
            "simulation.click_rate = 0.4",
        ),
        ('a.ranker = ["mf"]\nb.compare_with = "a+mf"', "did you mean 'a+ranker=mf'?"),
        (
            'a = { creator = "creagent", model = ["x/a", "x/b"] }\nb = { creator = "distilled", teacher = "a" }',
            "scenarios.b.teacher: no scenario of the sweep",
        ),
        (
            'a = { creator = "creagent", ranker = ["mf"], adapter = "x" }',
            "scenarios.a.adapter: 'x' is not an adapter",
        ),
        ('a.ranker = ["mf"]\n[adapters.x]\nscenario = "a"', "'a' is not one scenario but a sweep"),
        ("a = {}\n[simulation]\nsteps = [20, 30]", "a list is a sweep only in a [scenarios.NAME]"),
    ],
)
def test_a_wrong_sweep_is_named_by_its_table_and_key(load, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load(f"[scenarios]\n{text}")


def test_a_swept_secret_is_not_echoed(load):
    with pytest.raises(InputError) as refusal:
        load('[scenarios.a]\napi_base = ["http://me:hunter2@localhost/v1"]')
    assert "hunter2" not in str(refusal.value)


def test_the_manuals_example_makes_the_scenarios_that_it_lists(load):
    page = (Path(__file__).parents[2] / "docs" / "compare.md").read_text()
    settings = load(re.search(r"## Sweeps.*?```toml\n(.*?)```", page, re.DOTALL)[1])
    listed = re.findall(r"^\| `(fair\+\S+)` \| (?:`(\S+)` )?\|$", page, re.MULTILINE)
    assert listed == [(name, settings.baseline_of(name) or "") for name in settings.scenarios]


@pytest.mark.parametrize(
    ("preset", "runs", "baselines"), [("lab", 88, 1), ("sensitivity", 256, 16)]
)
def test_the_grid_presets_need_no_model_and_compare_with_no_reranker(preset, runs, baselines):
    settings = load_settings(PRESETS[preset])
    settings.require_models()
    found = set(map(settings.baseline_of, settings.scenarios)) - {None}
    assert len(settings.partitions()) == runs
    assert [settings.scenarios[name].reranker for name in found] == ["none"] * baselines
