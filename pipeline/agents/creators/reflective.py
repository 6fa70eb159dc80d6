"""`creagent` creators who also remember how their items did, reflect, and keep a content plan."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pipeline.agents.creators.creagent import CreAgent
from pipeline.agents.creators.slow_thinking import audience_words, profile_line, standing
from pipeline.agents.memory.agent_memory import AgentMemory
from pipeline.agents.memory.feedback import utility
from pipeline.agents.memory.turn import Turn
from pipeline.agents.prompts.formats import GENRE_LENGTH, TITLE_LENGTH, plain, quoted
from pipeline.simulation.creators.protocol import Creation, CreatorView, RichProfile
from pipeline.simulation.setup import Setup


def creagent(options: CreAgent.Options, setup: Setup) -> CreAgent:
    if options.memory or options.planning:
        return ReflectiveCreAgent(options, setup)
    return CreAgent(options, setup.model, setup.wording)


class ReflectiveCreAgent(CreAgent):
    """All that it observes comes from its view, so it knows no more than any creator."""

    carries = ("memories",)

    def __init__(self, options: CreAgent.Options, setup: Setup) -> None:
        super().__init__(options, setup.model, setup.wording)
        self._memory = AgentMemory(options, setup)

    @property
    def memories(self) -> dict[str, Any]:
        return self._memory.save()

    @memories.setter
    def memories(self, state: dict[str, Any]) -> None:
        self._memory.restore(state)

    def create(self, views: Sequence[CreatorView]) -> list[Creation]:
        memory, weight = self._memory, self._options.exposure_weight
        wording, system = self._wording, self._wording.creagent.SYSTEM
        turns = [
            Turn(v.creator_id, v.step, system, profile_line(v.profile, wording), v.luck, wording)
            for v in views
        ]
        observations, queries = [], []
        for turn, view in zip(turns, views, strict=True):
            last = view.items[-1]
            named = {
                "title": quoted(last.title, TITLE_LENGTH),
                "genre": plain(last.genre, GENRE_LENGTH),
            }
            queries.append((turn, wording.creator_memory.NEXT_VIDEO.format(**named)))
            if (earned := utility(last, weight)) is not None:
                text = wording.creator_memory.EARNED.format(
                    **named, audience=audience_words(earned, wording)
                )
                observations.append((turn, text + standing(view, weight, wording)))
        memory.observe(observations)
        memory.streams.rest(turns)
        memory.plans.update(turns)
        return super().create(
            [
                replace(view, profile=RichProfile.of(view.profile, *lines))
                for view, lines in zip(views, memory.contexts(queries), strict=True)
            ]
        )
