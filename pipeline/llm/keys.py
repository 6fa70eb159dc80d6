"""A request's key in the cache: all that changes its answer, and nothing else."""

import hashlib
import json

from pipeline.agents.language import Choice, Form
from pipeline.llm.backend import Attempt, Backend
from pipeline.llm.ledger import Ledger
from pipeline.llm.settings import LlmSettings

_ANY_TEMPERATURE = LlmSettings().temperature


def cache_key(request: Choice | Form, backend: Backend, ledger: Ledger) -> str:
    settings = ledger.settings.answer_settings()
    if isinstance(request, Choice) and not ledger.settings.is_embedded:
        settings["temperature"] = _ANY_TEMPERATURE  # a server's choices are all drawn at 1
    asked = request.options if isinstance(request, Choice) else map(vars, request.blanks)
    parts = [settings, backend.prompt(Attempt("", request)), list(asked), request.seed]
    if adapter := ledger.adapter_for(request):
        parts.append(adapter.digest)
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()
