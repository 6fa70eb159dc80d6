"""The chance of each answer from a model that may say nothing else.

Only the tokens at which answers part count, so a long answer is at no disadvantage.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import torch

from pipeline.llm.embedded.reader import Tokens

Shift = Callable[[torch.Tensor], torch.Tensor]  # an adapter: from features to a change of logits


@dataclass(frozen=True)
class Continuation:
    tokens: list[int]  # those that may come next
    logits: torch.Tensor  # of these tokens
    features: torch.Tensor  # what the output layer made them from


@dataclass(frozen=True)
class AnswerTree:
    answers: Sequence[Tokens]  # each with its prompt
    forks: Mapping[Tokens, Continuation]  # by the stem that leads to it

    @property
    def prompt_tokens(self) -> int:
        return min(map(len, [*self.forks, *self.answers]))

    def probabilities(self, shift: Shift | None = None) -> torch.Tensor:
        chances = [
            torch.tensor(1 / self.answers.count(a), dtype=torch.double) for a in self.answers
        ]
        for stem, fork in self.forks.items():
            logits = fork.logits + shift(fork.features)[fork.tokens] if shift else fork.logits
            onward = dict(zip(fork.tokens, logits.double().softmax(0), strict=True))
            chances = [
                chance * onward[answer[len(stem)]] if answer[: len(stem)] == stem else chance
                for chance, answer in zip(chances, self.answers, strict=True)
            ]
        return torch.stack(chances)


def find_forks(answers: Sequence[Tokens]) -> dict[Tokens, list[int]]:
    """Each stem after which the answers part, with the tokens that may follow it."""
    forks: dict[Tokens, set[int]] = defaultdict(set)
    for one, other in pairwise(sorted(set(answers))):
        at = next(i for i, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
        forks[one[:at]] |= {one[at], other[at]}
    return {stem: sorted(tokens) for stem, tokens in forks.items()}
