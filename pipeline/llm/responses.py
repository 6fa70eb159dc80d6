"""Reads litellm's response, and believes no more of it than can be true."""

from typing import Any

from pipeline.errors import InputError
from pipeline.llm.arguments import is_own_server
from pipeline.llm.backend import Reply
from pipeline.llm.prices import price_of
from pipeline.llm.replies import without_reasoning
from pipeline.llm.settings import LlmSettings
from pipeline.llm.store import MOST_TOKENS

# Text has 3 to 5 characters a token. Ollama keeps half of its context, which is 2,048 or more.
_MOST_CHARACTERS_PER_TOKEN, _FEWEST_TOKENS_KEPT = 7, 1000


def reply_of(settings: LlmSettings, prompt: str, response: Any, latency_s: float) -> Reply:
    first = response.choices[0] if response.choices else None
    text = (first.message.content if first else None) or ""
    usage = getattr(response, "usage", None)
    read, written = token_count(usage, "prompt_tokens"), _billed_as_written(usage)
    price, total = price_of(settings), token_count(usage, "total_tokens")
    cost_usd = None
    if not read or written is None or (text and not written):
        if price and total and not read:  # with no split, it is all at the dearer price
            cost_usd = max(price.cost_usd(total, 0), price.cost_usd(0, total))
        read = written = None
    else:
        cost_usd = price.cost_usd(read, written) if price else None
        if is_own_server(settings) or settings.provider.startswith("ollama"):
            _require_whole_prompt(settings, prompt, read)
    met_limit = first is not None and first.finish_reason == "length"
    # Read as it stands, half a title would pass for a whole one.
    is_cut_off = met_limit and text.rfind("}") <= text.rfind("{")
    return Reply(
        prompt=prompt,
        text=text,
        prompt_tokens=read,
        completion_tokens=written,
        cost_usd=cost_usd,
        latency_s=latency_s,
        fault="the reply was cut off at llm.max_tokens" if is_cut_off else None,
        is_all_reasoning=met_limit and not without_reasoning(text),
    )


def _billed_as_written(usage: Any) -> int | None:
    """Some providers leave reasoning out of `completion_tokens`, and bill it all the same."""
    read, written, total = (
        token_count(usage, f"{part}_tokens") for part in ("prompt", "completion", "total")
    )
    if not read or written is None:
        return written
    details = getattr(usage, "completion_tokens_details", None)
    thought = (
        token_count(details, "reasoning_tokens") or token_count(usage, "reasoning_tokens") or 0
    )
    return max(written + (thought if thought > written else 0), (total or 0) - read)


def token_count(usage: Any, name: str) -> int | None:
    count = getattr(usage, name, None)
    return count if isinstance(count, int) and 0 <= count <= MOST_TOKENS else None


def _require_whole_prompt(settings: LlmSettings, prompt: str, read: int) -> None:
    if _FEWEST_TOKENS_KEPT <= read < len(prompt) / _MOST_CHARACTERS_PER_TOKEN:
        raise InputError(
            f"'{settings.model}' read only {read:,} tokens of a prompt of {len(prompt):,} "
            "characters, so its server cut it. Give it a longer context. For Ollama, set "
            "OLLAMA_CONTEXT_LENGTH, or name the model as ollama_chat/NAME."
        )
