"""Finds a model's weights, and loads them for the hardware at hand."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.utils import logging

from pipeline.errors import InputError
from pipeline.llm.embedded.int8 import quantised
from pipeline.llm.embedded.reader import FLOAT_PASSES, INT8_PASSES, Passes
from pipeline.llm.embedded.template import chat_tokens
from pipeline.llm.redaction import redact

# Rounding learns its inputs' usual sizes from this chat. It is like none that we measure.
_SAMPLE_ASKS = (
    "My grandmother kept bees for 31 years, and sold the honey at a market on Saturdays. In 2019 "
    "she had 12 hives and got 340 jars; last spring, after a cold and wet April, there were only "
    "7. Should she buy new queens, move the hives closer to the orchard, or give up? Explain "
    "briefly, and list what each would cost."
)
_SAMPLE_ANSWERS = (
    "Moving them is cheapest: about $40 for straps and fuel. New queens cost $35 each, so $175 for "
    "five. I would try both before giving up, because a single bad season says little."
)


@dataclass(frozen=True)
class Weights:
    network: Any
    tokenizer: Any
    passes: Passes = FLOAT_PASSES


@lru_cache(maxsize=1)
def load_weights(name: str, revision: str | None, int8: bool) -> Weights:
    if int8 and not _has_x86_kernels():
        raise InputError("llm.int8 needs an x86 processor with AVX2. Set it to false.")
    weights = fetch(name, revision, _load_in_int8 if int8 else _load, "llm.model")
    if not weights.tokenizer.chat_template:
        raise InputError(f"'{name}' has no chat template. Set llm.model to an instruct model.")
    return weights


def fetch(
    name: str, revision: str | None, load: Callable[[str, dict[str, Any]], Weights], setting: str
) -> Weights:
    """`name` is a folder, or a name on the Hugging Face hub."""
    logging.disable_progress_bar()
    folder = Path(name).expanduser()
    source = str(folder) if folder.is_dir() else name
    where = {"revision": revision or "main", "trust_remote_code": False}
    try:
        try:
            return load(source, where | {"local_files_only": True})
        except (OSError, ValueError):  # only what is not on disk yet is worth the network
            return load(source, where | {"local_files_only": False})
    except Exception as error:  # noqa: BLE001 - the hub client and each file reader have their own
        words = " ".join(redact(str(error)).split())[:400]
        raise InputError(
            f"Cannot load the embedded model '{name}': {words}\nAfter 'local/', {setting} takes a "
            "Hugging Face name or a folder, with safetensors weights. "
            "A first use needs the network."
        ) from None


def _load(source: str, where: dict[str, Any]) -> Weights:
    device, dtype = _hardware()
    network: Any = AutoModelForCausalLM.from_pretrained(
        source, dtype=dtype, use_safetensors=True, **where
    )
    if dtype == torch.float32 and _has_x86_kernels():
        _store_in_half(network)
    return Weights(network.to(device).eval(), AutoTokenizer.from_pretrained(source, **where))


def _load_in_int8(source: str, where: dict[str, Any]) -> Weights:
    load = partial(AutoModelForCausalLM.from_pretrained, dtype="auto", use_safetensors=True)
    tokenizer = AutoTokenizer.from_pretrained(source, **where)
    sample = chat_tokens(tokenizer, [{"role": "user", "content": _SAMPLE_ASKS}], _SAMPLE_ANSWERS)
    return Weights(quantised(lambda: load(source, **where), sample), tokenizer, INT8_PASSES)


def _has_x86_kernels() -> bool:
    return (
        torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
        and torch.backends.quantized.engine in ("x86", "fbgemm")
        and hasattr(torch.ops.quantized, "linear_prepack_fp16")
    )


def _hardware() -> tuple[str, torch.dtype]:
    """16 bits only where the hardware has them: emulated, they are slower than 32."""
    if torch.cuda.is_available():
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
        return "cuda", torch.bfloat16 if is_native else torch.float16
    is_native = torch.cpu._is_avx512_bf16_supported()
    return "cpu", torch.bfloat16 if is_native else torch.float32


class _HalfLinear(torch.nn.Module):  # type: ignore[misc]
    """Weights kept in 16 bits, as they were published, and sums in 32.

    Writing a token is bound by reading the weights: on AVX2 this is 3 times faster at batch 4.
    """

    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        self._packed = torch.ops.quantized.linear_prepack_fp16(linear.weight, linear.bias)

    def forward(self, inputs: torch.Tensor) -> Any:
        return torch.ops.quantized.linear_dynamic_fp16(inputs, self._packed)


def _store_in_half(module: torch.nn.Module) -> None:
    for name, child in module.named_children():
        if type(child) is torch.nn.Linear:
            setattr(module, name, _HalfLinear(child))
        else:
            _store_in_half(child)
