"""The twin test in small. tests/benchmarks/twin.py is the whole of it."""

import pandas as pd
import pytest

from tests.twin.scoring import PRIMARY, judged, predict, scores
from tests.twin.truth import Twin


def test_changes_to_an_invented_platform_are_predicted_from_two_weeks_of_its_log(tmp_path):
    twin, changes = Twin("plain", tmp_path), ["fresher", "ageless"]
    overrides = {"simulation": {"seeds": 2}, "execution": {"workers": 1}}
    rows = predict(twin, "log", changes, tmp_path / "data", **overrides)
    watches = rows[rows["metric"] == PRIMARY]
    found = scores(watches)
    assert found["right sign"] == found["near"] == (2, 2), watches.to_string()
    assert found["losers shipped"] == (0, 1), watches.to_string()


@pytest.mark.slow
def test_the_logger_is_imitated_within_4_percent(tmp_path):
    rows = predict(Twin("plain", tmp_path), "log", ["fresher"], tmp_path / "data", "logger")
    watches = rows[rows["metric"] == PRIMARY].set_index("change")
    assert abs(watches["predicted"]["logger"]) < 0.04 and watches["is_near"].all()


def test_each_score_counts_its_own_kind_of_miss():
    rows = pd.DataFrame(
        [
            (0.30, 0.001, 0.21, 0.10, 0.32, "ship"),  # near by its size
            (0.05, 0.001, 0.02, 0.01, 0.03, "open"),  # near by points, but not covered
            (-0.10, 0.001, 0.02, 0.01, 0.03, "ship"),  # wrong in every way
            (-0.002, 0.005, 0.003, 0.001, 0.005, "ship"),  # within the truth's own error
        ],
        columns=["true", "error", "predicted", "low", "high", "verdict"],
    )
    assert scores(judged(rows)) == {
        "right sign": (2, 3),
        "near": (2, 3),
        "covered": (2, 4),
        "losers shipped": (1, 1),
        "winners shipped": (1, 2),
    }
