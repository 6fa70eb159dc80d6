"""What agents and studies put on record during a step, beyond items and impressions."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from hashlib import sha256
from typing import Any, TypeVar

from pipeline.agents.language import Choice, Form, LanguageModel, NoAnswer, Request

Entries = Mapping[str, Sequence[Mapping[str, Any]]]  # rows, by the name of their table in `sim`
_Asked = TypeVar("_Asked", Choice, Form)


class Journal:
    """The engine empties it after each step, and each row is stamped with that step."""

    def __init__(self) -> None:
        self._rows: dict[str, list[Mapping[str, Any]]] = defaultdict(list)
        self._requests = 0

    def note(self, table: str, **row: object) -> None:
        self._rows[table].append(row)

    def count_requests(self, count: int) -> None:
        self._requests += count

    def take(self) -> tuple[Entries, int]:
        """With the number of requests that were put to a language model."""
        taken = dict(self._rows), self._requests
        self._rows, self._requests = defaultdict(list), 0
        return taken


class WitnessedModel:
    """Notes each request that got no valid reply.

    Those are not cached, so a fork is handed its parent's, as `unanswered`, to repeat them.
    """

    def __init__(
        self, model: LanguageModel, journal: Journal, unanswered: Mapping[str, str]
    ) -> None:
        self._model, self._journal, self._unanswered = model, journal, unanswered

    def choose(self, choices: Sequence[Choice]) -> list[tuple[float, ...] | NoAnswer]:
        return self._ask(self._model.choose, choices)

    def fill(self, forms: Sequence[Form]) -> list[dict[str, str] | NoAnswer]:
        return self._ask(self._model.fill, forms)

    def _ask(
        self, send: Callable[[Sequence[_Asked]], Sequence[Any]], requests: Sequence[_Asked]
    ) -> list[Any]:
        ids, lost = list(map(_request_id, requests)), self._unanswered
        fresh = iter(send([r for r, id_ in zip(requests, ids, strict=True) if id_ not in lost]))
        answers = [NoAnswer(lost[id_]) if id_ in lost else next(fresh) for id_ in ids]
        self._journal.count_requests(len(requests))
        for request, id_, answer in zip(requests, ids, answers, strict=True):
            if isinstance(answer, NoAnswer):
                self._journal.note(
                    "fallbacks",
                    agent_id=request.subject,
                    purpose=request.purpose,
                    request_id=id_,
                    reason=answer.reason,
                )
        return answers


def _request_id(request: Request) -> str:
    parts = [request.purpose, request.subject, request.step, request.seed, request.prompt]
    return sha256(ascii(parts).encode()).hexdigest()[:16]
