"""A chat as the tokens that a model reads."""

import re
from collections.abc import Sequence
from datetime import date
from typing import Any

from pipeline.llm.backend import Message

# Some templates tell the model today's date, and a request's answer would change from day to day.
_CLOCK = re.compile(r"""strftime_now\(["']([^"']*)["']\)""")
_TODAY = date(2026, 1, 1)


def chat_tokens(tokenizer: Any, messages: Sequence[Message], reply_start: str) -> list[int]:
    template = _CLOCK.sub(
        lambda call: repr(_TODAY.strftime(call[1])), tokenizer.get_chat_template()
    )
    text = tokenizer.apply_chat_template(
        list(messages),
        chat_template=template,
        tokenize=False,
        add_generation_prompt=True,
        enable_thinking=False,
    )
    return list(tokenizer.encode(text + reply_start, add_special_tokens=False, verbose=False))
