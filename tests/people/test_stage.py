import json
import re
from dataclasses import replace

import dagster as dg
import numpy as np
import pandas as pd
import pytest

from pipeline.gates.check import failures
from pipeline.orchestration import automation
from pipeline.orchestration.assembly import build_definitions
from pipeline.orchestration.watch import has_unpublished_data, unbudgeted_model
from pipeline.people.asking import ask, rehearse
from pipeline.people.checks import check_prompts
from pipeline.people.plan import Inquiry
from pipeline.people.prediction import agents
from pipeline.people.prediction.conditions import CONDITIONS
from pipeline.people.prediction.design import Design
from pipeline.people.stage import audit_row
from pipeline.storage.project import Project
from tests.model_server import ModelServer, valid_reply
from tests.people import panels
from tests.projects import NO_MODEL

EVERY = json.dumps(CONDITIONS)
GSS = "age sex race degree marital childs region relig wrkstat income06 polviews partyid"


@pytest.fixture(scope="module")
def _server():
    with ModelServer() as server:
        yield server


@pytest.fixture
def server(_server):
    _server.requests.clear()
    _server.reply = valid_reply
    return _server


def settings(server, conditions=EVERY, llm=""):
    return f"""
        [llm]
        model = "openai/scripted"
        api_base = "{server.url}"
        {llm}
        [panel]
        demographics = ["region"]
        conditions = {conditions}
    """


def with_panel(folder, text, people=30):
    folder.configure(text).raw.mkdir(exist_ok=True)
    (folder.raw / "panel.csv").write_text(panels.as_csv(people))
    (folder.raw / "codebook.csv").write_text(panels.CODEBOOK)
    return folder


@pytest.mark.slow
def test_retest_and_majority_on_the_gss_panel_have_their_right_values(empty, real_data):
    panel = f'[panel]\ndemographics = {json.dumps(GSS.split())}\nconditions = ["majority"]'
    empty.configure(f'[llm]\nmodel = "none"\n{panel}').raw.symlink_to(
        real_data.parent / "gss_panel"
    )
    assert "0.775" in empty.run().out
    assert empty.rows("""
        select source, condition, round(accuracy, 3), round(retest, 3), round(normalised_accuracy, 3),
            people, questions, ci_low < 0.775 and 0.775 < ci_high
        from eval.individual_fidelity
    """) == [("panel", "majority", 0.520, 0.672, 0.775, 1551, 43, True)]
    assert empty.value("select count(distinct attribute) from eval.parity") == 12
    assert "For whom it works worst" in empty.report
    assert "stops after" not in empty.report
    assert not has_unpublished_data(Project.open(empty.path))


def audited(folder, server, conditions='["full"]', people=None):
    project = Project.open(folder.configure(settings(server, conditions)).path)
    people = people or panels.population(*panels.waves(2))
    inquiry = Inquiry(people, project.settings.panel, Design.of(people, folds=2), 10_000)
    return project, inquiry, audit_row(inquiry, ask(project, inquiry))


def test_sound_prompts_pass_when_sent_repaired_or_cached(empty, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "anything")  # which the log blanks in a record too
    server.reply = lambda body: valid_reply(body) if len(body["messages"]) > 2 else "No JSON."
    people = panels.population(*panels.waves(2), {"r0": ["I watch anything."]})
    project, inquiry, sent = audited(empty, server, EVERY, people)
    assert (sent["prompts"], sent["leaks"], sent["unaudited"]) == (len(server.requests), 0, 0)
    assert rehearse(project, inquiry) == []
    server.requests.clear()
    assert audited(empty, server, EVERY, people)[2] == sent | {"prompts": sent["prompts"] / 2}
    assert server.requests == []


def test_a_record_cut_down_by_a_servers_embeddings_passes_and_is_known_to_be_cached(empty, server):
    embedder = f'embedding_model = "openai/e"\nembedding_api_base = "{server.url}"'
    project = Project.open(empty.configure(settings(server, '["summary"]', embedder)).path)
    people = panels.population(*panels.waves(1), {"r0": [f"Day {n} was wet." for n in range(90)]})
    inquiry = Inquiry(people, project.settings.panel, Design.of(people, folds=1), 1000)
    assert len(rehearse(project, inquiry)) == 5
    assert server.requests == []
    assert ask(project, inquiry).audit.leaks == 0
    assert rehearse(project, inquiry) == []


def keep_the_group(monkeypatch):
    monkeypatch.setattr(agents, "without", lambda record, groups: list(record))


def take_notes_of_another_fold(monkeypatch):
    def swapped(self, person, task, texts):
        other = self._sheet_form(
            person, agents.Sheet(person.id, "full", 3 - self._sheet(task).fold)
        )
        return form(
            self, person, task, agents.by_author(other.purpose, self.model.fill([other])[0])
        )

    form = agents.Agents._form
    monkeypatch.setattr(agents.Agents, "_form", swapped)


