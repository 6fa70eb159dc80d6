import pytest

from pipeline.errors import CreatorsimError, InputError
from pipeline.llm import budget
from pipeline.llm.gateway import load_litellm
from pipeline.llm.responses import reply_of
from pipeline.llm.settings import LlmSettings
from pipeline.llm.store import CallStore
from tests.llm.asking import form, logged, served
from tests.model_server import Fault, ModelServer, Reasoned, valid_reply

FORMS = [form(seed) for seed in range(40)]
# A reply of max_tokens costs $1, and prompts are free.
PRICED = {"prices": {"openai/scripted": {"prompt": 0, "completion": 1000}}, "max_tokens": 1000}


def spend(server, store, most_usd, **settings):
    with pytest.raises(CreatorsimError, match=r"max_cost_usd.*resume"):
        served(server, store, max_cost_usd=most_usd, **PRICED | settings).fill(FORMS)


def test_max_calls_holds_across_clients_and_a_new_invocation_resumes(store):
    with ModelServer() as server:
        served(server, store, max_calls=5).fill(FORMS[:2])
        with pytest.raises(CreatorsimError, match=r"max_calls = 5.*resume"):
            served(server, CallStore(store.path), max_calls=5).fill(FORMS[:9])
        assert len(server.requests) == 5
        answers = served(server, store, max_calls=5, invocation="second").fill(FORMS[:9])
    assert len(server.requests) == 9
    assert all(isinstance(answer, dict) for answer in answers)


def test_calls_in_flight_never_pass_the_cost_limit_and_leave_less_than_one_call_unspent(store):
    with ModelServer(lambda body: Reasoned(valid_reply(body), 400), delay_s=0.05) as server:
        spend(server, store, 4, concurrency=16)
    billed = sum(usage["completion_tokens"] for usage in server.usages) / 1000
    assert 3 < billed <= 4
    assert server.most_at_once > 1
    assert sum(logged(store, "cost_usd")) == pytest.approx(billed)


def test_a_call_with_no_usage_counts_as_its_worst_case_and_is_logged_as_unknown(store):
    with ModelServer(count=None) as server:
        spend(server, store, 3.5)
    assert len(server.requests) == 3
    assert logged(store, "cost_usd") == logged(store, "prompt_tokens") == [None] * 3


@pytest.mark.parametrize(("status", "calls"), [(0, 2), (504, 2), (429, 5)])
def test_a_lost_reply_may_have_been_billed_but_a_refusal_was_not(store, status, calls):
    with ModelServer(first=[Fault(status)] * 3, count=None) as server:
        spend(server, store, 2.5)
    assert len(server.requests) == calls


def test_a_prompt_is_charged_no_less_than_a_token_for_each_byte(store):
    prices = {"openai/scripted": {"prompt": 1000, "completion": 0}}
    with ModelServer() as server, pytest.raises(InputError, match="One call"):
        served(server, store, prices=prices, max_cost_usd=3).fill([form(prompt="猫" * 1000)])
    assert server.requests == []


def test_the_charge_of_a_dead_process_stands_and_is_not_waited_for_for_ever(store, monkeypatch):
    monkeypatch.setattr(budget, "_GRACE_S", 0)
    settings = LlmSettings(model="openai/scripted", max_cost_usd=1.5, timeout_s=0.5, **PRICED)
    budget.Budget(settings, store, "first").reserve(1.0)
    with pytest.raises(budget.LimitReachedError):
        budget.Budget(settings, store, "first").reserve(1.0)


def test_a_cost_limit_without_a_price_is_refused_before_any_call(store):
    with ModelServer() as server, pytest.raises(InputError, match=r"price .* is unknown"):
        served(server, store, model="openai/other", max_cost_usd=1.0, **PRICED).fill([form()])
    assert server.requests == []


@pytest.mark.parametrize("thought", [400, 2500])  # within max_tokens, and beyond it
def test_reasoning_that_is_counted_in_the_total_alone_keeps_to_the_limit(store, thought):
    with ModelServer(
        lambda body: Reasoned(valid_reply(body), thought, True), delay_s=0.05
    ) as server:
        spend(server, store, 12, concurrency=16)
    billed = sum(usage["completion_tokens"] for usage in server.usages) / 1000
    assert 12 - max(1, thought / 1000) - 0.1 < billed <= 12
    assert sum(logged(store, "cost_usd")) == pytest.approx(billed)


@pytest.mark.parametrize(
    ("usage", "cost_usd"),
    [
        ({"prompt_tokens": 5, "completion_tokens": 10, "total_tokens": 15}, 0.01),
        ({"total_tokens": 700}, 0.7),
        ({"prompt_tokens": 5, "total_tokens": 705}, 0.7),
        ({"prompt_tokens": 5, "completion_tokens": 10, "reasoning_tokens": 690}, 0.7),
        ({"prompt_tokens": 5, "completion_tokens": 700, "reasoning_tokens": 690}, 0.7),
        ({"prompt_tokens": 5, "completion_tokens": 0, "total_tokens": 5}, None),
    ],
)
def test_every_way_of_counting_tokens_is_priced_in_full(usage, cost_usd):
    response = load_litellm().ModelResponse(choices=[{"message": {"content": "{}"}}], usage=usage)
    reply = reply_of(LlmSettings(model="openai/scripted", **PRICED), "prompt", response, 0)
    assert reply.cost_usd == pytest.approx(cost_usd)
