"""A language model for dry runs: it notes what would be sent, and sends nothing."""

import random
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np

from pipeline.agents.language import Choice, Form, NoAnswer
from pipeline.llm.adapters import find_adapter
from pipeline.llm.backend import Answer, InvalidReplyError
from pipeline.llm.chat import blanks_of
from pipeline.llm.client import backend_for
from pipeline.llm.embeddings import open_embedder
from pipeline.llm.keys import cache_key
from pipeline.llm.ledger import Ledger
from pipeline.llm.settings import LlmSettings
from pipeline.llm.store import Call, CallStore
from pipeline.simulation.arrays import Floats

_REPLIES_READ = 200
_WORD_BUCKETS = 128
_USUAL_LENGTH = 0.7  # of a blank's most words


@dataclass(frozen=True)
class Unsent:
    key: str
    request: Choice | Form
    weight: float = 1.0  # how many requests it stands for


class DryModel:
    """Answers from the cache, or else with an earlier reply of the model, or else at random."""

    def __init__(
        self,
        settings: LlmSettings,
        store: CallStore,
        *,
        reads_cache: bool = True,
        adapter: Path | None = None,
    ) -> None:
        saved = find_adapter(settings, adapter) if adapter else None
        self._ledger = Ledger(settings, store, None, "", saved)
        self._backend = backend_for(self._ledger)
        self._reads_cache = reads_cache
        self._earlier: dict[str, list[Call]] = {}
        self.unsent: list[Unsent] = []
        self.hits = 0

    def choose(self, choices: Sequence[Choice]) -> list[Any]:
        return self.answer(choices)

    def fill(self, forms: Sequence[Form]) -> list[Any]:
        return self.answer(forms)

    def answer(self, requests: Sequence[Choice | Form]) -> list[Answer | NoAnswer]:
        return [self._answer(request) for request in requests]

    def earlier(self, purpose: str) -> list[Call]:
        if purpose not in self._earlier:
            model = self._ledger.settings.model
            calls = self._ledger.store.latest_replies(model, purpose, _REPLIES_READ)
            self._earlier[purpose] = [call for call in calls if call.outcome == "ok"]
        return self._earlier[purpose]

    def _answer(self, request: Choice | Form) -> Answer | NoAnswer:
        key = cache_key(request, self._backend, self._ledger)
        if self._reads_cache and (text := self._ledger.store.cached(key)) is not None:
            with suppress(InvalidReplyError):
                answer = self._backend.read(request, text)
                self.hits += 1
                return answer
        return self._stand_in(key, request)

    def _stand_in(self, key: str, request: Choice | Form) -> Answer | NoAnswer:
        self.unsent.append(Unsent(key, request))
        rng = random.Random(key)
        if earlier := self.earlier(request.purpose):
            with suppress(InvalidReplyError):
                return self._backend.read(request, rng.choice(earlier).reply or "")
        if isinstance(request, Form):
            return made_up(request, rng)
        # A server picks. The embedded model gives chances, from which the creator draws.
        pick, is_scored = rng.choice(request.options), self._ledger.settings.is_embedded
        return tuple(float(is_scored or option == pick) for option in request.options)


def made_up(request: Choice | Form, rng: random.Random) -> dict[str, str]:
    """A value for each blank, of about the length that a model gives."""
    words = re.findall(r"\b[a-z]{3,}\b", f"{request.system} {request.prompt}") or ["word"]
    return {
        blank.name: rng.choice(blank.options)
        if blank.options
        else " ".join(rng.choices(words, k=round(blank.max_words * _USUAL_LENGTH))).capitalize()
        for blank in blanks_of(request)
    }


class UncachedError(Exception):
    """A replay has come to the first batch that would cost something."""


class Replay(DryModel):
    """Answers as a run was answered, for as long as the cache allows."""

    passed_step = 0  # the run is known to have finished this one

    def answer(self, requests: Sequence[Choice | Form]) -> list[Answer | NoAnswer]:
        answers = super().answer(requests)
        if self.unsent:
            raise UncachedError
        return answers

    def _stand_in(self, key: str, request: Choice | Form) -> NoAnswer:
        if (request.step or 0) > self.passed_step:  # otherwise it ended in a fallback
            self.unsent.append(Unsent(key, request))
        return NoAnswer("not cached")


class WordEmbedder:
    """Counts words. A rehearsal needs only that like texts get like vectors."""

    def embed(self, texts: Sequence[str]) -> Floats:
        vectors = np.full((len(texts), _WORD_BUCKETS), 1e-3)
        for vector, text in zip(vectors, texts, strict=True):
            for word in text.casefold().split():
                vector[crc32(word.encode(errors="replace")) % _WORD_BUCKETS] += 1
        units: Floats = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        return units


class ReplayedEmbedder:
    def __init__(self, settings: LlmSettings, store: CallStore) -> None:
        self._embedder = open_embedder(settings, store, invocation="")

    def embed(self, texts: Sequence[str]) -> Floats:
        if len(self._embedder.cached(texts)) < len(set(texts)):
            raise UncachedError
        return self._embedder.embed(texts)
