import json
import shutil
import tomllib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest

from pipeline.gates.check import failures
from pipeline.people.checks import check_prompts, check_questions
from pipeline.people.experiments import experiment_rows
from pipeline.people.loading import load_population
from pipeline.people.numbers import by_question
from pipeline.people.prediction.design import Design
from tests.model_server import ModelServer
from tests.people import measured_panel
from tests.people.test_stage import audited
from tests.projects import Folder

STUDIES = Path(__file__).parents[2] / "docs" / "studies"
NEW_TABLES = [
    *("eval.construct_fidelity", "eval.construct_comparison", "eval.experiment_effects"),
    *("eval.experiment_replication", "eval.predicted_effects"),
]


@pytest.fixture(scope="module")
def server():
    with ModelServer(measured_panel.by_the_hat) as server:
        yield server


def fill(folder, settings, **panel):
    folder.configure(settings).raw.mkdir(exist_ok=True)
    (folder.raw / "panel.csv").write_text(measured_panel.as_csv(**panel))
    (folder.raw / "codebook.csv").write_text(measured_panel.CODEBOOK)
    (folder.raw / "new.csv").write_text(measured_panel.NEW)
    return folder


def settings(server, conditions):
    return f"""
        llm = {{ model = "openai/scripted", api_base = "{server.url}" }}
        individuals.folds = 9
        [panel]
        demographics = ["region"]
        conditions = {json.dumps(conditions)}
    """


@pytest.fixture(scope="module")
def built(tmp_path_factory, server):
    """One wave. The hat is not asked, so every record has it."""
    asked = 'questions = ["outgoing", "parties", "given", "frame", "walk"]'
    folder = fill(
        Folder(tmp_path_factory.mktemp("measures")), settings(server, ["combined"]) + asked
    )
    return folder, folder.run().out


def test_peoples_effects_on_the_twin_panel_have_their_right_values(tmp_path, real_data):
    files = {
        "panel.csv": (real_data.parent / "twin_panel" / "panel.csv").read_text(),
        "codebook.csv": (STUDIES / "twin-codebook.csv").read_text(),
    }
    named = tomllib.loads((STUDIES / "twin-grounding.toml").read_text())["panel"]["demographics"]
    people = load_population(measured_panel.loaded(tmp_path, files, demographics=named), "panel")
    found = {
        row["experiment"]: (row["control_mean"], row["treatment_mean"], row["effect_size"])
        for _, row in experiment_rows(people, by_question([]))
    }
    assert found.pop("base_rate") == (
        *(pytest.approx(mean, abs=0.05) for mean in (52.2, 68.0)),
        pytest.approx(0.69, abs=0.005),
    )
    assert {name: tuple(round(each, 2) for each in own) for name, own in found.items()} == {
        "framing": (2.85, 3.84, 0.77),
        "saving": (1.26, 1.66, 0.86),
        "outcome_bias": (4.88, 5.66, 0.60),
        "allais": (1.57, 1.31, -0.55),
        "myside_bias": (4.11, 4.46, 0.26),
    }


def test_one_wave_has_accuracy_and_correlation_and_says_that_nothing_is_normalised(built):
    folder, out = built
    assert folder.rows("""
        select distinct accuracy > 0, retest, normalised_accuracy from eval.individual_fidelity
    """) == [(True, None, None)]
    assert folder.rows("select distinct metric from eval.parity") == [("accuracy",)]
    assert folder.value("select count(normalised_correlation) from eval.construct_fidelity") == 0
    for text in (out, folder.report):
        assert "one wave, so there is no retest and no normalised figure" in text


def test_numbers_are_scored_under_every_condition(built):
    folder, _ = built
    pairs = folder.rows("""
        select value, first_answer::double
        from individuals.predictions join individuals.answers using (source, person_id, question)
        where question = 'outgoing' and condition = 'direct'
    """)
    predicted, real = np.array(pairs).T
    assert set(predicted) == {2, 4}  # from the items, of which one is reversed
    found = folder.rows("""
        select condition, correlation, mean_absolute_error, undefined_reason
        from eval.construct_fidelity where question = 'outgoing' order by condition
    """)
    assert [row[0] for row in found] == ["combined", "direct", "fitted", "majority"]
    assert found[1][1:3] == pytest.approx(
        (np.corrcoef(predicted, real)[0, 1], abs(predicted - real).mean())
    )
    assert found[3][1:] == (
        None,
        pytest.approx(abs(real - real.mean()).mean()),
        "the predictions have no variance",
    )
    assert (
        folder.value("""
        select ci_high from eval.construct_comparison where (condition, baseline) = ('combined', 'majority')
    """)
        < 0
    )


def test_a_game_is_scored_only_where_the_panel_has_real_moves(built):
    folder, out = built
    assert folder.rows("""
        select question, correlation is not null, predicted_mean between 0 and 100, undefined_reason
        from eval.construct_fidelity where question in ('given', 'pot') and condition = 'direct'
    """) == [("given", True, True, None), ("pot", False, True, "nobody has answered it")]
    assert "no real moves in these games" in out


def test_agents_that_exaggerate_or_never_vary_are_shown_as_such(built):
    folder, out = built
    effects = {
        row[:2]: row[2:]
        for row in folder.rows(
            "select experiment, condition, effect_size, undefined_reason from eval.experiment_effects"
        )
    }
    assert (
        effects["walk", "direct"]
        == effects["frame", "majority"]
        == (None, "the answers have no variance")
    )
    times = effects["frame", "direct"][0] / effects["frame", "people"][0]
    assert times > 5
    assert folder.rows("""
        select experiments, undefined, same_sign, exaggeration, is_fitted_to_answers
        from eval.experiment_replication where condition = 'direct'
    """) == [(2, 1, 1, pytest.approx(times), False)]
    assert f"{times:.2f} times the size of people's" in out


