"""Against servers on loopback that reply in each provider's own form."""

import json
import sqlite3
import threading
import time
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from pipeline.agents.language import NoAnswer
from pipeline.errors import CreatorsimError, InputError
from pipeline.llm import gateway
from pipeline.llm import server as server_module
from pipeline.llm.client import open_model
from pipeline.llm.embeddings import open_embedder
from pipeline.llm.settings import LlmSettings
from pipeline.report.provenance import Provenance
from pipeline.settings.model import Settings
from tests.llm.asking import choice, form, logged, served
from tests.model_server import CutOff, Fault, ModelServer, valid_reply

GOOD = '{"title": "A quiet day", "genre": "Music"}'
CLAUDE, GEMINI, OLLAMA = (
    "anthropic/claude-haiku-4-5",
    "gemini/gemini-2.5-flash-lite",
    "ollama_chat/x",
)
ANSWERS = {
    CLAUDE: {
        "id": "m",
        "type": "message",
        "role": "assistant",
        "model": "claude",
        "content": [{"type": "text", "text": GOOD}],
        "stop_reason": "end_turn",
        "usage": {"input_tokens": 50, "output_tokens": 10},
    },
    GEMINI: {
        "candidates": [
            {"content": {"role": "model", "parts": [{"text": GOOD}]}, "finishReason": "STOP"}
        ],
        "usageMetadata": {"promptTokenCount": 5, "candidatesTokenCount": 1, "totalTokenCount": 6},
    },
    OLLAMA: {
        "model": "x",
        "message": {"role": "assistant", "content": GOOD},
        "done": True,
        "done_reason": "stop",
        "prompt_eval_count": 50,
        "eval_count": 10,
    },
}


def anthropic(status, kind, message):
    return status, {"type": "error", "error": {"type": kind, "message": message}}


