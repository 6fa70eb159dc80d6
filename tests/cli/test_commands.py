import csv
import io
import json
import socket
import subprocess
import sys

import pytest
import typer

from pipeline.cli.app import app
from pipeline.errors import CreatorsimError
from pipeline.llm import local_install as extra
from pipeline.privacy.secret import salts_of
from pipeline.project_files import SQL
from pipeline.settings.files import PRESETS
from pipeline.storage.project import Project
from tests.projects import NO_MODEL, with_model
from tests.youtube_server import YouTubeServer


def assert_refused(outcome, *words, code=2):
    assert outcome.code == code
    assert "Traceback" not in outcome.err
    for word in words:
        assert word in outcome.err


@pytest.mark.parametrize("example", sorted((SQL / "examples").glob("*.sql")), ids=lambda p: p.stem)
def test_example_queries_have_answers(published, example):
    outcome = published.cli("sql", example.read_text(), "--format", "json")
    assert outcome.code == 0, outcome.err
    assert json.loads(outcome.out)


def test_sql_prints_each_format(published):
    query = """select 1 as n, 0.5 as x, 'a,"b" [red]' as s, null as z, date '2021-01-02' as d"""
    assert json.loads(published.cli("sql", query, "--format", "json").out) == [
        {"n": 1, "x": 0.5, "s": 'a,"b" [red]', "z": None, "d": "2021-01-02"}
    ]
    rows = csv.reader(io.StringIO(published.cli("sql", query, "--format", "csv").out))
    assert list(rows) == [list("nxszd"), ["1", "0.5", 'a,"b" [red]', "", "2021-01-02"]]
    assert 'a,"b" [red]' in published.cli("sql", query).out


def test_sql_says_when_it_cuts_a_table_short_and_passes_on_no_escapes(published):
    outcome = published.cli("sql", "select chr(27) || '[2J' from range(1001)")
    assert "first 1,000 rows" in outcome.err
    assert "\x1b" not in outcome.out


def test_sql_refuses_clearly(published, empty):
    assert_refused(published.cli("sql", "from eval.nothing"), "nothing does not exist")
    assert_refused(published.cli("sql", "drop table eval.long_term"), "read-only")
    assert_refused(published.cli("sql", " "), "empty")
    assert_refused(empty.cli("sql", "select 1"), "no warehouse", "creatorsim run")


def test_help_and_sql_load_no_heavy_library():
    code = "import sys, pipeline.cli.app, pipeline.cli.query; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "duckdb" in loaded.split()
    assert not {"dagster", "pandas", "numba", "pydantic", "litellm"} & set(loaded.split())


def test_a_run_with_nothing_to_do_loads_none_of_the_slowest_libraries(copy):
    code = "import sys, pipeline.cli.app as c; c.app(standalone_mode=False); print(*sys.modules)"
    command = [sys.executable, "-c", code, "run", "--data", copy.path]
    loaded = set(subprocess.run(command, capture_output=True, text=True).stdout.split())
    assert "pipeline.orchestration.publish" in loaded
    assert not {"dagster", "dbt", "great_expectations", "pandas", "altair"} & loaded
    assert not {"scipy.stats", "scipy.optimize"} & loaded  # `import scipy` loads them on first use


def test_init_writes_a_preset_and_never_overwrites(empty):
    assert empty.cli("init", "--preset", "paper").code == 0
    assert empty.raw.is_dir()
    assert_refused(empty.cli("init"), "exists already")
    assert (empty.path / "creatorsim.toml").read_text() == PRESETS["paper"].read_text()
    assert_refused(empty.cli("init", "--preset", "papr"), "cocoon, cocoon-llm, conformity")


def test_wrong_input_is_refused_before_any_work(empty):
    assert_refused(empty.cli("run", "--config", "absent.toml"), "absent.toml")
    assert_refused(empty.configure("[sampel]").cli("run"), "did you mean 'sample'")
    no_model = 'llm.model = "none"\nscenarios.agents.creator = "creagent"'
    assert_refused(empty.configure(no_model).cli("run"), "'agents'", "need an LLM")
    assert not (empty.path / "work").exists()
    assert_refused(empty.configure(NO_MODEL).cli("run"), "no data files", 'source = "demo"')
    assert_refused(empty.configure(f'automation.cron = "daily"{NO_MODEL}').cli("run"), "cron")


