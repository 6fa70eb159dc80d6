import re
import subprocess
import sys
import threading
import time

import pytest
from pydantic import ValidationError

from pipeline.agents.language import Blank, NoAnswer
from pipeline.errors import InputError
from pipeline.llm.client import MAX_REPAIRS, open_model
from pipeline.llm.settings import LlmSettings
from pipeline.llm.store import CallStore
from tests.llm.asking import GENRES, PRICED_MODEL, choice, form, logged, served
from tests.model_server import CutOff, Fault, ModelServer, valid_reply

GOOD = '{"title": "A quiet day", "genre": "Music"}'
FILLED = {"title": "A quiet day", "genre": "Music"}


def test_a_pick_maps_back_to_its_option_whatever_order_the_server_saw(store):
    with ModelServer(lambda _: '{"choice": "Comedy"}') as server:
        answers = served(server, store).choose([choice(seed) for seed in range(24)])
    schemas = [body["response_format"]["json_schema"]["schema"] for body in server.requests]
    assert answers == [(0, 0, 1, 0)] * 24
    firsts = [
        re.search(r'One of \["(\w+)', b["messages"][1]["content"])[1] for b in server.requests
    ]
    assert set(firsts) == set(GENRES)
    assert schemas == [schemas[0]] * 24


@pytest.mark.parametrize(
    "reply",
    [
        f"```json\n{GOOD}\n```",
        f"Here it is: {GOOD} Enjoy {{it}}!",
        f'<think>Maybe {{"title": "Draft", "genre": "Sports"}}</think>\n{GOOD}',
        "{'title': 'A quiet day', genre: \"Music\",}",
        f'A draft: {{"title": "Draft", "genre": "Sports"}} and the answer: [{GOOD}]',
        f"The template opened this block.</think>{GOOD}",
        '{"title": " A quiet\\n\\u001b day", "genre": "music", "extra": 1}',
    ],
)
def test_a_wrapped_reply_needs_no_repair(store, reply):
    with ModelServer(lambda _: reply) as server:
        assert served(server, store).fill([form()]) == [FILLED]
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        ("", "empty"),
        ("I would rather not.", "no complete JSON"),
        (f"<think>Perhaps {GOOD}", "empty"),
        (CutOff('{"title": "A qui'), "llm.max_tokens"),
        (CutOff('{} {"genre": "Music", "title": "A qui'), "llm.max_tokens"),
        pytest.param("[" * 5000, "no complete JSON", id="brackets"),
        ('{"title": "A day", "genre": "Knitting"}', "genre: must be one of"),
        ('{"title": "...", "genre": "Music"}', "title: must not be empty"),
        ('{"title": 7, "genre": "Music"}', "title: Input should be a valid string"),
        ('{"genre": "Music"}', "title: Field required"),
        (GOOD.replace("quiet", "very " * 20), "at most 6 words"),
    ],
)
def test_a_bad_reply_is_repaired_by_saying_what_was_wrong(store, reply, fault):
    with ModelServer(lambda _: GOOD, first=[reply]) as server:
        model = served(server, store)
        assert model.fill([form()]) == model.fill([form()]) == [FILLED]
    assert len(server.requests) == 2
    assert fault in server.requests[1]["messages"][-1]["content"]
    assert logged(store, "outcome") == ["invalid", "ok", "ok"]


def test_repairs_are_bounded_and_a_bad_reply_is_never_cached(store):
    with ModelServer(lambda _: GOOD, first=["nonsense"] * (1 + MAX_REPAIRS)) as server:
        model = served(server, store)
        assert model.fill([form()]) == [NoAnswer("the reply holds no complete JSON object")]
        assert model.fill([form()]) == [FILLED]


def test_a_cached_reply_that_a_form_now_refuses_is_replaced(store):
    strict = form(fault=lambda values: "too quiet" if "quiet" in values["title"] else None)
    with ModelServer(lambda _: GOOD.replace("quiet", "loud"), first=[GOOD]) as server:
        model = served(server, store)
        titles = [model.fill([request])[0]["title"] for request in (form(), strict, strict)]
    assert titles == ["A quiet day", "A loud day", "A loud day"]
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    ("settings", "changes", "is_hit"),
    [
        ({"concurrency": 1, "timeout_s": 9.0, "max_calls": 0}, {}, True),
        ({"prices": {"openai/scripted": {"prompt": 1, "completion": 1}}}, {}, True),
        ({}, {"subject": "c2", "step": 4, "purpose": "other"}, True),
        ({"model": "openai/other"}, {}, False),
        ({"revision": "2"}, {}, False),
        ({"temperature": 0.1}, {}, False),
        ({"max_tokens": 99}, {}, False),
        ({}, {"seed": 1}, False),
        ({}, {"system": "Be bold."}, False),
        ({}, {"prompt": "Make another."}, False),
        ({}, {"blanks": (Blank("title"),)}, False),
    ],
)
def test_the_cache_key_holds_what_changes_an_answer_and_nothing_else(
    store, settings, changes, is_hit
):
    with ModelServer() as server, ModelServer() as moved:
        served(server, store).fill([form()])
        served(moved, store, **settings).fill([form(**changes)])
    assert logged(store, "cache_hit") == [False, is_hit]
    assert len(moved.requests) == (not is_hit)


