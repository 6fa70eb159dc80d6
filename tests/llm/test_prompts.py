import ast
import pickle
import tomllib
from pathlib import Path

import pytest

import pipeline
from pipeline.agents.prompts import wording
from pipeline.errors import InputError
from pipeline.simulation.runs.job import simulation_of
from pipeline.simulation.runs.plan import plan_runs
from pipeline.simulation.runs.revisions import current_revisions
from pipeline.storage.project import Project
from tests.agents.minds import Script, simulation
from tests.projects import with_model
from tests.simulation.worlds import world

GROUPS = {key.partition("/")[0] for key in wording.defaults()}
SCENARIOS = """
[scenarios.rules]
creator = "history"
[scenarios.creators]
creator = "creagent"
[scenarios.remembering]
creator = "creagent"
creator_options.memory = true
[scenarios.viewers]
creator = "history"
viewer = "llm"
"""


@pytest.fixture
def edit(empty):
    assert empty.configure(SCENARIOS).cli("init", "--prompts").code == 0

    def write(key, text):
        (empty.path / "prompts" / f"{key}.txt").write_bytes(text.encode())

    return write


def test_init_keeps_the_settings_and_edits_and_untouched_files_change_nothing(edit, empty):
    edit(
        "creagent/beliefs", "\ufeff" + wording.defaults()["creagent/beliefs"].replace("\n", "\r\n")
    )
    project = Project.open(empty.path)
    assert current_revisions(project) == project.wording.edits == {}
    edit("viewer/task", "Mine.")
    assert "Wrote 0 prompts" in empty.cli("init", "--prompts").out
    assert "rules" in Project.open(empty.path).settings.scenarios
    assert Project.open(empty.path).wording.edits == {"viewer/task": "Mine."}


@pytest.mark.parametrize(
    ("key", "expected"),
    [
        ("creagent/system", ["creators", "remembering"]),
        ("memory/gist", ["remembering"]),
        ("viewer/task", ["viewers"]),
        ("interviewer/system", []),
    ],
)
def test_an_edit_enters_the_ids_of_only_the_runs_that_use_it(edit, empty, key, expected):
    edit(key, "Other words.")
    assert list(current_revisions(Project.open(empty.path))) == expected


@pytest.mark.parametrize(
    ("key", "text", "words"),
    [
        ("creagent/profile", "{nonsense}", "unknown variable {nonsense}. It may use {profile}"),
        ("creagent/profile", "{profile.__class__}", "unknown variable"),
        ("creagent/profile", "{profile:>999999999}", "unknown variable"),
        ("creagent/system", "{profile}", "It takes none"),
        ("creagent/system", "a { b", "has a brace"),
        ("creagent/system", "\n", "is empty"),
        ("creagent/sytem", "Words.", "did you mean 'creagent/system'"),
    ],
)
def test_a_faulty_file_is_refused_by_name_before_any_work(edit, empty, key, text, words):
    edit(key, text)
    outcome = empty.cli("run")
    said = "".join(outcome.err.split())
    assert outcome.code == 2
    assert f"{key}.txt" in said
    assert words.replace(" ", "") in said


def test_every_edited_text_reaches_the_model_with_data_left_as_text(edit, empty):
    for key, text in wording.defaults().items():
        edit(key, f"{text} {{{{~}}}}")
    edit("creagent/system", "Mine, with {{braces}}.")
    edited = Project.open(empty.path).wording
    model = Script(item=lambda _: {"title": "{genre} {0}"})
    agents = {"viewer": ("recagent", {"agents": 3}), "creator": ("creagent", {"memory": True})}
    list(
        simulation(
            world(steps=6, warmup_steps=0, viewers=9, creators=4), model, wording=edited, **agents
        )
    )
    assert {request.system for request in model.of("item")} == {"Mine, with {braces}."}
    for request in model.asked:
        assert "{~}" in request.prompt
        assert "{{" not in request.prompt
        assert all("{~}" in blank.question for blank in getattr(request, "blanks", ()))
    assert any("{genre} {0}" in request.prompt for request in model.asked)