def google_quota(period):
    violations = [{"quotaId": f"GenerateRequestsPer{period}PerProjectPerModel-FreeTier"}]
    details = [{"violations": violations, "about": "x" * 600}, {"retryDelay": "17s"}]
    message = "You exceeded your current quota, please check your plan and billing details."
    error = {"code": 429, "message": message, "status": "RESOURCE_EXHAUSTED", "details": details}
    return 429, {"error": error}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, reply = 404, {"error": "not found"}
        self.server.heard.append(f"{self.path} {self.headers}")
        if not self.path.endswith("/api/show"):
            self.server.bodies.append(body)
            status, reply = self.server.script.pop(0)
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        with suppress(ConnectionError):
            for _ in range(100 if reply == "trickle" else 0):
                self.wfile.write(b" ")
                time.sleep(0.05)
            self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def provider(store, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url, server.bodies = f"http://127.0.0.1:{server.server_port}", []
        server.url, server.heard, server.script = url, [], []
        monkeypatch.setenv("OLLAMA_API_BASE", url)  # where litellm asks about a model

        def ask(model, *faults, request=None, **settings):
            server.script = [*faults, (200, ANSWERS.get(model))]
            llm = LlmSettings(model=model, api_base=url, **settings)
            return open_model(llm, store, invocation="first").fill([request or form()])

        server.ask = ask
        yield server
        server.shutdown()


def test_geminis_quota_for_a_minute_is_waited_out_and_that_for_a_day_is_not(provider, monkeypatch):
    pauses = []
    monkeypatch.setattr(server_module, "_sleep", lambda _, seconds: pauses.append(seconds))
    assert provider.ask(GEMINI, google_quota("Minute")) == [json.loads(GOOD)]
    assert provider.bodies[0]["generationConfig"]["top_p"] == 1
    with pytest.raises(InputError, match="quota for a day"):
        provider.ask(GEMINI, google_quota("Day"), request=form(1))
    assert (pauses, len(provider.bodies)) == ([18], 3)


def test_anthropics_low_credit_stops_at_once(provider):
    words = "Your credit balance is too low to access the Anthropic API."
    with pytest.raises(InputError, match=r"(?s)balance is too low.*account's credit"):
        provider.ask(CLAUDE, anthropic(400, "invalid_request_error", words))
    [body] = provider.bodies
    assert not {"top_p", "top_k"} & body.keys()


def test_anthropics_529_is_not_charged(provider, store):
    provider.ask(CLAUDE, *[anthropic(529, "overloaded_error", "Overloaded")] * 2, max_cost_usd=1.0)
    with store.transaction() as database:
        [charged] = database.execute("select cost_usd from spending").fetchone()
    assert charged == pytest.approx(logged(store, "cost_usd")[-1])


@pytest.mark.parametrize(("model", "is_v1"), [(CLAUDE, False), (OLLAMA, False), ("openai/x", True)])
def test_only_an_openai_server_is_said_to_end_in_v1(provider, model, is_v1):
    with pytest.raises(InputError, match="api_base") as stop:
        provider.ask(model, anthropic(404, "not_found_error", "Not found"))
    assert ("ends in /v1" in str(stop.value)) == is_v1


def test_ollama_is_told_to_cut_neither_choices_nor_the_prompt(provider):
    provider.ask(OLLAMA, request=form(prompt="word " * 9000))
    [body] = provider.bodies
    assert {"top_k": -1, "top_p": 1, "min_p": 0, "num_ctx": 32768}.items() <= body[
        "options"
    ].items()
    assert body["truncate"] is False


def test_a_prompt_that_the_server_cut_stops_the_run(store):
    with ModelServer(count=lambda text: min(len(text) // 4, 2048)) as server:
        served(server, store).fill([form(prompt="word " * 1500)])
        with pytest.raises(InputError, match="cut it"):
            served(server, store).fill([form(prompt="word " * 4000)])


@pytest.mark.parametrize(
    ("words", "schemas"), [("Unknown parameter: 'top_k'", 4), ("Extra inputs not permitted", 1)]
)
def test_sampling_settings_are_sent_until_a_server_refuses_them(store, words, schemas):
    with ModelServer(lambda b: Fault(400, words) if "top_k" in b else valid_reply(b)) as server:
        answers = served(server, store).fill([form(seed) for seed in range(3)])
    assert all(isinstance(answer, dict) for answer in answers)
    assert {"top_k": -1, "top_p": 1, "min_p": 0}.items() <= server.requests[0].items()
    assert sum("response_format" in body for body in server.requests) == schemas
    assert not any("top_k" in body for body in server.requests[-3:])


def test_an_option_with_quotes_is_valid_in_strict_mode_and_maps_back(store):
    def strict(body):
        enum = body["response_format"]["json_schema"]["schema"]["properties"]["choice"]["enum"]
        assert "\\" not in json.dumps(enum, ensure_ascii=False)
        return json.dumps({"choice": enum[0]})

    with ModelServer(strict) as server:
        assert served(server, store).choose([choice(options=("z", '"A"\n\\b'))]) == [(0, 1)]


@pytest.mark.parametrize("thought", [CutOff(""), CutOff("<think>Hm, {perhaps}")])
def test_a_model_that_only_reasons_is_stopped_after_one_call(store, thought):
    def thinker(body):
        return valid_reply(body) if body.get("reasoning_effort") == "low" else thought

    with ModelServer(thinker) as server:
        with pytest.raises(InputError, match="reasoning_effort"):
            served(server, store).fill([form(seed) for seed in range(5)])
        assert len(server.requests) == 1
        assert isinstance(served(server, store, reasoning_effort="low").fill([form()])[0], dict)
        # Once it has answered, one long thought costs one call and one fallback.
        assert isinstance(served(server, store).fill([form()])[0], NoAnswer)
    assert len(server.requests) == 3


def test_claude_thinks_within_max_tokens_and_gets_no_temperature_beside_it(provider):
    with pytest.raises(InputError, match=r"think for 1,024 tokens.*Raise that to 2,048"):
        provider.ask(CLAUDE, reasoning_effort="low")
    provider.ask(CLAUDE, reasoning_effort="low", max_tokens=2048)
    [body] = provider.bodies
    assert body["thinking"]["budget_tokens"] < body["max_tokens"] and "temperature" not in body


def test_reasoning_effort_is_refused_for_a_model_that_would_ignore_it(provider):
    with pytest.raises(InputError, match=r"takes no llm\.reasoning_effort"):
        provider.ask("gemini/gemma-3-27b-it", reasoning_effort="low")


@pytest.mark.parametrize(
    ("effort", "recorded"), [("low", None), ("none", 0.7)], ids=["dropped", "sent"]
)
def test_a_temperature_is_recorded_only_if_it_was_sent(store, effort, recorded):
    llm = {"model": "openai/gpt-5.4-mini", "reasoning_effort": effort}
    with ModelServer() as server:
        served(server, store, **llm).fill([form()])
    assert server.requests[0].get("temperature") == recorded
    without = store.without_temperature()
    settings = Settings(llm=llm, scenarios={"baseline": {"creator": "creagent"}})
    stated = Provenance.of(settings, is_demo=False, without_temperature=without).settings
    assert stated["llm"]["temperature"] == recorded
    assert stated["scenarios"]["baseline"]["llm.temperature"] == recorded


def test_a_reply_that_trickles_meets_the_deadline(provider, monkeypatch):
    monkeypatch.setattr(gateway, "_GRACE_S", 0)
    monkeypatch.setattr(server_module, "MAX_TRIES", 2)
    with pytest.raises(CreatorsimError, match=r"(?s)No whole reply.*timeout_s"):
        provider.ask("openai/x", *[(200, "trickle")] * 2, timeout_s=0.5)


@pytest.mark.parametrize("count", [10**10, 10**30, -100])
def test_an_absurd_token_count_is_unknown_and_blocks_nothing(store, count):
    with ModelServer(count=lambda _: count) as server:
        served(server, store).fill([form()])
    assert logged(store, "prompt_tokens") == [None]
    with closing(sqlite3.connect(store.path)) as database, database:  # as release 1 left it
        database.execute("update calls set completion_tokens = ?, cost_usd = 1", [float(count)])
    assert logged(store, "completion_tokens") == logged(store, "cost_usd") == [None]


AMBIENT = """OPENAI_API_KEY ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN GEMINI_API_KEY GOOGLE_API_KEY
    OLLAMA_API_KEY HOSTED_VLLM_API_KEY LM_STUDIO_API_KEY AZURE_API_KEY AZURE_OPENAI_API_KEY
    AZURE_AD_TOKEN AZURE_OPENAI_AD_TOKEN MISTRAL_API_KEY OPENROUTER_API_KEY GROQ_API_KEY"""


@pytest.mark.parametrize("variable", [None, "MINE"])
@pytest.mark.parametrize(
    "model",
    [CLAUDE, GEMINI, OLLAMA, "gpt-4o", "openai/x", "hosted_vllm/x", "azure/x", "openrouter/x"],
)
def test_a_server_gets_only_the_key_that_is_named(provider, monkeypatch, model, variable):
    for name in AMBIENT.split():
        monkeypatch.setenv(name, f"ambient-{name}")
    monkeypatch.setenv("MINE", "made-up-and-named\n")
    with pytest.raises(InputError) as stop:
        refusal = {"error": {"message": "Bad key made-up-and-named"}}
        provider.ask(model, (401, refusal), api_key_env=variable)
    heard = "".join(provider.heard)
    assert provider.bodies and "ambient" not in heard
    assert ("made-up-and-named" in heard) == bool(variable)
    assert not variable or "made-up-and-named" not in str(stop.value)


@pytest.mark.parametrize(
    ("is_same_server", "variable", "sent"),
    [(True, None, "chat-key"), (False, None, "unset"), (False, "OTHER", "other-key")],
)
def test_an_embedding_server_gets_only_its_own_key(
    provider, store, monkeypatch, is_same_server, variable, sent
):
    for name, key in {
        "OPENAI_API_KEY": "ambient",
        "CHAT": "chat-key",
        "OTHER": "other-key",
    }.items():
        monkeypatch.setenv(name, key)
    provider.script = [(401, {"error": {"message": "no"}})]
    llm = LlmSettings(
        api_base=provider.url + ("" if is_same_server else "/chat"),
        api_key_env="CHAT",
        embedding_model="openai/x",
        embedding_api_base=provider.url,
        embedding_api_key_env=variable,
    )
    with pytest.raises(InputError, match="embedding_api_key_env"):
        open_embedder(llm, store, invocation="first").embed(["a"])
    [heard] = provider.heard
    assert f"Bearer {sent}\n" in heard


def test_a_key_that_is_missing_or_pasted_is_refused_before_any_call(provider):
    with pytest.raises(InputError, match="should be in NO_SUCH_VARIABLE"):
        provider.ask("openai/x", api_key_env="NO_SUCH_VARIABLE")
    with pytest.raises(ValueError, match="not the key itself"):
        LlmSettings(api_key_env="sk-made-up")
    assert provider.heard == []


def test_a_key_does_not_follow_a_scenario_to_another_server():
    llm = {"model": "openai/x", "api_base": "http://127.0.0.1:1/v1", "api_key_env": "MINE"}
    tables = {"same": {"model": "openai/y"}, "moved": {"api_base": "http://127.0.0.1:2/v1"}}
    scenarios = Settings.model_validate({"llm": llm, "scenarios": tables}).scenarios
    assert [each.llm.api_key_env for each in scenarios.values()] == ["MINE", None]