def test_temperature_is_no_part_of_the_key_of_a_choice_which_a_server_draws_at_1(store):
    with ModelServer() as server:
        for temperature in (0.7, 0.1):
            served(server, store, temperature=temperature).choose([choice()])
        served(server, store).choose([choice(options=GENRES[:3])])
    assert [body["temperature"] for body in server.requests] == [1, 1]
    assert logged(store, "cache_hit") == [False, True, False]


def test_answers_do_not_depend_on_the_order_of_replies(tmp_path):
    """With repairs, fallbacks, repeated requests and one refused schema among them."""
    forms = [form(10 * (number % 9), prompt=f"Video {number % 9}.") for number in range(12)]

    def patchy(body):
        if body["seed"] == 30 and "response_format" in body:
            return Fault(400, "this schema is not allowed")
        if body["seed"] in (10, 50, 51, 52):
            return "nonsense"
        return valid_reply(body | {"seed": [body["seed"], "response_format" in body]})

    def latest_first(body):
        time.sleep((100 - body["seed"]) / 1000)
        return patchy(body)

    with ModelServer(patchy) as server, ModelServer(latest_first) as reversing:
        in_order = served(server, CallStore(tmp_path / "a"), concurrency=1).fill(forms)
        assert served(reversing, CallStore(tmp_path / "b"), concurrency=8).fill(forms) == in_order
    assert [isinstance(answer, NoAnswer) for answer in in_order] == [n == 5 for n in range(12)]


def test_equal_requests_are_asked_once_and_all_count_as_progress(store):
    finished = []
    with ModelServer(first=["bad"]) as server:
        model = served(server, store, progress=finished.append)
        answers = model.fill([form(), form(subject="c2"), form(1)])
        model.fill([form()])
    assert answers[0] == answers[1] != answers[2]
    assert (len(server.requests), sum(finished)) == (3, 4)


def test_calls_overlap_up_to_the_concurrency_and_answers_do_not_depend_on_it(tmp_path):
    forms = [form(seed) for seed in range(9)]
    together = threading.Barrier(4, timeout=30)

    def in_fours(body):
        together.wait()
        return valid_reply(body)

    with ModelServer() as slow:
        alone = served(slow, CallStore(tmp_path / "a"), concurrency=1).fill(forms)
    with ModelServer(in_fours, first=[valid_reply(slow.requests[0])]) as fast:
        assert served(fast, CallStore(tmp_path / "b"), concurrency=4).fill(forms) == alone
    assert (slow.most_at_once, fast.most_at_once) == (1, 4)


def test_the_log_has_each_call_with_an_unknown_cost_left_empty(store):
    with ModelServer(lambda _: GOOD) as server:
        served(server, store, run_id="r1").fill([form(step=3)])
        served(server, store, model=PRICED_MODEL).fill([form()])
    unpriced, priced = store.calls().to_pylist()
    expected = {"run_id": "r1", "step": 3, "subject": "c1", "reply": GOOD, "cost_usd": None}
    assert expected.items() <= unpriced.items()
    assert "Make a video." in unpriced["prompt"]
    assert priced["cost_usd"] == pytest.approx(
        priced["prompt_tokens"] * 0.15e-6 + priced["completion_tokens"] * 0.6e-6
    )


def test_no_model_is_refused(store):
    with pytest.raises(InputError, match="needs a language model"):
        open_model(LlmSettings(model="none"), store, invocation="first")


@pytest.mark.parametrize(
    "address", ["127.0.0.1:9", "http://me:hunter22@localhost", "http://localhost?key=hunter22"]
)
def test_an_odd_address_is_refused_without_being_repeated(address):
    with pytest.raises(ValidationError, match="api_base") as refusal:
        LlmSettings(api_base=address)
    assert address not in str(refusal.value)


def test_opening_and_estimating_the_embedded_model_import_nothing_heavy(tmp_path):
    script = """
import pathlib, sys
from pipeline.llm import client, dry, estimate, store
from tests.llm.asking import form
settings, calls = client.LlmSettings(), store.CallStore(pathlib.Path(sys.argv[1]))
client.open_model(settings, calls, invocation="a").fill([])
workload = estimate.workload_of(settings, calls, [dry.Unsent("key", form())])
assert workload.prompt_tokens > 20 and estimate.cost_usd(settings, workload) == 0
print(sorted({"litellm", "torch", "transformers"} & set(sys.modules)))
"""
    command = [sys.executable, "-c", script, str(tmp_path / "calls.sqlite")]
    assert subprocess.check_output(command, text=True).strip() == "[]"
