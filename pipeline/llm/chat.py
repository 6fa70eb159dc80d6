"""Turns a request into the messages and the JSON schema that a server is sent."""

import json
from dataclasses import replace
from functools import lru_cache
from random import Random
from typing import Any

from pipeline.agents.language import Blank, Choice, Form
from pipeline.agents.prompts import formats
from pipeline.llm.backend import Attempt, Message
from pipeline.llm.replies import as_literal

CHOICE = "choice"
_ECHOED_CHARACTERS = 1000  # of a bad reply, which may have run on to the token limit


def blanks_of(request: Choice | Form) -> tuple[Blank, ...]:
    if isinstance(request, Choice):
        question = request.lead if request.lead_asks else ""
        return (Blank(CHOICE, options=request.options, question=question),)
    return request.blanks


def messages(attempt: Attempt) -> list[Message]:
    request = attempt.request
    keys = "\n".join(_describe(blank) for blank in _shuffled(blanks_of(request), request.seed))
    chat = [
        Message(role="system", content=request.system),
        Message(role="user", content=formats.JSON_REQUEST.format(prompt=request.prompt, keys=keys)),
    ]
    for rejection in attempt.rejections[-1:]:
        echoed = rejection.reply[:_ECHOED_CHARACTERS].encode(errors="replace").decode().strip()
        chat.append(Message(role="assistant", content=echoed or formats.NO_REPLY))
        chat.append(Message(role="user", content=formats.REPAIR.format(fault=rejection.fault)))
    return chat


def response_format(request: Choice | Form) -> dict[str, Any]:
    """Its options are sorted, since providers compile each new schema. The prompt shuffles them."""
    properties = {blank.name: {"type": "string"} | _enum(blank) for blank in blanks_of(request)}
    schema = {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
    return {
        "type": "json_schema",
        "json_schema": {"name": "reply", "strict": True, "schema": schema},
    }


def _enum(blank: Blank) -> dict[str, Any]:
    literals = sorted(set(map(as_literal, blank.options)))
    return {"enum": literals} if literals and len(literals) == len(blank.options) else {}


@lru_cache(maxsize=4096)  # a request's key and its messages each ask for it
def _shuffled(blanks: tuple[Blank, ...], seed: int) -> list[Blank]:
    """Models favour an option for its place. A seeded order spreads that evenly over them."""
    rng = Random(int(seed))
    return [
        replace(blank, options=tuple(sorted(blank.options, key=lambda _: rng.random())))
        for blank in blanks
    ]


def _describe(blank: Blank) -> str:
    template = formats.JSON_OPTION_KEY if blank.options else formats.JSON_TEXT_KEY
    line = template.format(
        name=blank.name,
        question=blank.question,
        max_words=blank.max_words,
        options=json.dumps(list(blank.options), ensure_ascii=False),
    )
    return " ".join(line.split())
