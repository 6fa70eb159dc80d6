"""Finds the answer in a reply, and validates it."""

import json
import re
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Annotated, Any

import json_repair
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    ValidationError,
    create_model,
)

from pipeline.agents.language import Blank, Form
from pipeline.llm.backend import InvalidReplyError

# Models count words badly, and a repair is paid for. Only a reply far over its length is refused.
_LENGTH_TOLERANCE = 2
_CHARACTERS_PER_WORD = 12
# Some chat templates open the block themselves, and a reply that is cut off never closes it.
_REASONING = re.compile(
    r"\A.*</(?:think|thinking|reasoning)>|<(?:think|thinking|reasoning)>.*\Z", re.DOTALL
)


def read_form(form: Form, text: str) -> dict[str, str]:
    values = read_blanks(form.blanks, text)
    if fault := form.fault(values):
        raise InvalidReplyError(fault)
    return values


def without_reasoning(text: str) -> str:
    return _REASONING.sub("", text).strip()


def as_literal(option: str) -> str:
    """As a strict schema can hold it: with nothing that JSON escapes."""
    return re.sub(r"[\x00-\x1f]", " ", option).replace('"', "'").replace("\\", "/")


def read_blanks(blanks: tuple[Blank, ...], text: str) -> dict[str, str]:
    text = without_reasoning(text)
    if not text:
        raise InvalidReplyError("the reply is empty")
    found = _last_object(text)
    if found is None:
        if len(blanks) > 1 or not blanks[0].options:
            raise InvalidReplyError("the reply holds no complete JSON object")
        found = {blanks[0].name: text}  # a bare option is as clear as one in JSON
    # Without their questions, so that every slate shares one model: it takes milliseconds to make.
    shape = tuple(Blank(blank.name, blank.max_words, blank.options) for blank in blanks)
    try:
        return _reply_model(shape).model_validate(found).model_dump(by_alias=True)
    except ValidationError as error:
        faults = (
            f"{fault['loc'][0]}: {fault['msg'].removeprefix('Value error, ')}"
            for fault in error.errors()
        )
        raise InvalidReplyError("; ".join(faults)) from None


def _last_object(text: str) -> dict[str, Any] | None:
    """The last, since a draft or a remark comes before the answer."""
    try:
        return next(reversed(_objects(json_repair.loads(text))), None)
    except (ValueError, RecursionError):  # brackets nested by the thousand
        return None


def _objects(value: object) -> list[dict[str, Any]]:
    if isinstance(value, list):
        return [found for part in value for found in _objects(part)]
    return [value] if isinstance(value, dict) else []


@lru_cache(maxsize=256)
def _reply_model(blanks: tuple[Blank, ...]) -> type[BaseModel]:
    fields: dict[str, Any] = {}
    for index, blank in enumerate(blanks):
        check = partial(_option, blank.options) if blank.options else partial(_text, blank)
        as_text = _spelled if blank.options else _joined
        kind = Annotated[str, BeforeValidator(as_text), AfterValidator(check)]
        # By alias, since a blank's name may be one that pydantic keeps for itself.
        fields[f"blank_{index}"] = (kind, Field(alias=blank.name))
    return create_model("Reply", **fields)


def _joined(value: object) -> object:
    if isinstance(value, list) and all(isinstance(part, str) for part in value):
        return ", ".join(value)
    return value


def _spelled(value: object) -> object:
    """Without a schema, a model gives the option "3" as the number 3."""
    return str(value).removesuffix(".0") if type(value) in (int, float) else _joined(value)


def _option(options: Sequence[str], value: str) -> str:
    if value in options:
        return value
    if value in (literals := [as_literal(option) for option in options]):
        return options[literals.index(value)]
    for option in options:
        if option.casefold() == value.strip(" \n\"'`*.").casefold():
            return option
    raise ValueError(f"must be one of {json.dumps(list(options), ensure_ascii=False)}")


def _text(blank: Blank, value: str) -> str:
    # Control characters could drive a terminal, and half a surrogate pair cannot be stored.
    words = re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", " ", value).split()
    text = " ".join(words)
    if not any(character.isalnum() for character in text):
        raise ValueError("must not be empty")
    most = blank.max_words * _LENGTH_TOLERANCE
    if len(words) > most or len(text) > most * _CHARACTERS_PER_WORD:
        raise ValueError(f"must have at most {blank.max_words} words")
    return text
