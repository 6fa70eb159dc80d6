"""A user's own class in each role, through the public interface alone."""

from pipeline.api import Run, simulate
from pipeline.conformance import CreatorSuite, RankerSuite, RerankerSuite, ViewerSuite
from tests.plugins import every_role


def test_a_notebook_runs_its_own_component_in_every_role(copy):
    run = simulate(
        copy.path,
        seed=1,
        steps=8,
        warmup_steps=2,
        viewers=40,
        ranker=every_role.GenreFan,
        ranker_options={"recent_weight": 0.5},
        reranker=every_role.OnePerCreator,
        creator=every_role.RepeatTheHit,
        viewer=every_role.Indifferent,
        information=every_role.Trending,
    )
    assert isinstance(run, Run)
    steps = run.table("steps")
    assert run.metrics["user_welfare"] == steps["watches"][steps["step"] > 2].sum() > 0


class TestRanker(RankerSuite):
    component = every_role.GenreFan


class TestReranker(RerankerSuite):
    component = every_role.OnePerCreator


class TestCreator(CreatorSuite):
    component = every_role.RepeatTheHit


class TestViewer(ViewerSuite):
    component = every_role.Indifferent
