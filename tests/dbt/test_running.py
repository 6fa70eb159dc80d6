"""dbt as the stages run it, and as an analyst does."""

import json
import os
import shutil

import pytest

from pipeline.errors import CreatorsimError
from pipeline.orchestration.publish import publish
from pipeline.orchestration.receipts import GateError, run_stage, status_of
from pipeline.storage.database import connect, scalar
from pipeline.storage.dbt import build_models, run_dbt
from pipeline.storage.project import Project

AMBIENT = {
    "DBT_TARGET": "prod",
    "DBT_PROFILE": "theirs",
    "DBT_EMPTY": "true",
    "DBT_ENGINE_EMPTY": "true",
    "DBT_ENGINE_UNHEARD_OF": "1",
    "DBT_PROJECT_DIR": "nowhere",
    "DBT_RESOURCE_TYPES": "seed",
    "DBT_DEFER": "true",
    "DBT_LOG_FORMAT": "nonsense",
}


@pytest.fixture
def database(published, tmp_path):
    return shutil.copyfile(published.path / "work/real/build.duckdb", tmp_path / "build.duckdb")


def test_another_projects_variables_change_nothing(database, published, monkeypatch):
    for name, value in AMBIENT.items():
        monkeypatch.setenv(name, value)
    before = dict(os.environ)
    with connect(database) as connection:
        connection.execute("drop table small_youtube.users")
        results = build_models(database, ["users"])
        users = connection.execute("from small_youtube.users order by all").fetchall()
    assert {result.status for result in results} == {"success", "pass"}
    assert users == published.rows("from small_youtube.users order by all") != []
    assert dict(os.environ) == before


def test_a_model_that_fails_is_named_with_its_cause(database):
    with connect(database) as connection:
        connection.execute("alter table inputs.sample_settings drop column max_creators")
    with pytest.raises(CreatorsimError, match=r"(?s)model int_capped_interactions.*max_creators"):
        build_models(database, ["int_capped_interactions"])


def test_data_tests_find_repeated_and_missing_keys_and_dangling_ids(database):
    with connect(database) as connection:
        connection.execute("""
            insert into small_youtube.items from small_youtube.items limit 1;
            delete from small_youtube.creators where draw_order = 1;
            update eval.long_term set seed = null where rowid = 0
        """)
    results = run_dbt(
        database,
        "test",
        "--select",
        "test_type:data",
        "--exclude",
        "tag:person_scores tag:group_scores",
    ).result
    failed = {result.node.name for result in results if result.status != "pass"}
    assert failed == {"items_key", "items_refer_to_creators", "long_term_key"}


def test_a_failed_data_test_publishes_nothing(copy):
    project = Project.open(copy.path)
    with project.database() as connection:
        connection.execute("""
            insert into private.viewer_metrics from private.viewer_metrics limit 1;
            delete from private.receipts where stage = 'evaluate'
        """)
    with pytest.raises(GateError, match="The dbt test period_values_key failed"):
        run_stage(project, "evaluate")
    with pytest.raises(CreatorsimError, match="The evaluate stage has not passed"):
        publish(project)


def test_an_analyst_runs_every_unit_and_data_test_and_generates_the_docs(copy):
    project = Project.open(copy.path)
    before, target = status_of(project).passed, project.folder.work / "dbt" / "target"
    assert copy.cli("dbt", "test").code == 0
    results = json.loads((target / "run_results.json").read_bytes())["results"]
    assert {result["status"] for result in results} == {"pass"}
    assert sum(result["unique_id"].startswith("unit_test") for result in results) >= 25
    assert copy.cli("dbt", "docs", "generate", "--no-compile").code == 0
    assert "model.creatorsim.viewer_metrics" in (target / "catalog.json").read_text()
    assert status_of(project).passed == before


@pytest.mark.slow
def test_what_an_analyst_builds_is_not_published_until_it_is_built_again(copy):
    project = Project.open(copy.path)
    before = status_of(project).passed
    assert copy.cli("dbt", "build", "--select", "replies", "--empty").code == 0
    with project.database() as connection:
        assert scalar(connection, "select count(*) from small_youtube.replies") == 0
    with pytest.raises(CreatorsimError, match="The sample stage has not passed"):
        publish(project)
    run_stage(project, "sample")
    with project.database() as connection:
        assert scalar(connection, "select count(*) from small_youtube.replies") > 0
    assert status_of(project).passed == {k: v for k, v in before.items() if k != "evaluate"}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["docs", "serve"], "not 'docs serve'"),
        (["build", "--project-dir=mine"], "only creatorsim's own"),
        (["build"], "has no tables yet"),
    ],
)
def test_a_command_that_cannot_work_is_refused(empty, arguments, words):
    outcome = empty.cli("dbt", *arguments)
    assert outcome.code == 2
    assert words in " ".join(outcome.err.split())
