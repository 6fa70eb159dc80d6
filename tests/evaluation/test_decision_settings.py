"""A `[decision]` that would give a misleading verdict is refused."""

import pytest
from pydantic import ValidationError

from pipeline.errors import InputError
from pipeline.evaluation.catalogue import all_metrics
from pipeline.evaluation.settings import DecisionSettings


@pytest.mark.parametrize(
    ("margin", "words"),
    [
        (5, "rise by 500%.*for 5% write 0.05"),
        (1, "for 1% write 0.01"),
        (-1, "fall by 100%.*write -0.01"),
        (-2.0, "write -0.02"),
        (250, "between -1 and 1"),
        (float("nan"), "no margin|finite"),
        (float("inf"), "no margin|finite"),
    ],
)
def test_a_margin_that_is_no_share_is_refused(margin, words):
    with pytest.raises(ValidationError, match=words):
        DecisionSettings(guardrails={"exposure_gini": margin})


@pytest.mark.parametrize(("metric", "margin"), [("exposure_gini", -0.05), ("uploads", 0.02)])
def test_a_margin_on_the_better_side_is_refused(tmp_path, metric, margin):
    with pytest.raises(InputError, match=f"would demand a gain.*write {-margin}"):
        all_metrics(tmp_path, DecisionSettings(guardrails={metric: margin}))
    for allowed in (0, -margin):
        assert metric in all_metrics(tmp_path, DecisionSettings(guardrails={metric: allowed}))


@pytest.mark.parametrize(
    "decision",
    [{"primary": "skips"}, {"guardrails": {"skips": 0.05}}, {"guardrails": {"skips": 0}}],
)
def test_a_metric_with_no_direction_cannot_decide(tmp_path, decision):
    (tmp_path / "metrics").mkdir()
    (tmp_path / "metrics" / "skips.sql").write_text("select 1")
    with pytest.raises(InputError, match=r"metrics/skips\.sql has no direction"):
        all_metrics(tmp_path, DecisionSettings(**decision))


def test_a_decision_that_names_no_metric_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"'watches' is not a metric.*mean 'user_welfare'"):
        all_metrics(tmp_path, DecisionSettings(primary="watches"))
