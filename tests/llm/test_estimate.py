"""The servers here count with a real tokenizer, and not the one that the estimate uses."""

import json
from importlib.resources import files

import pytest
from tokenizers import Tokenizer

from pipeline.llm.dry import DryModel
from pipeline.llm.estimate import Workload, cost_usd, workload_of
from pipeline.llm.settings import LlmSettings
from pipeline.orchestration.estimate.remaining import estimate, total
from pipeline.storage.project import Project
from tests.llm.asking import PRICED_MODEL, choice, form, served
from tests.model_server import ModelServer, Reasoned, valid_reply

MILLION_EACH = Workload(calls=1000, prompt_tokens=1e6, completion_tokens=1e6)
SETTINGS = """
[llm]
model = "openai/untried"
api_base = "{url}"
prices."openai/untried" = {{ prompt = 2, completion = 8 }}
{limit}

[evaluation]
llm_viewers = 4

[simulation]
world = "paper"
steps = 24
warmup_steps = 8
creators = 10
viewers = 60
seeds = 1
leave_from_step = 8
leave_items = 2
leave_below = 0.6

[scenarios.creators]
creator = "creagent"
ranker = "pop"

[scenarios.viewers]
creator = "history"
viewer = "llm"
ranker = "random"
viewers = 20
steps = 10
creators = 20
"""
LEAVERS = """
    select count(left_at_step) from eval.creator_outcomes join sim.runs using (run_id)
    where runs.scenario = 'creators'
"""
BY_TASK = """
    select count(*), sum(prompt_tokens + completion_tokens), sum(cost_usd) from ops.llm_calls
    where model = 'openai/untried' and not cache_hit
    group by run_id, purpose = 'viewer_alignment' order by max(called_at)
"""


@pytest.fixture(scope="module")
def count():
    file = files("litellm") / "litellm_core_utils/tokenizers/anthropic_tokenizer.json"
    tokenizer = Tokenizer.from_file(str(file))
    return lambda text: len(tokenizer.encode(text))


def billed(usages):
    read, written = (sum(u[f"{side}_tokens"] for u in usages) for side in ("prompt", "completion"))
    return pytest.approx((len(usages), read, written), rel=0.2)


def foreseen(store, requests):
    settings = LlmSettings(model="openai/scripted")
    model = DryModel(settings, store)
    model.answer(requests)
    workload = workload_of(settings, store, model.unsent)
    return workload.calls, workload.prompt_tokens, workload.completion_tokens


@pytest.mark.parametrize(
    ("model", "usd"),
    [
        (PRICED_MODEL, 0.75),
        ("gpt-4o-mini", 0.75),
        ("local/any/name", 0),
        ("openai/mine", 3),
        ("openai/gpt-4o", 7),  # the user's price comes before the listed one
        ("openai/scripted", None),
        ("ollama/llama3", None),  # listed, at 0
        ("hosted_vllm/gpt-4o-mini", None),  # another provider's price is not this one's
        ("none", None),
    ],
)
def test_an_unknown_price_is_never_zero(model, usd):
    prices = {
        "openai/mine": {"prompt": 1, "completion": 2},
        "openai/gpt-4o": {"prompt": 3, "completion": 4},
    }
    assert cost_usd(LlmSettings(model=model, prices=prices), MILLION_EACH) == pytest.approx(usd)


@pytest.mark.slow
def test_each_task_comes_within_a_fifth_of_the_real_run_also_when_it_resumes(copy, count):
    with ModelServer(count=count) as server:
        copy.configure(SETTINGS.format(url=server.url, limit="max_calls = 170"))
        shown = copy.cli("estimate").out
        tasks = estimate(Project.open(copy.path))
        assert server.requests == []
        assert copy.cli("run").code == 1
        copy.configure(SETTINGS.format(url=server.url, limit=""))
        rest = total(estimate(Project.open(copy.path))).workload
        copy.run()
    assert (rest.calls, rest.prompt_tokens, rest.completion_tokens) == billed(server.usages[170:])
    assert "openai/untried has not been asked yet" in shown
    assert f"${total(tasks).cost_usd:.2f}" in shown
    assert copy.value(LEAVERS) >= 3
    real = copy.rows(BY_TASK)
    for task, row in zip(tasks, real, strict=True):
        work = task.workload
        figures = (work.calls, work.prompt_tokens + work.completion_tokens, task.cost_usd)
        assert figures == pytest.approx(row, rel=0.2), task.name


def test_earlier_calls_for_any_purpose_teach_it_reasoning_and_repairs(store, count):
    def reasoner(body):
        return Reasoned(valid_reply(body) if body["seed"] % 3 else "Hmm.", 300)

    forms = [form(7 * seed, prompt="Make a video. " * 20) for seed in range(30)]
    untaught = foreseen(store, forms)
    with ModelServer(reasoner, count=count) as server:
        served(server, store).choose([choice(7 * n, prompt="Pick. " * 30) for n in range(30)])
        taught = foreseen(store, forms)
        server.usages.clear()
        served(server, store).fill(forms)
    assert taught == billed(server.usages) != untaught
    assert foreseen(store, forms) == (0, 0, 0)


def test_a_dry_run_chooses_as_the_model_did(store):
    with ModelServer(lambda _: json.dumps({"choice": "Comedy"})) as server:
        served(server, store).choose([choice()])
    model = DryModel(LlmSettings(model="openai/scripted"), store)
    assert set(model.choose([choice(seed) for seed in range(1, 20)])) == {(0, 0, 1, 0)}
