"""Scores on the sample are kept between evaluations, and must equal those worked out afresh."""

import shutil
from dataclasses import replace

import pytest

from pipeline.evaluation import held_out as validation
from pipeline.evaluation import offline
from pipeline.storage.database import connect
from pipeline.storage.project import Project
from tests.evaluation.test_offline_table import PLUGIN

TABLES = ("eval.next_genre", "eval.viewer_alignment", "eval.offline")


@pytest.fixture
def validate(published, tmp_path, monkeypatch):
    """Gives what had to be worked out, and the tables."""
    shutil.copyfile(published.path / "work/real/build.duckdb", tmp_path / "build.duckdb")
    (tmp_path / "mine.py").write_text(PLUGIN)
    worked = []

    def spy(module, name, label):
        real = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *a: worked.append(label(a)) or real(*a))

    spy(validation, "score_next_genre", lambda _: "genres")
    spy(validation, "score_viewers", lambda _: "viewers")
    spy(offline, "_score", lambda arguments: arguments[1].ranker)

    def run(first="select 1", **pop):
        project = Project.open(published.path, None, {"scenarios": {"pop": pop}})
        project = replace(project, folder=replace(project.folder, root=tmp_path))
        worked.clear()
        with connect(tmp_path / "build.duckdb") as connection:
            connection.execute(first).fetchall()
            validation.validate_against_real_data(
                replace(project, config_folder=tmp_path), connection
            )
            return sorted(worked), [connection.sql(f"from {name}").fetchall() for name in TABLES]

    return run


def test_they_are_kept_until_the_sample_changes(validate):
    worked, kept = validate()
    assert worked == [] and all(kept)
    resampled = "update private.receipts set key = 'other' where stage = 'sample'"
    assert validate(resampled) == (["genres", "mf", "pop", "viewers"], kept)


def test_only_a_ranker_with_new_options_is_trained(validate):
    assert validate(ranker="mf", ranker_options={"dimensions": 8})[0] == ["mf"]


def test_a_plug_in_is_scored_each_time(validate):
    assert [validate(ranker="mine:Mine")[0] for _ in range(2)] == [["mine:Mine"]] * 2
