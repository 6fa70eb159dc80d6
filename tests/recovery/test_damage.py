"""Damaged files, changed gates, and plug-ins that crash or hang."""

import os
import shutil
from pathlib import Path
from unittest.mock import patch

import duckdb
import pytest

from pipeline import api
from pipeline.errors import RunError
from pipeline.gates.check import failures
from pipeline.llm.budget import LimitReachedError
from pipeline.orchestration.receipts import make_runs, run_stage
from pipeline.storage import repair
from pipeline.storage.database import load_parquet
from pipeline.storage.project import Project
from pipeline.storage.repair import connect_or_start_afresh
from tests.model_server import valid_reply
from tests.projects import NO_MODEL, with_model

BROKEN = """
import os, time

class Crashes:
    def __init__(self, platform):
        os._exit(9)

    def fit(self, *_): ...
    def score(self, *_): ...

class Hangs(Crashes):
    def __init__(self, platform):
        time.sleep(3600)

class Raises(Crashes):
    def __init__(self, platform): ...
    def score(self, *_):
        return 1 / 0

class Sound(Raises):
    def score(self, viewers, items, *_):
        return [[0.0] * len(items)] * len(viewers)
"""


def halve(file):
    os.truncate(file, file.stat().st_size // 2)


def failed_runs(folder):
    project = Project.open(folder.path)
    for name in ("profiles", "models"):
        run_stage(project, name)
    outcomes = make_runs(project)
    return {o.partition: failures(o.checks)[0].message for o in outcomes if failures(o.checks)}


@pytest.mark.slow
def test_damaged_files_are_named_and_made_again_with_no_call(copy, model, published):
    work = copy.path / "work" / "real"
    runs = dict(copy.rows("select scenario || seed, run_id from sim.runs"))
    damaged = [
        work / "runs" / runs["pop0"] / "impressions.parquet",
        work / "runs" / runs["pop1"] / "run.json",
        work / "runs" / runs["agents0"] / "agents.parquet",  # one that not every run has
    ]
    for file in (*damaged[:2], copy.path / "report.html", work / "history/000001/summary.parquet"):
        halve(file)
    damaged[2].unlink()
    said = copy.run().err
    assert [file for file in damaged if f"{file} is damaged or gone" not in said] == []
    assert "000001 is damaged, so it is written again" in said
    assert (copy.tables(), model.requests) == (published.tables(), [])

    whole = copy.report
    halve(copy.path / "report.html")
    assert "the report or paper/ is damaged" in copy.run().err
    assert len(copy.report) == len(whole)


@pytest.mark.parametrize("kept", [0, 0.0001, 0.3, 0.6, 0.9, 0.99, 1])
def test_a_build_database_is_dropped_if_any_of_its_tables_is_cut_off(published, tmp_path, kept):
    path = tmp_path / "build.duckdb"
    shutil.copy(published.path / "work" / "real" / "build.duckdb", path)
    os.truncate(path, int(path.stat().st_size * kept))
    with connect_or_start_afresh(path) as connection:
        names = connection.execute("select schema_name, table_name from duckdb_tables()").fetchall()
        for schema, name in names:
            connection.sql(f"from {schema}.{name}").to_arrow_table()
    assert names or kept < 1


def test_a_command_looks_for_damage_once(copy, monkeypatch):
    looks = []
    monkeypatch.setattr(repair, "_is_cut_short", lambda *_: looks.append(1))
    (copy.path / "report.html").unlink()
    copy.run()
    assert len(looks) == 1
    api.compare(copy.path)
    assert len(looks) == 2


def test_a_changed_gate_is_applied_to_stored_runs_without_simulating(copy, model):
    def settings(most):
        own = with_model(model.url).replace("steps = 6", "steps = 5\nranker = 'pop'")
        return f"gates.max_fallback_share = {most}{own}"

    model.reply = lambda body: "no"
    assert failed_runs(copy.configure(settings(1))) == {}
    model.reply = valid_reply
    model.requests.clear()
    [(partition, reason)] = failed_runs(copy.configure(settings(0.1))).items()
    assert (partition, "no valid reply" in reason) == ("agents/seed-0", True)
    project = Project.open(copy.path)
    run_stage(project, "simulate")
    with project.database() as connection:
        held_back = "select scenario from sim.runs where status = 'failed'"
        assert connection.execute(held_back).fetchall() == [("agents",)]
    assert failed_runs(copy.configure(settings(1))) == {}
    assert model.requests == []


@pytest.mark.parametrize(
    ("name", "seconds", "words"),
    [
        pytest.param("Crashes", 600, "Its process died", marks=pytest.mark.slow),
        ("Hangs", 1, "broken:Hangs may hang"),
    ],
)
def test_a_plug_in_that_crashes_or_hangs_fails_alone_with_one_worker(
    copy, model, name, seconds, words
):
    (copy.path / "broken.py").write_text(BROKEN)
    copy.configure(
        f"execution = {{ workers = 1, max_step_seconds = {seconds} }}{with_model(model.url)}"
        f"[scenarios.broken]\ncreator = 'history'\nranker = 'broken:{name}'\nseeds = 1\n"
        f"[scenarios.with_llm]\ncreator = 'creagent'\ncreators = 8\nranker = 'broken:{name}'\nseeds = 1\n"
        "[scenarios.sound]\ncreator = 'history'\nranker = 'random'\nseeds = 1\n"
    )
    failed = {partition: words in reason for partition, reason in failed_runs(copy).items()}
    assert failed == {"broken/seed-0": True, "with_llm/seed-0": True}


@pytest.mark.slow
def test_a_plug_ins_process_has_the_edited_prompts_the_budget_and_the_log(copy, model):
    def settings(ranker, llm=""):
        return with_model(model.url, llm) + f"ranker = 'broken:{ranker}'\n"

    (copy.path / "broken.py").write_text(BROKEN)
    copy.cli("init", "--prompts")
    (copy.path / "prompts" / "creagent" / "system.txt").write_text("My own words.")
    with pytest.raises(LimitReachedError):
        failed_runs(copy.configure(settings("Sound", "max_calls = 2")))
    assert ["My own words." in str(request) for request in model.requests] == [True, True]
    assert failed_runs(copy.configure(settings("Sound"))) == {}
    with patch("pipeline.simulation.runs.processes._log.log") as log:
        assert list(failed_runs(copy.configure(settings("Raises")))) == ["agents/seed-0"]
    assert "return 1 / 0" in str(log.call_args_list)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (
            "[scenarios.a]\nseeds = 10000\nranker = ['pop', 'mf', 'random']",
            "30,000 runs, and the most is 20,000",
        ),
        ("simulation.steps = 10001", "steps"),
        ("simulation.slate_size = 1001", "slate_size"),
        ('[scenarios."a...b"]', "no scenario name"),  # Dagster would take it for a range
    ],
)
def test_settings_past_a_limit_are_refused_before_any_work(empty, settings, words):
    outcome = empty.configure(settings).cli("run")
    assert (outcome.code, words in outcome.err) == (2, True), outcome.err
    assert not (empty.path / "work").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "seconds", "words"),
    [("Crashes", 600, "Its process died"), ("Hangs", 1, "broken:Hangs may hang")],
)
def test_the_world_is_not_fitted_if_its_plug_in_crashes_or_hangs(copy, name, seconds, words):
    (copy.path / "broken.py").write_text(BROKEN)
    fitted = NO_MODEL.replace('"paper"', '"fitted"')
    copy.configure(
        f"execution.max_step_seconds = {seconds}" + fitted.replace('"pop"', f'"broken:{name}"')
    )
    project = Project.open(copy.path)
    with pytest.raises(RunError, match=words):
        run_stage(project, "world")
    assert list(project.runs.folder.glob(".*")) == []


def test_only_new_runs_are_read_until_one_is_dropped_or_made_again(copy):
    def loaded(run_ids, release="this"):
        with patch("pipeline.simulation.runs.store.load_parquet", wraps=load_parquet) as load:
            store.load(connection, run_ids, release)
        steps = connection.execute("select run_id, step from sim.steps").fetchall()
        assert sorted(steps) == copy.rows(
            f"select run_id, step from sim.steps where run_id in {run_ids} order by all"
        )
        return sorted({Path(f).parent.name for call in load.call_args_list for f in call.args[2]})

    store = Project.open(copy.path).runs
    a, b, c, *_ = (run["run_id"] for run in store.finished())
    with duckdb.connect() as connection:
        assert loaded([a]) == [a]
        assert loaded([a, b, c]) == [b, c]
        assert loaded([a, b]) == [a, b]
        os.utime(store.folder / a, (0, 0))
        assert loaded([a, b]) == [a, b]
        assert loaded([a, b]) == []
        assert loaded([a, b], "next") == [a, b]
