"""Each publication adds its own version to the history tables, and reads no earlier one again."""

import os
import shutil

import pytest

from pipeline.storage.database import connect, scalar
from pipeline.storage.history import History


@pytest.fixture
def loaded(published, tmp_path):
    """A history of one version, which is loaded and marked, and a second that is not yet."""
    work = published.path / "work" / "real"
    history = History(shutil.copytree(work / "history", tmp_path / "history"))
    with connect(shutil.copyfile(work / "build.duckdb", tmp_path / "build.duckdb")) as connection:
        history.load(connection, "release")
        history.add(connection, "later data")
        connection.execute("update history.summary set mean = -2")
        yield history, connection


def marks(history, connection, release="release"):
    """By version, whether its rows were kept from before."""
    history.load(connection, release)
    query = "select map(list(version), list(kept)) from (select version, bool_or(mean = -2) as kept from history.summary group by all)"
    return scalar(connection, query)


def test_only_the_new_version_is_read(loaded):
    assert marks(*loaded) == marks(*loaded) == {1: True, 2: False}


def test_another_release_reads_all(loaded):
    assert marks(*loaded, "next") == {1: False, 2: False}


def test_a_deleted_version_goes(loaded):
    shutil.rmtree(loaded[0].folder / "000001")
    assert marks(*loaded) == {2: False}


def test_a_damaged_file_is_left_out_and_named_each_time(loaded, monkeypatch):
    said = []
    monkeypatch.setattr("pipeline.storage.history._log.warning", lambda _, file: said.append(file))
    os.truncate(file := loaded[0].folder / "000001" / "summary.parquet", 100)
    assert marks(*loaded) == marks(*loaded) == {2: False}
    assert said == [file, file]
