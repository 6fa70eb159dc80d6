"""From a model's paces to a full-size run's response to reward, through the whole pipeline."""

import json

import pytest

from pipeline.agents.prompts.creagent import PACE, PACE_OPTIONS
from tests.model_server import ModelServer, valid_reply
from tests.projects import Folder

SETTINGS = """
llm = {{ model = "openai/scripted", api_base = "{url}" }}
profiles.scope = "needed"
distillation.min_agreement = 0
evaluation.llm_viewers = 4
simulation = {{ world = "fitted", steps = 30, warmup_steps = 2, viewers = 60, seeds = 2 }}

[scenarios]
today = {{ creator = "history" }}
teacher = {{ creator = "creagent", seeds = 1 }}
copy = {{ creator = "distilled", teacher = "teacher" }}
"""


def follows_reward(body):
    prompt = body["messages"][1]["content"]
    if PACE not in prompt:
        return valid_reply(body)
    pace = 0 if "better than" in prompt else 2 if "worse than" in prompt else 1
    return json.dumps({"choice": PACE_OPTIONS[pace]})


@pytest.mark.slow
def test_a_teachers_response_reaches_its_copy_and_the_report(tmp_path):
    with ModelServer(follows_reward) as server:
        folder = Folder(tmp_path).configure(SETTINGS.format(url=server.url)).fill()
        folder.run()
    paces = folder.rows("select distinct pace from sim.decisions where pace_reason is not null")
    assert sorted(paces) == [("less",), ("more",), ("same",)]
    [(low, high)] = folder.rows("select response_low, response_high from models.distilled")
    assert 0.4 < low <= high < 0.9  # twice or half the pace, for up to 4 times or a quarter
    drawn = folder.rows(
        "select value from sim.world_draws join sim.runs using (run_id) "
        "where scenario = 'copy' and parameter = 'reward_response'"
    )
    assert len(drawn) == 2 and all(0.4 < value < 0.9 for (value,) in drawn)
    assert "The response to reward" in folder.report and "Pace, and why" in folder.report
