"""After its first build of a selection, dbt's statements are repeated without it."""

import re
import shutil

import pytest

from pipeline.errors import CreatorsimError
from pipeline.project_files import dbt_files
from pipeline.storage import dbt
from pipeline.storage.database import connect

SAMPLE = ["tag:sample"]


@pytest.fixture
def database(published, tmp_path):
    return shutil.copyfile(published.path / "work/real/build.duckdb", tmp_path / "build.duckdb")


@pytest.fixture
def dbt_runs(monkeypatch):
    runs, real = [], dbt.run_dbt
    monkeypatch.setattr(dbt, "run_dbt", lambda *arguments: runs.append(1) or real(*arguments))
    return runs


def built(database):
    with connect(database) as connection:
        present = connection.sql(
            "select table_schema || '.' || table_name from information_schema.tables"
        )
        return {
            name: (rows.columns, rows.types, rows.fetchall())
            for name in {name for (name,) in present.fetchall()} & dbt.models().keys()
            if (rows := connection.sql(f"from {name} order by all")) is not None
        }


def change(database, statement):
    with connect(database) as connection:
        connection.execute(statement)


def test_repeating_on_other_data_gives_the_tables_that_dbt_gives(database, tmp_path, dbt_runs):
    before = built(database)
    change(database, "update inputs.sample_settings set max_creators = 9")
    change(database, "drop schema small_youtube cascade")
    (tmp_path / "other").mkdir()
    other = shutil.copyfile(database, tmp_path / "other" / "build.duckdb")
    dbt.build_models(database, SAMPLE)
    assert not dbt_runs
    dbt.run_dbt(other, "run", "--select", *SAMPLE)
    assert built(database) == built(other) != before


def test_no_model_asks_the_database_or_the_environment_what_to_send():
    asking = re.compile(
        r"run_query|is_incremental|adapter\.(?!commit)|\b(env_)?var\(|run_started_at|invocation_id"
    )
    sql = [file for file in dbt_files() if file.suffix == ".sql"]
    assert sql and [file.name for file in sql if asking.search(file.read_text())] == []


def test_a_view_in_a_tables_place_is_left_to_dbt(database, dbt_runs):
    before = built(database)
    change(database, "drop table small_youtube.users; create view small_youtube.users as select 1")
    dbt.build_models(database, SAMPLE)
    assert (built(database), len(dbt_runs)) == (before, 1)


def test_a_model_that_fails_is_named(database):
    change(database, "alter table inputs.sample_settings drop max_creators")
    with pytest.raises(CreatorsimError, match=r"(?s)dbt model \w+ failed.*max_creators"):
        dbt.build_models(database, SAMPLE)
