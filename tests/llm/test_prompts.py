import ast
from pathlib import Path

import pytest

import pipeline
from pipeline.agents.prompts import editing
from pipeline.simulation.runs.revisions import current_revisions
from pipeline.storage.project import Project
from tests.agents.minds import Script, simulation
from tests.simulation.worlds import world

SCENARIOS = """
[scenarios.rules]
creator = "history"
[scenarios.creators]
[scenarios.remembering]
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

    yield write
    editing.put_in_force({})


def test_init_keeps_the_settings_and_edits_and_untouched_files_change_nothing(edit, empty):
    edit(
        "creagent/beliefs", "\ufeff" + editing.defaults()["creagent/beliefs"].replace("\n", "\r\n")
    )
    assert current_revisions(Project.open(empty.path)) == editing.in_force() == {}
    edit("viewer/task", "Mine.")
    assert "Wrote 0 prompts" in empty.cli("init", "--prompts").out
    assert "rules" in Project.open(empty.path).settings.scenarios
    assert editing.in_force() == {"viewer/task": "Mine."}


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
    for key, text in editing.defaults().items():
        edit(key, f"{text} {{{{~}}}}")
    edit("creagent/system", "Mine, with {{braces}}.")
    Project.open(empty.path)
    model = Script(item=lambda _: {"title": "{genre} {0}"})
    agents = {"viewer": ("recagent", {"agents": 3}), "creator": ("creagent", {"memory": True})}
    list(simulation(world(steps=6, warmup_steps=0, viewers=9, creators=4), model, **agents))
    assert {request.system for request in model.of("item")} == {"Mine, with {braces}."}
    for request in model.asked:
        assert "{~}" in request.prompt
        assert "{{" not in request.prompt
        assert all("{~}" in blank.question for blank in getattr(request, "blanks", ()))
    assert any("{genre} {0}" in request.prompt for request in model.asked)


def test_no_module_takes_an_editable_text_as_it_is_imported():
    editable = {key.replace("/", ".") for key in editing.defaults()}
    taken = []
    for file in Path(pipeline.__file__).parent.rglob("*.py"):
        tree, groups = ast.parse(file.read_bytes()), {}
        for node in ast.walk(tree):
            if isinstance(node, ast.ImportFrom) and "core.prompts" in (node.module or ""):
                groups |= {alias.asname or alias.name: alias.name for alias in node.names}
                taken += [(file.name, node.module.split(".")[-1], a.name) for a in node.names]
            if isinstance(node, ast.FunctionDef):
                node.body = []
        for node in ast.walk(tree):
            if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") in groups:
                taken.append((file.name, groups[node.value.id], node.attr))
    assert not [(f, name) for f, group, name in taken if f"{group}.{name.lower()}" in editable], (
        "Read these as prompts.NAME inside a function, or list them in _FIXED in prompts/editing.py"
    )