def test_a_new_question_is_predicted_by_subgroup_beside_the_populations_record(built):
    folder, out = built
    found = dict(folder.rows("select subgroup, effect_size from eval.predicted_effects"))
    assert found["north"] > 2 > found[None] > 0.5 > abs(found["south"])
    said = next(line for line in out.splitlines() if "For the new question" in line)
    assert f"d = {found[None]:+.2f}" in said and "has people's sign in 1" in said


def test_the_report_has_a_forest_plot_and_a_scatter_for_each_construct(built):
    folder, _ = built
    drawn = {path.stem for path in (folder.path / "paper").glob("*.svg")}
    assert {"experiment-effects", "new-question-1"} < drawn
    assert sorted(name.split("-")[2] for name in drawn if name.startswith("construct-")) == [
        *("given", "outgoing", "parties")
    ]
    assert "&lt;b&gt;price" in folder.report and "<b>price" not in folder.report


def test_export_suppresses_small_arms_and_what_would_give_them_away(built, tmp_path):
    def exported(least):
        out = tmp_path / least
        assert (
            built[0]
            .cli("export", "--out", str(out), "--format", "parquet", "--min-group", least)
            .code
            == 0
        )
        return {name: pq.read_table(out / f"{name}.parquet").to_pylist() for name in NEW_TABLES}

    files = exported("5")
    parts = files.pop("eval.predicted_effects")
    assert not any(row["is_suppressed"] for rows in files.values() for row in rows)
    hidden = [row for row in parts if row["is_suppressed"]]
    assert len(hidden) == 2 and len(parts) == 4  # the isles, and one more to cover them
    assert {(r["subgroup"], r["control_mean"], r["control_people"]) for r in hidden} == {
        (None,) * 3
    }
    for name, rows in exported("49").items():
        assert all(
            r["is_suppressed"] or r.get("undefined") == r.get("experiments", 0) for r in rows
        ), name


@pytest.mark.slow
def test_forgetting_takes_a_person_out_of_every_table_and_then_of_every_figure(
    built, tmp_path, server
):
    folder = Folder(shutil.copytree(built[0].path, tmp_path / "copy"))
    assert "r007" in str(folder.tables(but=()))
    assert folder.cli("forget", "r007").code == 0
    assert "r007" not in str(folder.tables(but=()))
    assert not list((folder.path / "paper").glob("*.svg"))
    folder.run()
    for name in ("experiment_effects", "predicted_effects"):
        assert folder.value(f"select max(control_people + treatment_people) from eval.{name}") == 47
    assert folder.value("select max(people) from eval.construct_fidelity") == 47


def ungrouped(people, monkeypatch):
    """As if the arms of an experiment, and a scale's items and score, had not been joined."""
    questions = [replace(q, group=q.name) for q in people.questions]

    def own(fact):
        return frozenset(q.name for q in questions if fact.text.startswith(q.wording))

    records = [tuple(replace(f, groups=own(f)) for f in p.record) for p in people.people]
    return replace(
        people,
        questions=questions,
        people=[replace(p, record=r) for p, r in zip(people.people, records, strict=True)],
    )


def both_arms(people, monkeypatch):
    monkeypatch.setattr(Design, "is_put", lambda self, person, question: question.unit == "frame")
    return people


def both_new_arms(people, monkeypatch):
    monkeypatch.setattr(Design, "is_put", lambda self, person, question: question.origin == "new")
    return people


@pytest.mark.parametrize(
    ("plant", "message"),
    [
        (ungrouped, "line"),
        (both_arms, "agent of the other arm"),
        (both_new_arms, "agent of the other arm"),
    ],
)
@pytest.mark.parametrize("condition", ["direct", "full"])
def test_the_leakage_gate_covers_arms_and_scales(
    empty, server, tmp_path, monkeypatch, plant, message, condition
):
    people, conditions = measured_panel.population(tmp_path, 4), json.dumps([condition])
    assert not failures(check_prompts(audited(empty, server, conditions, people)[2]))
    [failed] = failures(
        check_prompts(audited(empty, server, conditions, plant(people, monkeypatch))[2])
    )
    assert message in failed.message.split("The first is")[1]


def test_a_new_question_without_a_model_and_an_arm_without_a_wording_are_warned_of(tmp_path):
    questions = measured_panel.population(tmp_path, 4).questions
    assert (
        "Nothing is predicted for <b>price</b>, pot"
        in check_questions(questions, asks=False)[0].message
    )
    assert check_questions(questions, asks=True) == []
    bare = [replace(question, wording=question.name) for question in questions]
    assert "only the name of 8 arms or items" in check_questions(bare, asks=True)[0].message


@pytest.mark.slow
def test_two_waves_of_numbers_alone_under_the_conditions_with_notes(empty, server):
    conditions = ["full", "summary", "demographics", "other_person", "fitted"]
    fill(
        empty,
        settings(server, conditions) + 'ignore = ["hat", "hides", "cheap", "dear"]',
        people=12,
        waves=2,
    )
    server.requests.clear()
    estimate = empty.cli("estimate").out
    assert "one wave" not in empty.run().out
    assert f" {len(server.requests):,} " in estimate
    assert empty.rows("from eval.individual_fidelity") == []
    assert empty.rows("""
        select count(*), bool_and(abs(normalised_correlation - correlation / retest_correlation) < 1e-9)
        from eval.construct_fidelity where question = 'parties'
    """) == [(6, True)]
    assert "Scales and games" in empty.report and "openai/scripted" in empty.report
