"""One agent's memories: a short-term store, and the long-term stream. No model is asked here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from pipeline.agents.memory.options import MemoryOptions
from pipeline.agents.memory.retrieval import best
from pipeline.simulation.arrays import Floats

SHORT_TERM, LONG_TERM = "short_term", "long_term"
HOURS_PER_STEP = 24
MOST_IMPORTANT = 10


@dataclass(eq=False)
class Memory:
    number: int  # among its agent's, from 1
    kind: str  # observation, insight, reflection or planted
    text: str
    importance: int
    formed: int  # this and `accessed` are steps
    accessed: int
    written_by: str
    stage: str = LONG_TERM
    evidence: tuple[int, ...] = ()  # the memories that it cites
    reinforced_by: tuple[tuple[int, str], ...] = ()  # the number and text of each
    vector: Floats = field(default_factory=lambda: np.zeros(0))


def recency(memory: Memory, step: int, hourly_decay: float) -> float:
    return float(hourly_decay ** (HOURS_PER_STEP * (step - memory.accessed)))


def forgettability(importance: float, recency: float) -> float:
    """RecAgent's, for an importance and a recency from 0 to 1."""
    return float(1 - (importance + recency) / 2 * max(recency**1.5, 0.01))


class Stream:
    """`note` is told of each change, as an event's name and the memory."""

    def __init__(self, options: MemoryOptions, note: Callable[[str, Memory], None]) -> None:
        self._options, self._note = options, note
        self.memories: list[Memory] = []  # oldest first

    def stage(self, name: str) -> list[Memory]:
        return [memory for memory in self.memories if memory.stage == name]

    def observe(self, new: Memory) -> list[Memory]:
        """Returns the memories that this one reinforced into the long term."""
        options = self._options
        if not options.short_term:
            self.settle(new)
            return []
        ripe = []
        for old in self.stage(SHORT_TERM) if options.reinforcement else ():
            if old.vector @ new.vector >= options.similarity:
                latest = (*old.reinforced_by, (new.number, new.text))
                old.reinforced_by, old.accessed = latest[-options.reinforcements :], new.formed
                self._note("reinforced", old)
                if options.long_term and len(old.reinforced_by) == options.reinforcements:
                    ripe.append(old)
        for old in ripe:
            old.stage = LONG_TERM
            self._note("consolidated", old)
        self._add(new, SHORT_TERM)
        return ripe

    def settle(self, new: Memory) -> None:
        """Straight into the long term, where there is one."""
        self._add(new, LONG_TERM if self._options.long_term else SHORT_TERM)

    def read(self, query: Floats, step: int) -> list[Memory]:
        """All short-term memories, then the best long-term ones. It changes nothing."""
        return self.stage(SHORT_TERM) + self.best(self.stage(LONG_TERM), query, step)

    def best(self, among: Sequence[Memory], query: Floats, step: int) -> list[Memory]:
        scores = (
            [recency(memory, step, self._options.hourly_decay) for memory in among],
            [memory.importance for memory in among],
            [memory.vector @ query for memory in among],
        )
        return [among[index] for index in best(self._options.retrieved, *scores)]

    def touch(self, memories: Sequence[Memory], step: int) -> None:
        for memory in memories:
            if memory.accessed != step:
                memory.accessed = step
                self._note("recalled", memory)

    def forget(self, step: int, rng: np.random.Generator) -> None:
        held = self.stage(LONG_TERM)
        for memory, draw in zip(held, rng.random(len(held)), strict=True):
            chance = self._options.forget_rate * self._forgettability(memory, step)
            if memory.formed < step and draw < chance:
                self._remove(memory, "forgotten")

    def _add(self, new: Memory, stage: str) -> None:
        new.stage = stage
        self.memories.append(new)
        self._note("formed", new)
        short, long = (
            [old for old in self.stage(name) if old is not new] for name in (SHORT_TERM, LONG_TERM)
        )
        if len(self.stage(SHORT_TERM)) > self._options.short_term_size:
            self._remove(min(short, key=lambda old: old.importance), "displaced")
        # The cap is what keeps retrieval's cost level when forgetting is off.
        surplus = len(self.stage(LONG_TERM)) - self._options.long_term_size
        if surplus > 0:
            for old in sorted(long, key=lambda m: -self._forgettability(m, new.formed))[:surplus]:
                self._remove(old, "displaced")

    def _forgettability(self, memory: Memory, step: int) -> float:
        fresh = recency(memory, step, self._options.hourly_decay)
        return forgettability(memory.importance / MOST_IMPORTANT, fresh)

    def _remove(self, memory: Memory, event: str) -> None:
        self.memories.remove(memory)
        self._note(event, memory)