@pytest.mark.parametrize("name", typer.main.get_command(app).commands)
def test_every_command_leaves_a_folder_from_a_later_release_alone(empty, name):
    def contents():
        return {path: path.stat().st_mtime_ns for path in [empty.path, *empty.path.rglob("*")]}

    (empty.path / "work").mkdir(parents=True)
    (empty.path / "work" / "format_version").write_text("2")
    before = contents()
    assert_refused(empty.cli(name), "format 2", "Upgrade", code=1)
    assert contents() == before


def test_a_deployment_refuses_a_later_format_before_it_reads_the_settings(empty):
    (empty.configure("[from_a_later_release]").path / "work").mkdir()
    (empty.path / "work" / "format_version").write_text("2")
    with pytest.raises(CreatorsimError, match="format 2"):
        Project.open(empty.path)
    (empty.path / "work" / "format_version").write_text("")
    assert_refused(empty.cli("run"), "format_version is damaged", code=1)


def test_without_the_extra_the_demo_leaves_its_llm_out_and_settings_are_refused(empty, monkeypatch):
    monkeypatch.setattr(extra, "find_spec", lambda name: None)
    project = Project.open(empty.path)
    assert "creagent" in project.left_out
    assert {"today", "proven_creators"} <= project.settings.scenarios.keys()
    assert {llm.model for llm in extra.models_in_use(project.settings)} <= {"none"}
    empty.cli("init")
    assert_refused(empty.cli("run"), "needs torch", "Install them: ", 'model = "none"')
    assert not (empty.path / "work").exists()


def test_ui_refuses_a_port_in_use_and_a_path_that_dagster_misreads(empty, copy):
    assert_refused(copy.cli("ui"), "bracket")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert_refused(empty.cli("ui", "--port", str(taken.getsockname()[1])), "--port")


@pytest.mark.slow
def test_estimate_asks_no_model_and_comes_near_the_real_calls(copy, model):
    copy.configure(with_model(model.url, 'revision = "new"').replace("steps = 6", "steps = 30"))
    [total] = [line for line in copy.cli("estimate").out.splitlines() if "Total" in line]
    assert model.requests == []
    assert "unknown" in total  # a price that is not known is not 0
    copy.run()
    assert int(total.split()[1]) == pytest.approx(len(model.requests), rel=0.25)


@pytest.mark.slow
def test_a_spent_budget_stops_the_run_and_the_next_goes_on(copy, model):
    copy.configure(with_model(model.url, 'revision = "new"\nmax_calls = 40'))
    assert_refused(copy.cli("run"), "max_calls", code=1)
    assert len(model.requests) == 40
    copy.configure(with_model(model.url, 'revision = "new"')).run()
    bodies = [json.dumps(body, sort_keys=True) for body in model.requests]
    assert len(bodies) == len(set(bodies))


@pytest.mark.slow
def test_collected_files_reach_a_sample_and_the_key_reaches_no_file(empty, monkeypatch):
    with YouTubeServer() as server:
        empty.configure(f'collect.api_base = "{server.url}"')
        assert_refused(empty.cli("collect", *server.handles), "YOUTUBE_API_KEY")
        monkeypatch.setenv("YOUTUBE_API_KEY", server.key)
        assert_refused(empty.cli("collect", "not a channel"), "neither a channel id")
        assert "4 channels, 32 videos" in empty.cli("collect", *server.handles).out
        assert "0 videos and 0 comments" in empty.cli("collect", *server.handles).out
    empty.run("--until", "sample")
    ids = {comment for (comment,) in empty.rows("select comment_id from clean.comments")}
    salts = salts_of(Project.open(empty.path))
    assert ids == {salts.salted(f"comment:{each}") for each in server.comment_ids()}
    assert empty.rows("select users, creators from eval.dataset_stats where dataset = 'small'") == [
        (24, 4)
    ]
    files = [path for path in empty.path.rglob("*") if path.is_file()]
    assert not [path for path in files if server.key.encode() in path.read_bytes()]