def hint_in_the_system_message(monkeypatch):
    def hinted(self, person, task, texts):
        answer = person.first[self.design.questions[task.position].name]
        return replace(form(self, person, task, texts), system=f"Think of {answer}.")

    form = agents.Agents._form
    monkeypatch.setattr(agents.Agents, "_form", hinted)


@pytest.mark.parametrize(
    "plant", [keep_the_group, take_notes_of_another_fold, hint_in_the_system_message]
)
def test_a_planted_leak_fails_the_gate_also_from_the_cache(empty, server, monkeypatch, plant):
    plant(monkeypatch)
    audited(empty, server)
    server.requests.clear()
    [failed] = failures(check_prompts(audited(empty, server)[2]))
    assert "prompts hold a held-out answer" in failed.message
    assert server.requests == []


def test_a_record_made_from_the_second_wave_fails_the_gate(empty, server):
    first, second = panels.waves(2, noise=0.5)
    sound, later = panels.population(first, second), panels.population(second, second)
    mixed = [replace(a, record=b.record) for a, b in zip(sound.people, later.people, strict=True)]
    assert audited(empty, server, people=replace(sound, people=mixed))[2]["leaks"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            '[panel]\nconditions = ["majorty"]',
            "'majorty' is not a condition; did you mean 'majority'?",
        ),
        ('llm.model = "none"\npanel.conditions = ["persona"]', "'persona' needs an LLM"),
        ('[panel]\nconditions = ["demographics"]', "needs their columns"),
        ('[individuals.viewers]\nconditions = ["other_person"]\npeople = 1', "people = 2 or more"),
    ],
)
def test_wrong_settings_are_refused_before_any_work(empty, text, message):
    outcome = empty.configure(text).cli("run")
    assert (outcome.code, message in outcome.err) == (2, True)


def test_settings_for_a_panel_plan_no_scenario_and_need_a_budget_to_run_unattended(empty, server):
    project = Project.open(empty.configure(settings(server)).path)
    assert project.settings.scenarios == {}
    assert "without a budget" in unbudgeted_model(project.settings)
    paid_embedder = 'llm.embedding_model = "openai/e"\npanel.conditions = ["full"]'
    assert "openai/e" in unbudgeted_model(
        Project.open(empty.configure(paid_embedder).path).settings
    )
    assert build_definitions(empty.path).resolve_job_def("refresh").partitions_def is None
    assert not unbudgeted_model(Project.open(empty.configure(settings(server, "[]")).path).settings)


def copy_the_record(body):
    """An agent that answers with the last colour in the record, unless told to say nothing."""
    reply, prompt = json.loads(valid_reply(body)), body["messages"][1]["content"]
    if "answer" in reply and (seen := re.findall(r"^- .*\? (red|blue)$", prompt, re.MULTILINE)):
        reply["answer"] = seen[-1]
    return "" if "I say nothing." in prompt and "answer" in reply else json.dumps(reply)


@pytest.mark.slow
def test_every_condition_runs_as_estimated_and_is_compared_like_for_like(empty, server):
    server.reply = copy_the_record
    subset = 'people = 26\nquestions = ["hat", "door", "car"]'
    with_panel(empty, settings(server) + subset)
    calls = int(re.search(r"Total\s+([\d,]+)", empty.cli("estimate").out)[1].replace(",", ""))
    assert server.requests == []
    assert "on the same 78 answers of 26 people" in empty.run().out
    assert len(server.requests) == calls
    shown = "select condition, people, questions, is_subset from eval.individual_fidelity"
    assert sorted(empty.rows(shown)) == sorted(
        (name, *((30, 4, False) if name in ("fitted", "majority") else (26, 3, True)))
        for name in CONDITIONS
    )
    marks = pd.DataFrame(
        empty.rows("""
            select condition, person_id, question, answer = first_answer
            from individuals.predictions join individuals.answers using (source, person_id, question)
        """)
    ).pivot(index=[1, 2], columns=0, values=3)
    paired = empty.rows(
        "select condition, baseline, difference, ci_low, ci_high from eval.individual_comparison"
    )
    assert len(paired) == 9 + 8 + 7 + 7
    assert next(row[3] for row in paired if row[:2] == ("full", "demographics")) > 0
    for condition, baseline, difference, low, high in paired:
        both = marks[[condition, baseline]].dropna().astype(float).groupby(level=0).mean()
        gains = both[condition] - both[baseline]
        assert difference == pytest.approx(gains.mean())
        assert high - low == pytest.approx(2 * 1.96 * gains.sem(), rel=0.25)
    by_region = dict(
        empty.rows("select subgroup, accuracy from eval.subgroup_fidelity where condition = 'full'")
    )
    assert empty.value(
        "select parity_difference from eval.parity where condition = 'full' and metric = 'accuracy'"
    ) == pytest.approx(np.ptp(list(by_region.values())))

    server.requests.clear()
    (empty.raw / "interviews").mkdir()
    asked = empty.value("select min(person_id) from individuals.people where is_asked")
    (empty.raw / "interviews" / f"{asked}.txt").write_text("I say nothing.")
    (empty.raw / "interviews" / "visitor.txt").write_text("I was never surveyed.")
    assert "an interview but no answers in a panel: 1" in empty.run().err
    assert len(server.requests) < calls / 10
    assert empty.rows(
        f"select accuracy, fallbacks from eval.person_fidelity where condition = 'full' and person_id = '{asked}'"
    ) == [(0, 3)]
    assert (
        empty.value("select record_lines from individuals.people where person_id = 'visitor'") == 1
    )


