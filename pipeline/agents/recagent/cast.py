"""The viewers that a language model plays: their names, memories, and what they heard."""

from collections.abc import Sequence
from typing import Any

from pipeline.agents.memory.agent_memory import AgentMemory
from pipeline.agents.memory.turn import Turn, shown
from pipeline.agents.prompts import recagent as prompts
from pipeline.agents.prompts.wording import Wording
from pipeline.agents.recagent.options import RecAgentOptions
from pipeline.agents.recagent.profiles import profile_line
from pipeline.simulation.setup import Setup
from pipeline.simulation.society.ties import community
from pipeline.simulation.streams import Streams


class Cast:
    def __init__(self, options: RecAgentOptions, setup: Setup) -> None:
        self.members = community(setup.world, options.agents)
        self.wording = setup.wording
        self.ids = setup.world.sample.user_ids
        # Not their ids, which stand for real people.
        self.names = {
            viewer: prompts.NAME.format(number=number)
            for number, viewer in enumerate(self.members.tolist(), 1)
        }
        self.profiles = {
            viewer: profile_line(name, setup.viewer_profiles[self.ids[viewer]], self.wording)
            for viewer, name in self.names.items()
        }
        self.memory = AgentMemory(options, setup)
        self.inboxes: dict[int, list[str]] = {viewer: [] for viewer in self.names}
        self.gone: list[int] = []
        self._inbox_size = options.inbox_size

    @property
    def present(self) -> list[int]:
        return [viewer for viewer in self.names if viewer not in self.gone]

    def turn(self, viewer: int, streams: Streams, purpose: str) -> Turn:
        own = streams.stream(f"recagent {purpose}", viewer)
        return Turn(
            self.ids[viewer],
            streams.step,
            self.wording.recagent.SYSTEM,
            self.profiles[viewer],
            own,
            self.wording,
        )

    def deliver(self, viewer: int, text: str) -> None:
        """It is read at the viewer's next visit, unless later messages have crowded it out."""
        self.inboxes[viewer] = [*self.inboxes[viewer], text][-self._inbox_size :]

    def save(self) -> dict[str, Any]:
        return {"memory": self.memory.save(), "inboxes": self.inboxes, "gone": self.gone}

    def restore(self, state: dict[str, Any]) -> None:
        self.memory.restore(state["memory"])
        self.inboxes, self.gone = state["inboxes"], state["gone"]


def heard_line(messages: Sequence[str], wording: Wording) -> str:
    lines = "\n".join(f"- {shown(message)}" for message in messages)
    return lines and wording.recagent.HEARD.format(messages=lines)
