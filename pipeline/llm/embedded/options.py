"""Scores a blank's options in both orders: the order moves a small model more than facts do."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch

from pipeline.agents.language import Blank
from pipeline.llm.embedded.decoder import Decoder, Question
from pipeline.llm.embedded.dialogue import Dialogue
from pipeline.llm.embedded.forks import AnswerTree, Shift


@dataclass(frozen=True)
class Orders:
    trees: Sequence[AnswerTree]  # one for each order in which the options were listed

    def probabilities(self, shift: Shift | None = None) -> torch.Tensor:
        return torch.stack([tree.probabilities(shift) for tree in self.trees]).mean(0)


def read_options(decoder: Decoder, turns: Sequence[tuple[Dialogue, Blank]]) -> list[Orders]:
    questions = [
        Question(dialogue.messages(blank, reverse=reverse), dialogue.answers(blank))
        for dialogue, blank in turns
        for reverse in dialogue.reversals
    ]
    trees = iter(decoder.read_answers(questions))
    return [Orders([next(trees) for _ in dialogue.reversals]) for dialogue, _ in turns]