@pytest.mark.slow
def test_a_leak_a_limit_or_too_many_fallbacks_publish_nothing(empty, server, monkeypatch):
    with_panel(empty, settings(server, '["full"]', "max_calls = 5"), people=3)
    assert "max_calls" in empty.cli("run").err
    assert len(server.requests) == 5
    empty.configure(settings(server, '["full"]'))
    server.reply = lambda body: ""
    assert "gave no valid reply for 12 of 12" in empty.cli("run").err
    server.reply = valid_reply
    with monkeypatch.context() as patches:
        keep_the_group(patches)
        leaked = empty.cli("run")
    assert (leaked.code, "The individuals gate failed" in leaked.err) == (1, True)
    assert not empty.warehouse.exists()
    empty.run()
    assert empty.rows("select passed, is_current from ops.checks where name like 'no held-out%'")[
        -2:
    ] == [
        (False, False),
        (True, True),
    ]


@pytest.mark.slow
def test_a_panel_alone_needs_no_settings_and_publishes_at_each_stop(empty):
    empty.raw.mkdir(parents=True)
    (empty.raw / "panel.csv").write_text(panels.as_csv(12))
    assert "up to date" in empty.cli("estimate").out
    for stage in ("clean", "sample", "profiles"):
        empty.run("--until", stage)
        assert empty.value("select count(*) from panel.respondents") == 12
    empty.run()
    assert empty.rows("select condition from eval.individual_fidelity") == [
        ("fitted",),
        ("majority",),
    ]
    assert empty.rows("select last_stage from ops.status") == [("individuals",)]
    (empty.raw / "panel.csv").rename(empty.raw / "panel.csv.tmp")
    (empty.raw / "other.csv").write_text("a,b,c\n1,2,3\n")
    assert empty.configure("[panel]").cli("run").code == 2


@pytest.mark.slow
def test_a_ui_that_was_started_before_the_panel_came_publishes_it(empty, monkeypatch):
    definitions = build_definitions(empty.path)  # with the partitions of the built-in scenarios
    with_panel(empty, '[panel]\nconditions = ["majority"]')
    monkeypatch.setattr(automation, "unfinished_delivery", lambda project: None)
    context = dg.build_sensor_context(definitions=definitions, resources=definitions.resources)
    [request] = definitions.resolve_sensor_def("raw_changed").evaluate_tick(context).run_requests
    assert definitions.resolve_job_def("refresh").execute_in_process(tags=request.tags).success
    assert empty.value("select people from eval.individual_fidelity") == 30


@pytest.mark.slow
def test_youtube_and_a_panel_are_scored_beside_scenarios_or_without_them(empty, server):
    sources = "".join(
        f"[individuals.{role}]\nconditions = {EVERY}\npeople = 3\nquestions = 2\n"
        for role in ("viewers", "creators")
    )
    with_panel(empty.fill(), settings(server, '["majority"]') + sources).run()
    counts = "select source, count(*) from eval.individual_fidelity group by all order by all"
    assert empty.rows(counts) == [("panel", 1), ("youtube_creators", 10), ("youtube_viewers", 10)]
    attributes = "select distinct attribute from eval.subgroup_fidelity where source like '%creators' order by 1"
    assert empty.rows(attributes) == [("activity",), ("channel_size",), ("main_genre",)]
    assert "social_identity" not in str(empty.rows("select distinct purpose from ops.llm_calls"))
    empty.configure(NO_MODEL).run()
    assert empty.rows(counts) == [("panel", 2)]
    assert empty.value("select count(*) from eval.comparison") == 9
    (empty.raw / "panel.csv").unlink()
    empty.run()
    assert empty.rows(counts) == []
