"""An agent, as its memory sees it during one step."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from pipeline.agents.language import Blank, Choice, Form
from pipeline.agents.memory.stream import Memory
from pipeline.agents.prompts import memory as prompts
from pipeline.agents.prompts.formats import plain, quoted
from pipeline.agents.prompts.wording import OURS, Wording


@dataclass(frozen=True)
class Turn:
    agent_id: str
    step: int
    system: str
    profile: str  # every prompt opens with it, for the prefix cache
    rng: np.random.Generator  # this agent's own
    wording: Wording = OURS

    def form(self, purpose: str, lines: Iterable[str], *blanks: Blank) -> Form:
        return Form(
            purpose=purpose,
            subject=self.agent_id,
            step=self.step,
            system=self.system,
            prompt="\n".join(filter(None, [self.profile, *lines])),
            seed=int(self.rng.integers(2**31)),
            blanks=blanks,
        )

    def choice(
        self, purpose: str, lines: Iterable[str], options: Iterable[str], lead: str = ""
    ) -> Choice:
        asked = {k: v for k, v in vars(self.form(purpose, lines)).items() if k in _SHARED}
        return Choice(**asked, options=tuple(options), lead=lead)

    def draw(self, probabilities: tuple[float, ...]) -> int:
        return int(
            self.rng.choice(len(probabilities), p=np.divide(probabilities, sum(probabilities)))
        )


_SHARED = ("purpose", "subject", "step", "system", "prompt", "seed")


def shown(text: str) -> str:
    """Memories hold titles and what others said, so they are data in a prompt."""
    return quoted(text, prompts.MEMORY_LENGTH)


def own_words(text: str) -> str:
    return plain(text, prompts.MEMORY_LENGTH)


def listed(memories: Iterable[Memory], wording: Wording, template: str = "") -> str:
    lines = "\n".join(
        wording.memory.MEMORY.format(step=m.formed, text=shown(m.text)) for m in memories
    )
    return lines and (template or wording.memory.MEMORIES).format(memories=lines)
