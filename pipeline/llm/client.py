"""The language model that agents see: cached, validated, repaired and logged."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import cast

from pipeline.agents.language import Choice, Form, LanguageModel, NoAnswer
from pipeline.errors import InputError
from pipeline.llm.adapters import find_adapter
from pipeline.llm.backend import Answer, Attempt, Backend, InvalidReplyError, Rejection, Reply
from pipeline.llm.embedded.backend import EmbeddedBackend
from pipeline.llm.keys import cache_key
from pipeline.llm.ledger import Ledger
from pipeline.llm.redaction import redact
from pipeline.llm.server import ServerBackend
from pipeline.llm.settings import NO_MODEL, LlmSettings
from pipeline.llm.store import CallStore

MAX_REPAIRS = 2
_RECENT_REPLIES = 5


def open_model(
    settings: LlmSettings,
    store: CallStore,
    *,
    run_id: str | None = None,
    invocation: str,
    progress: Callable[[int], None] | None = None,
    adapter: Path | None = None,
) -> LanguageModel:
    """Nothing is imported, loaded or reached until a request misses the cache.

    The limits count the calls made under `invocation`, by any process. `progress` is told how
    many more requests have finished. `adapter` is the folder of a trained adapter, for choices.
    """
    if settings.model == NO_MODEL:
        raise InputError(f'This needs a language model, but llm.model is "{NO_MODEL}".')
    saved = find_adapter(settings, adapter) if adapter else None
    ledger = Ledger(settings, store, run_id, invocation, saved)
    return _Client(backend_for(ledger), ledger, progress or (lambda _: None))


def check_model(
    settings: LlmSettings,
    store: CallStore,
    request: Choice | Form,
    *,
    run_id: str | None,
    invocation: str,
) -> None:
    """Raise now what the first call would raise later. The reply is cached, so it is not wasted."""
    ledger = Ledger(settings, store, run_id, invocation)
    backend = backend_for(ledger)
    if isinstance(backend, EmbeddedBackend):
        backend.load()  # a request taken out of its batch would be scored a little differently
    else:
        _Client(backend, ledger, lambda _: None).answer([request])


def backend_for(ledger: Ledger) -> Backend:
    return EmbeddedBackend(ledger) if ledger.settings.is_embedded else ServerBackend(ledger)


class _Client:
    def __init__(self, backend: Backend, ledger: Ledger, progress: Callable[[int], None]) -> None:
        self._backend = backend
        self._ledger = ledger
        self._store = ledger.store
        self._progress = progress
        self._lock = threading.Lock()

    def choose(self, choices: Sequence[Choice]) -> list[tuple[float, ...] | NoAnswer]:
        return cast("list[tuple[float, ...] | NoAnswer]", self.answer(choices))

    def fill(self, forms: Sequence[Form]) -> list[dict[str, str] | NoAnswer]:
        return cast("list[dict[str, str] | NoAnswer]", self.answer(forms))

    def answer(self, requests: Sequence[Choice | Form]) -> list[Answer | NoAnswer]:
        attempts = [Attempt(cache_key(r, self._backend, self._ledger), r) for r in requests]
        # Equal requests are asked once: otherwise the faster reply would decide for both.
        distinct: dict[str, Attempt] = {}
        for attempt in attempts:
            distinct.setdefault(attempt.key, attempt)
        answers = self._recall(list(distinct.values()))
        pending = [attempt for key, attempt in distinct.items() if key not in answers]
        while pending:
            pending = self._ask(pending, answers)
        if repeats := len(attempts) - len(distinct):
            self._progress(repeats)
        return [answers[attempt.key] for attempt in attempts]

    def _recall(self, attempts: Sequence[Attempt]) -> dict[str, Answer | NoAnswer]:
        answers: dict[str, Answer | NoAnswer] = {}
        hits = []
        for attempt in attempts:
            if (text := self._store.cached(attempt.key)) is None:
                continue
            try:
                answers[attempt.key] = self._backend.read(attempt.request, text)
            except InvalidReplyError:  # it was cached under a laxer rule
                self._store.forget(attempt.key)
                continue
            reply = Reply(prompt=self._backend.prompt(attempt), text=text)
            hit = self._ledger.call(attempt.request, reply, "ok", cache_hit=True)
            hits.append(replace(hit, key=attempt.key))
        if hits:
            self._store.log(hits)
            self._progress(len(hits))
        return answers

    def _ask(
        self, attempts: Sequence[Attempt], answers: dict[str, Answer | NoAnswer]
    ) -> list[Attempt]:
        """Add to `answers`, and return the attempts that are due a repair."""
        repairs: dict[str, Attempt] = {}

        def receive(attempt: Attempt, reply: Reply) -> None:
            with self._lock:
                try:
                    answers[attempt.key] = self._accept(attempt, reply)
                except InvalidReplyError as error:
                    fault = redact(str(error))
                    self._store.log([self._ledger.call(attempt.request, reply, "invalid", fault)])
                    if reply.is_all_reasoning:  # a repair would only pay for it again
                        self._require_some_answer(attempt.request)
                    elif len(attempt.rejections) < MAX_REPAIRS:
                        rejections = (*attempt.rejections, Rejection(reply.text or "", fault))
                        repairs[attempt.key] = replace(attempt, rejections=rejections)
                        return
                    answers[attempt.key] = NoAnswer(fault)
                self._progress(1)

        self._backend.ask(attempts, receive)
        return [repairs[attempt.key] for attempt in attempts if attempt.key in repairs]

    def _require_some_answer(self, request: Choice | Form) -> None:
        settings, model = self._ledger.settings, self._ledger.model_for(request)
        recent = self._store.latest_replies(model, None, _RECENT_REPLIES)
        if all(call.outcome != "ok" for call in recent):
            raise InputError(
                f"'{model}' spent all of llm.max_tokens = {settings.max_tokens} on reasoning, and "
                'gave no answer. Raise that, or set llm.reasoning_effort = "low" or "none".'
            )

    def _accept(self, attempt: Attempt, reply: Reply) -> Answer:
        if reply.fault:
            raise InvalidReplyError(reply.fault)
        answer = self._backend.read(attempt.request, reply.text or "")
        kept = self._store.keep(attempt.key, self._ledger.call(attempt.request, reply, "ok"))
        return answer if kept == reply.text else self._backend.read(attempt.request, kept)
