"""Counts tokens with a tokenizer that is already on this machine."""

from collections.abc import Callable
from pathlib import Path

from pipeline.llm.gateway import load_litellm
from pipeline.llm.settings import LlmSettings

_FILE = "tokenizer.json"
_CHARACTERS_PER_TOKEN = 3.7  # of the prompts, for embedded weights that are not downloaded yet


def token_counter(settings: LlmSettings) -> Callable[[str], float]:
    """A server's is the model's own if litellm ships it, and otherwise OpenAI's."""
    if not settings.is_embedded:
        return lambda text: load_litellm().token_counter(model=settings.model, text=text or " ")
    from huggingface_hub import try_to_load_from_cache
    from tokenizers import Tokenizer

    try:
        file = Path(settings.embedded_name).expanduser() / _FILE
        if not file.exists():
            file = try_to_load_from_cache(settings.embedded_name, _FILE, revision=settings.revision)
        tokenizer = Tokenizer.from_file(str(file))
    except Exception:  # noqa: BLE001 - tokenizers raises the base class; loading will say more
        return lambda text: len(text) / _CHARACTERS_PER_TOKEN
    return lambda text: len(tokenizer.encode(text.encode(errors="replace").decode()))
