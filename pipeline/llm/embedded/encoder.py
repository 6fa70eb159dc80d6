"""A sentence encoder, such as all-MiniLM-L6-v2: the mean of a transformer's token states."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from pipeline.llm.embedded.weights import Weights, fetch
from pipeline.simulation.arrays import Floats

_TOKENS = 256


def encode(name: str, texts: Sequence[str]) -> Floats:
    """One text at a time, since who shares a batch would move a vector's last digits."""
    weights = _encoder(name)
    rows = []
    with torch.no_grad():
        for text in texts:
            tokens = weights.tokenizer(
                text, truncation=True, max_length=_TOKENS, return_tensors="pt"
            )
            rows.append(weights.network(**tokens).last_hidden_state[0].mean(dim=0).numpy())
    return np.array(rows, float)


@lru_cache(maxsize=1)
def _encoder(name: str) -> Weights:
    def load(source: str, where: dict[str, Any]) -> Weights:
        network = AutoModel.from_pretrained(
            source, dtype=torch.float32, use_safetensors=True, **where
        )
        return Weights(network.eval(), AutoTokenizer.from_pretrained(source, **where))

    return fetch(name, None, load, "llm.embedding_model")
