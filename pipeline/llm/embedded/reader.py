"""Runs token sequences through the network in batches, reading no prefix twice."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from transformers import DynamicCache

Tokens = tuple[int, ...]

PREFIX_CACHE_BYTES = 2**30


class Passes(NamedTuple):
    """What one more pass through the network is worth, in tokens spared."""

    worth_sharing: int = 16  # a shorter opening is read twice, and not in a pass of its own
    max_padding: float = 0.25  # of the longest row in a pass
    max_tokens: float = math.inf  # of the prompts that are worked on together


FLOAT_PASSES = Passes()
# Integers are multiplied at full speed from 8 tokens up, so a larger batch gains nothing.
# A 3B model's states for that many tokens, in both orders, still fit the prefix cache.
INT8_PASSES = Passes(worth_sharing=4, max_padding=0.0, max_tokens=3000)


@dataclass(frozen=True)
class Prefix:
    """Tokens that have been read, with the keys and values of each layer."""

    tokens: Tokens = ()
    states: torch.Tensor | None = None  # layer, key or value, head, token, feature

    def cut(self, length: int) -> "Prefix":
        if self.states is None or not length:
            return Prefix()
        return Prefix(self.tokens[:length], self.states[..., :length, :])


class Next(NamedTuple):
    """What the network expects after a sequence."""

    logits: torch.Tensor
    features: torch.Tensor  # what its output layer made them from


class Batch:
    """Sequences that grow together. Shorter rows are padded, and the padding is masked."""

    def __init__(self, network: Any, prefixes: Sequence[Prefix]) -> None:
        self._network = network
        self._tokens = [prefix.tokens for prefix in prefixes]
        self._mask = self._padded([(1,) * len(tokens) for tokens in self._tokens])
        self._cache: Any = DynamicCache()
        known = [(row, p.states) for row, p in enumerate(prefixes) if p.states is not None]
        if known:
            layers, _, heads, _, features = known[0][1].shape
            shape = (2, len(prefixes), heads, self._mask.shape[1], features)
            for layer in range(layers):
                stacked = known[0][1].new_zeros(shape)
                for row, states in known:
                    stacked[:, row, :, -states.shape[-2] :] = states[layer]
                self._cache.update(stacked[0], stacked[1], layer)

    def feed(self, rows: Sequence[Tokens]) -> list[Next]:
        """Append at least one token to each row."""
        self._tokens = [old + new for old, new in zip(self._tokens, rows, strict=True)]
        added = self._padded([(1,) * len(row) for row in rows])
        self._mask = torch.cat([self._mask, added], dim=1)
        positions = (self._mask.cumsum(dim=1) - 1).clamp(min=0)[:, -added.shape[1] :]
        # Asked for its hidden states, the network would keep every layer's for every token.
        inputs: list[torch.Tensor] = []
        output_layer = self._network.get_output_embeddings()
        with output_layer.register_forward_pre_hook(lambda _, given: inputs.extend(given)):
            output = self._network(
                input_ids=self._padded(rows),
                attention_mask=self._mask,
                position_ids=positions,
                cache=self._cache,
                use_cache=True,
                logits_to_keep=1,
            )
        logits, features = output.logits[:, -1], inputs[0][:, -1].clone()
        return list(map(Next, logits.float().cpu(), features.float().cpu()))

    def prefix(self, row: int) -> Prefix:
        real = self._mask[row].nonzero()[:, 0]
        states = [
            part[row].index_select(1, real)
            for layer in self._cache.layers
            for part in (layer.keys, layer.values)
        ]
        return Prefix(self._tokens[row], torch.stack(states).unflatten(0, (-1, 2)))

    def keep(self, rows: Sequence[int]) -> None:
        kept = torch.tensor(rows, device=self._mask.device)
        self._cache.batch_select_indices(kept)
        self._mask = self._mask[kept]
        self._tokens = [self._tokens[row] for row in rows]

    def _padded(self, rows: Sequence[Tokens]) -> torch.Tensor:
        width = max(map(len, rows))
        padded = [(0,) * (width - len(row)) + row for row in rows]
        return torch.tensor(padded, dtype=torch.long, device=self._network.device)


class Reader:
    def __init__(self, network: Any, passes: Passes = FLOAT_PASSES) -> None:
        self._network = network
        self._passes = passes
        self._prefixes: list[Prefix] = []  # the least recently used first

    def read(self, sequences: Sequence[Tokens]) -> list[tuple[Prefix, Next]]:
        """Each sequence as a prefix to go on from, with what is expected next."""
        done: dict[Tokens, tuple[Prefix, Next]] = {}
        pending = list(dict.fromkeys(sequences))
        while pending:
            for group in _similar_lengths(self._next_wave(pending), self._passes):
                batch = Batch(self._network, [known for known, _ in group])
                for row, expected in enumerate(batch.feed([rest for _, rest in group])):
                    prefix = batch.prefix(row)
                    self._add(prefix)
                    done[prefix.tokens] = prefix, expected
            pending = [tokens for tokens in pending if tokens not in done]
        self._trim()  # only now: later waves go on from earlier ones, which `done` holds anyway
        return [done[tokens] for tokens in sequences]

    def remember(self, prefix: Prefix) -> None:
        self._add(prefix)
        self._trim()

    def _add(self, prefix: Prefix) -> None:
        self._prefixes = [
            old for old in self._prefixes if old.tokens != prefix.tokens[: len(old.tokens)]
        ]
        self._prefixes.append(prefix)

    def _trim(self) -> None:
        while sum(p.states.nbytes for p in self._prefixes if p.states is not None) > (
            PREFIX_CACHE_BYTES
        ):
            self._prefixes.pop(0)

    def _next_wave(self, pending: Sequence[Tokens]) -> list[tuple[Prefix, Tokens]]:
        """What is known and what is left of each sequence that need not wait for another."""
        wave: list[tuple[Prefix, Tokens]] = []
        taken: list[Tokens] = []
        for tokens in pending:
            known = self._longest_known(tokens[:-1])  # the last token is read for its logits
            length = len(known.tokens)
            worth_waiting = length + self._passes.worth_sharing
            if all(_shared(tokens, other) < worth_waiting for other in taken):
                wave.append((known, tokens[length:]))
                taken.append(tokens)
        return wave

    def _longest_known(self, tokens: Tokens) -> Prefix:
        if not self._prefixes:
            return Prefix()
        lengths = [_shared(tokens, prefix.tokens) for prefix in self._prefixes]
        best = self._prefixes.pop(int(np.argmax(lengths)))
        self._prefixes.append(best)
        return best.cut(max(lengths))


def _shared(one: Tokens, other: Tokens) -> int:
    differences = (i for i, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))


def _similar_lengths(
    wave: list[tuple[Prefix, Tokens]], passes: Passes
) -> Iterator[list[tuple[Prefix, Tokens]]]:
    """Padding costs as much as text, so only rows of about one length share a pass."""
    wave = sorted(wave, key=lambda row: -len(row[1]))
    while wave:
        longest = len(wave[0][1])
        shortest = longest - max(passes.max_padding * longest, passes.worth_sharing / 2)
        group = [row for row in wave if len(row[1]) >= shortest]
        yield group
        wave = wave[len(group) :]