def own_prompts(empty, key, text, scenario='creator = "creagent"'):
    (empty.path / "needy" / key).parent.mkdir(parents=True, exist_ok=True)
    (empty.path / "needy" / f"{key}.txt").write_text(text)
    empty.configure(f'{SCENARIOS}[scenarios.needy]\nprompts = "needy"\n{scenario}')
    return Project.open(empty.path)


def test_two_scenarios_of_one_process_are_asked_in_their_own_words(copy, model):
    (copy.path / "needy" / "creagent").mkdir(parents=True)
    (copy.path / "needy" / "creagent" / "system.txt").write_text("You need the income.")
    copy.configure(with_model(model.url))
    agents = tomllib.loads(with_model(model.url))["scenarios"]["agents"]
    changes = {"scenarios": {"needy": agents | {"prompts": "needy"}, "again": agents}}
    project = pickle.loads(pickle.dumps(Project.open(copy.path, changes=changes)))  # as to a worker
    with project.database() as connection:
        runs = plan_runs(connection, project)
    list(simulation_of(project, runs["needy/seed-0"]))
    assert {body["messages"][0]["content"] for body in model.requests} == {"You need the income."}
    model.requests.clear()
    list(simulation_of(project, runs["again/seed-0"]))
    assert model.requests == []  # in our words, each reply was paid for already


def test_a_scenarios_prompts_lie_over_the_shared_ones_and_enter_only_its_ids(edit, empty):
    edit("creagent/system", "Shared.")
    edit("creagent/direction", "Shared?")
    project = own_prompts(empty, "creagent/system", wording.defaults()["creagent/system"])
    assert project.wording_of("needy").edits == {"creagent/direction": "Shared?"}
    before = current_revisions(project)
    after = current_revisions(own_prompts(empty, "creagent/system", "Mine."))
    assert [name for name in after if after[name] != before[name]] == ["needy"]


@pytest.mark.parametrize(
    ("key", "scenario", "words"),
    [
        ("system", 'creator = "creagent"', "needy holds no prompt"),
        ("profiles/system", 'creator = "creagent"', "edit it under prompts/"),
        ("creagent/system", 'creator = "history"', "prompts needs creagent creators"),
        ("creagent/system", 'fork_from = "creators"\nfork_at = 30', "cannot change prompts"),
    ],
)
def test_a_scenarios_prompts_that_would_do_nothing_are_refused(edit, empty, key, scenario, words):
    with pytest.raises(InputError, match=words):
        own_prompts(empty, key, "Mine.", scenario)


def test_no_code_reads_an_editable_text_from_its_module():
    editable = {key.replace("/", ".") for key in wording.defaults()}
    taken = []
    for file in Path(pipeline.__file__).parent.rglob("*.py"):
        if "agents.prompts" not in (source := file.read_text(encoding="utf-8")):
            continue
        nodes, groups = list(ast.walk(ast.parse(source))), {}
        for node in nodes:
            if isinstance(node, ast.ImportFrom) and "agents.prompts" in (node.module or ""):
                groups |= {alias.asname or alias.name: alias.name for alias in node.names}
                taken += [(file.name, node.module.split(".")[-1], a.name) for a in node.names]
        attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
        for node in attributes:  # mypy does not see through a Wording
            if (group := getattr(node.value, "attr", "")) in GROUPS and node.attr.isupper():
                assert hasattr(getattr(wording.OURS, group), node.attr), (file, node.attr)
        names = {node.value for node in attributes if node.attr == "name"}  # a blank's is fixed
        taken += [
            (file.name, groups[node.value.id], node.attr)
            for node in attributes
            if getattr(node.value, "id", "") in groups and node not in names
        ]
    assert len(taken) > 50
    assert not [(f, name) for f, group, name in taken if f"{group}.{name.lower()}" in editable], (
        "Read these from a Wording, or list them in _FIXED in prompts/wording.py"
    )
