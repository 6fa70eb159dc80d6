"""From a log and a few tests to a verdict, through every stage."""

import pytest

from pipeline.api import compare
from pipeline.errors import InputError
from tests.world.test_log_fit import write_log

SETTINGS = """
llm.model = "none"
execution.workers = 1
sample.max_users = 60
simulation = { steps = 9, warmup_steps = 3, seeds = 2 }

[scenarios]
today = { ranker = "logged", creator = "history" }
as_tested = { from_test = "better" }
shuffled = { ranker = "random", creator = "history" }

[past_tests.better]
days = 4
click_rate = { change = 0.1, low = 0.09, high = 0.11 }

[past_tests.wrong]
scenario = "shuffled"
days = 4
click_rate = { change = 0.5, low = 0.45, high = 0.55 }
"""


def test_the_tables_hold_each_test_each_replay_and_the_likeness(tmp_path):
    write_log(tmp_path / "raw")
    (tmp_path / "creatorsim.toml").write_text(SETTINGS)

    results = compare(tmp_path)

    record = results.table("track_record").set_index("test")
    assert record["was_fitted"].to_dict() == {"better": True, "wrong": False}
    assert record["predicted"]["better"] == pytest.approx(0.1, abs=0.02)
    assert results.decision["reason"].str.contains("missed 1 of 1 past test").all()
    assert set(results.table("replay")["scenario"]) == {"today", "shuffled"}
    assert set(results.table("logged_likeness")["scenario"]) == {"today"}


def test_with_no_log_the_logged_ranker_is_refused(copy):
    scenarios = {"imitation": {"ranker": "logged", "world": "fitted", "compare_with": False}}
    with pytest.raises(InputError, match="imitates an impression log, and there is none"):
        compare(copy.path, scenarios=scenarios)
