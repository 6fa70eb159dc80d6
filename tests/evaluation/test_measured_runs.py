"""An evaluation keeps each run's own figures, and must equal one that keeps none."""

import shutil

import pytest

from pipeline.evaluation import build
from pipeline.evaluation.measured_runs import take_measured
from pipeline.storage.database import connect, records, scalar
from pipeline.storage.project import Project
from pipeline.storage.stamps import put_stamps
from tests.projects import with_model

SPOIL = """
    update private.viewer_metrics set genre_diversity = -1;
    update private.int_run_utility set utility = -1
"""
SPOILT = """
    select list(distinct run_id) from (
        select run_id from private.viewer_metrics where genre_diversity = -1
        union all select run_id from private.int_run_utility where utility = -1
    )
"""


@pytest.fixture
def database(published, tmp_path):
    return shutil.copyfile(published.path / "work/real/build.duckdb", tmp_path / "build.duckdb")


def evaluate(database, published, first="select 1", changes=None):
    """The eval tables."""
    with connect(database) as connection:
        connection.execute(first).fetchall()
    build.build_tables(
        database, Project.open(published.path, None, changes).settings, database.parent
    )
    with connect(database) as connection:
        listed = records(connection, "from duckdb_tables() where schema_name = 'eval'")
        names = [table["table_name"] for table in listed]
        return {name: connection.sql(f"from eval.{name}").fetchall() for name in names}


def spoilt(database):
    with connect(database) as connection:
        return scalar(connection, SPOILT) or []


@pytest.mark.slow
def test_a_scenario_is_added_and_another_changed(copy, model, database):
    more = '[scenarios.more]\ncreator = "history"\nranker = "random"\n'
    copy.configure(with_model(model.url).replace('ranker = "pop"', 'ranker = "bpr"') + more)
    assert "3 of 7 were already finished" in copy.run().err
    shutil.copyfile(copy.path / "work/real/build.duckdb", database)
    afresh = evaluate(database, copy, "delete from private.measured_runs")
    for name in afresh.keys() - {"genre_backtest"}:
        assert copy.rows(f"from eval.{name}") == afresh[name], name


def test_only_a_run_that_was_made_again_is_read_again(database, published):
    [(again,), *others] = published.rows("select run_id from sim.runs")
    remade = f"update private.loaded_runs set stamp = stamp || '0' where stamp like '%{again}%'"
    found = evaluate(
        database, published, f"{SPOIL}; {remade}", {"decision": {"primary": "uploads"}}
    )
    assert sorted(spoilt(database)) == sorted(run_id for (run_id,) in others)
    # A metric that is called for only now is there for the kept runs too.
    assert sum(row[3] == "uploads" and row[4] > 0 for row in found["long_term"]) == 5


@pytest.mark.parametrize(("sample", "settings"), [("other", "same"), ("same", "other")])
def test_another_sample_or_setting_keeps_nothing(database, sample, settings):
    receipt = "update private.receipts set key = ? where stage = 'sample'"
    with connect(database) as connection:
        connection.execute(receipt, ["same"])
        put_stamps(connection, "measured_runs", take_measured(connection, "same")[0])
        stamps, kept = take_measured(connection, "same")
        assert len(kept) == 5
        put_stamps(connection, "measured_runs", stamps)
        connection.execute(receipt, [sample])
        assert take_measured(connection, settings)[1] == []


def test_an_evaluation_that_stopped_halfway_keeps_nothing(database, published, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(build, "build_models", lambda *_, **__: 1 / 0)
        evaluate(database, published, SPOIL)
    evaluate(database, published)
    assert spoilt(database) == []
