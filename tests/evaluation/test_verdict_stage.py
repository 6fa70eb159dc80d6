"""Ship, hold and open through the whole pipeline, on one small folder in the fitted world."""

import re

import pytest

from pipeline.api import compare
from pipeline.report.metrics import percent
from tests.projects import Folder
from tests.report.browser import assert_reads_well
from tests.report.test_page import words

pytestmark = pytest.mark.slow

SETTINGS = """
[llm]
model = "none"

[simulation]
steps = 22
warmup_steps = 2
viewers = 60
max_item_age = 30
seeds = 4

[execution]
workers = 1

[decision]
guardrails = { watch_time = -0.5 }

[scenarios.today]
ranker = "pop"

[scenarios.again]
ranker = "pop"
seeds = 2

[scenarios.longer]
ranker = "pop"
slate_size = 20

[scenarios.shorter]
ranker = "pop"
slate_size = 1

[scenarios.keener]
ranker = "pop"
viewer_activity = 0.9

[scenarios.broken]
ranker = "broken:Ranker"
"""
BROKEN = """
class Ranker:
    def __init__(self, platform):
        pass

    def fit(self, feedback, catalog, rng):
        raise ValueError("no model file")

    def score(self, viewers, items, catalog, rng):
        pass
"""


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("judged")).fill()
    (folder.path / "broken.py").write_text(BROKEN)
    folder.outcome = folder.configure(SETTINGS).cli("run")
    folder.reasons = dict(folder.rows("select scenario, reason from eval.decision"))
    return folder


def test_only_a_change_that_a_platform_can_make_ships_or_is_held(judged):
    assert judged.rows("select scenario, verdict, is_judged, rests_on from eval.decision") == [
        ("again", "open", True, "comments"),
        ("longer", "ship", True, "comments"),
        ("shorter", "hold", True, "comments"),
        ("keener", "open", False, "comments"),
        ("broken", "open", False, "comments"),
    ]


def test_the_terminal_the_report_and_a_notebook_give_the_same_reason(judged):
    reason = judged.reasons["longer"]
    assert reason.startswith("In the last quarter: watches +")
    assert "In the first two weeks: watches +" in reason and "It rests on comments" in reason
    opening = words(judged.report.split("</header>")[0])
    for text in (" ".join(judged.outcome.out.split()), opening, repr(compare(judged.path))):
        assert reason in text
    findings = "select finding, change from eval.comparison where scenario = 'longer' and role <> 'exploratory'"
    for finding, change in judged.rows(findings):
        assert all(f"{percent(change)} {finding}" in text for text in (judged.outcome.out, opening))
    assert "Ship longer. Hold: shorter." in opening
    listed = re.findall(r"^(\w+) +(?:ship|hold|open|control) ", judged.outcome.out, re.MULTILINE)
    assert listed == ["longer", "shorter", "keener", "broken", "again"]


def test_a_crash_is_named_and_nothing_advises_more_seeds(judged):
    reason = judged.reasons["broken"]
    assert reason.startswith("It crashed on 4 of 4 seeds") and "no model file" in reason
    assert reason in words(judged.report) and "open a run failed" in words(judged.report)
    for text in (judged.outcome.out + judged.outcome.err, words(judged.report)):
        assert "raise seeds" not in text and "seeds in all" not in text


def test_the_report_reads_well(judged):
    assert_reads_well(judged, {"decision": "first two weeks +", "verdicts": "It crashed"})
