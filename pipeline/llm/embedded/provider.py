"""The litellm provider `local`. It takes a plain chat, or a whole batch as `dialogues`."""

import threading
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np
import torch
from litellm.llms.custom_llm import CustomLLM
from litellm.types.utils import Choices, Message, ModelResponse, Usage

from pipeline.llm.embedded.decoder import Decoder, Line
from pipeline.llm.embedded.dialogue import Dialogue, is_finished
from pipeline.llm.embedded.forks import Shift
from pipeline.llm.embedded.options import read_options
from pipeline.llm.embedded.weights import load_weights
from pipeline.llm.gateway import load_litellm
from pipeline.llm.settings import EMBEDDED_PROVIDER

_TOKENS_PER_WORD = 3  # a bound for text that has no spaces
_REPAIR_TEMPERATURE = 1.0  # at least, or a repair would mostly repeat the reply
_CHAT_TOKENS = 256


@lru_cache(maxsize=1)
def decoder_for(name: str, revision: str | None, int8: bool) -> Decoder:
    """Kept for the process, with its prefix cache, until another model needs the memory."""
    return Decoder(load_weights(name, revision, int8))


class EmbeddedProvider(CustomLLM):  # type: ignore[misc]
    _lock = threading.Lock()  # the prefix cache takes one batch at a time

    def completion(self, model: str, messages: Any, *_: Any, **call: Any) -> ModelResponse:
        options = call["optional_params"]
        temperature = options.get("temperature", 1.0)
        with self._lock:
            decoder = decoder_for(model, options.get("revision"), options.get("int8", False))
            if dialogues := options.get("dialogues"):
                for group in decoder.groups([dialogue.script() for dialogue in dialogues]):
                    _converse(decoder, dialogues[group], temperature, options.get("shift"))
                return _response(
                    model,
                    [dialogue.reply() for dialogue in dialogues],
                    sum(dialogue.prompt_tokens for dialogue in dialogues),
                    sum(dialogue.completion_tokens for dialogue in dialogues),
                )
            rng = np.random.default_rng(options.get("seed"))
            length = options.get("max_tokens", _CHAT_TOKENS)
            [chat] = decoder.write([Line(messages, "", length, lambda _: False, temperature, rng)])
            return _response(model, [chat.text], chat.prompt_tokens, chat.completion_tokens)


def register() -> None:
    litellm = load_litellm()
    if all(entry["provider"] != EMBEDDED_PROVIDER for entry in litellm.custom_provider_map):
        entry = {"provider": EMBEDDED_PROVIDER, "custom_handler": EmbeddedProvider()}
        litellm.custom_provider_map.append(entry)


def _converse(
    decoder: Decoder, dialogues: Sequence[Dialogue], temperature: float, shift: Shift | None
) -> None:
    """Fill the next blank of every dialogue at once, until none is left."""
    while any(dialogue.blank for dialogue in dialogues):
        _score_options(decoder, dialogues, shift)
        _write_lines(decoder, dialogues, temperature)


@torch.no_grad()  # type: ignore[untyped-decorator]
def _score_options(decoder: Decoder, dialogues: Sequence[Dialogue], shift: Shift | None) -> None:
    turns = [(d, d.blank) for d in dialogues if d.blank and d.blank.options]
    for (dialogue, blank), options in zip(turns, read_options(decoder, turns), strict=True):
        dialogue.prompt_tokens = options.trees[0].prompt_tokens
        dialogue.completion_tokens += 1
        dialogue.pick(blank, options.probabilities(shift).tolist())


def _write_lines(decoder: Decoder, dialogues: Sequence[Dialogue], temperature: float) -> None:
    turns = [(d, d.blank) for d in dialogues if d.blank and not d.blank.options]
    lines = [
        Line(
            messages=dialogue.messages(blank),
            lead=blank.lead,
            max_tokens=blank.max_words * _TOKENS_PER_WORD,
            is_finished=partial(is_finished, blank),
            temperature=max(temperature, _REPAIR_TEMPERATURE if dialogue.is_repair else 0),
            rng=dialogue.rng,
            is_new=blank.is_new,
        )
        for dialogue, blank in turns
    ]
    for (dialogue, blank), written in zip(turns, decoder.write(lines), strict=True):
        dialogue.prompt_tokens = written.prompt_tokens
        dialogue.completion_tokens += written.completion_tokens
        is_cut = written.completion_tokens == blank.max_words * _TOKENS_PER_WORD
        dialogue.write(blank, written.text, is_cut=is_cut)


def _response(model: str, texts: Sequence[str], read: int, written: int) -> ModelResponse:
    choices = [
        Choices(index=index, finish_reason="stop", message=Message(role="assistant", content=text))
        for index, text in enumerate(texts)
    ]
    usage = Usage(prompt_tokens=read, completion_tokens=written, total_tokens=read + written)
    return ModelResponse(model=model, choices=choices, usage=usage)
