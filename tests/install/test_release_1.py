"""What was written against the first release keeps working. If this fails, change the product."""

import runpy
from pathlib import Path

from pipeline.api import Run, simulate
from pipeline.conformance import CreatorSuite, RankerSuite, RerankerSuite, ViewerSuite
from tests.install.release_1 import program
from tests.install.surface import surface


def test_every_command_setting_asset_job_column_and_python_name_stays():
    released = (Path(__file__).parent / "release_1" / "surface.txt").read_text().splitlines()
    assert len(released) > 1000
    assert sorted(set(released) - set(surface())) == []


def test_a_notebook_runs_its_own_component_in_every_role(published):
    run = simulate(
        published.path,
        seed=1,
        steps=8,
        warmup_steps=2,
        viewers=40,
        ranker=program.GenreFan,
        ranker_options={"recent_weight": 0.5},
        reranker=program.OnePerCreator,
        creator=program.RepeatTheHit,
        viewer=program.Indifferent,
        information=program.Trending,
    )
    assert isinstance(run, Run)
    steps = run.table("steps")
    assert run.metrics["user_welfare"] == steps["watches"][steps["step"] > 2].sum() > 0


def test_the_code_location_runs_a_job_by_its_name(published, monkeypatch):
    monkeypatch.setenv("CREATORSIM_DATA", str(published.path))
    job = runpy.run_module("pipeline.definitions")["defs"].resolve_job_def("check_freshness")
    assert [check.passed for check in job.execute_in_process().get_asset_check_evaluations()] == [
        True
    ]


class TestRanker(RankerSuite):
    component = program.GenreFan


class TestReranker(RerankerSuite):
    component = program.OnePerCreator


class TestCreator(CreatorSuite):
    component = program.RepeatTheHit


class TestViewer(ViewerSuite):
    component = program.Indifferent
