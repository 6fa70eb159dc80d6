"""Memory and planning together: all that a viewer or a creator needs of this package."""

from collections.abc import Sequence
from typing import Any

from pipeline.agents.memory.options import MemoryOptions
from pipeline.agents.memory.plans import Plans
from pipeline.agents.memory.stream import MOST_IMPORTANT
from pipeline.agents.memory.streams import MemoryStreams
from pipeline.agents.memory.turn import Turn, listed
from pipeline.simulation.setup import Setup


class AgentMemory:
    def __init__(self, options: MemoryOptions, setup: Setup) -> None:
        self.streams = MemoryStreams(options, setup.model, setup.embedder, setup.journal)
        self.plans = Plans(options, setup.model, self.streams, setup.journal, setup.wording)

    def observe(self, observations: Sequence[tuple[Turn, str]]) -> None:
        for turn, memory in self.streams.observe(observations):
            self.plans.notice(turn, memory.text, memory.importance)

    def plant(self, turn: Turn, text: str) -> None:
        self.streams.plant(turn, text)
        self.plans.notice(turn, text, MOST_IMPORTANT)

    def contexts(self, queries: Sequence[tuple[Turn, str]]) -> list[list[str]]:
        """For each agent, the lines of a prompt that give its memories of a matter and its plan."""
        return [
            [listed(memories, turn.wording), *self.plans.lines(turn)]
            for (turn, _), memories in zip(queries, self.streams.recall(queries), strict=True)
        ]

    def save(self) -> dict[str, Any]:
        return {"streams": self.streams.save(), "plans": self.plans.save()}

    def restore(self, state: dict[str, Any]) -> None:
        self.streams.restore(state["streams"])
        self.plans.restore(state["plans"])
