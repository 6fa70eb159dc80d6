"""The memories of many agents, so that each kind of request goes to the model as one batch."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from pipeline.agents.language import Embedder, LanguageModel, NoAnswer
from pipeline.agents.memory import thinking
from pipeline.agents.memory.options import MemoryOptions
from pipeline.agents.memory.stream import LONG_TERM, MOST_IMPORTANT, Memory, Stream
from pipeline.agents.memory.thinking import Thought
from pipeline.agents.memory.turn import Turn, own_words
from pipeline.simulation.engine.journal import Journal


class MemoryStreams:
    def __init__(
        self, options: MemoryOptions, model: LanguageModel, embedder: Embedder, journal: Journal
    ) -> None:
        self._options, self._model = options, model
        self._embedder, self._journal = embedder, journal
        self._streams: dict[str, Stream] = {}
        self._numbers: Counter[str] = Counter()
        self._unreflected: Counter[str] = Counter()  # importance since the last reflection

    def observe(self, observations: Sequence[tuple[Turn, str]]) -> list[tuple[Turn, Memory]]:
        """Returns those that were kept."""
        options = self._options
        if not options.memory:
            return []
        answers = self._model.fill([thinking.sensing(*entry, options) for entry in observations])
        thoughts = [
            (turn, thinking.sensed(text, answer, options))
            for (turn, text), answer in zip(observations, answers, strict=True)
        ]
        kept, ripe = [], []
        for turn, memory in self._formed(thoughts):
            if options.sensory and memory.importance < options.keep_importance:
                memory.stage = "sensory"
                self._note(turn.agent_id, "dropped", memory)
                continue
            kept.append((turn, memory))
            self._unreflected[turn.agent_id] += memory.importance
            ripe += [(turn, old) for old in self._stream(turn.agent_id).observe(memory)]
        answers = self._model.fill([thinking.generalising(*entry) for entry in ripe])
        self._settle(
            [
                (turn, thinking.generalised(memory, answer))
                for (turn, memory), answer in zip(ripe, answers, strict=True)
                if not isinstance(answer, NoAnswer)
            ]
        )
        return kept

    def plant(self, turn: Turn, text: str) -> None:
        if self._options.memory:
            self._settle([(turn, Thought("planted", text, MOST_IMPORTANT, "study"))])

    def recall(
        self, queries: Sequence[tuple[Turn, str]], *, leaves_trace: bool = True
    ) -> list[list[Memory]]:
        """A question from outside must leave no trace, or asking would change the run."""
        if not self._options.memory:
            return [[] for _ in queries]
        recalled = []
        vectors = self._embedder.embed([text for _, text in queries])
        for (turn, _), vector in zip(queries, vectors, strict=True):
            stream = self._stream(turn.agent_id)
            recalled.append(stream.read(vector, turn.step))
            if leaves_trace:
                stream.touch([m for m in recalled[-1] if m.stage == LONG_TERM], turn.step)
        return recalled

    def held(self, agent_id: str) -> list[Memory]:
        return self._stream(agent_id).memories if self._options.memory else []

    def rest(self, turns: Sequence[Turn]) -> None:
        """The end of these agents' day: they may reflect, and they forget."""
        options = self._options
        if options.memory and options.reflection:
            self._reflect(
                [t for t in turns if self._unreflected[t.agent_id] > options.reflect_after]
            )
        for turn in turns if options.memory and options.forgetting else ():
            self._stream(turn.agent_id).forget(turn.step, turn.rng)

    def save(self) -> dict[str, Any]:
        """Without the vectors, which the embedder has cached."""
        return {
            "memories": {
                agent_id: [{k: v for k, v in vars(m).items() if k != "vector"} for m in s.memories]
                for agent_id, s in self._streams.items()
            },
            "numbers": dict(self._numbers),
            "unreflected": dict(self._unreflected),
        }

    def restore(self, state: dict[str, Any]) -> None:
        self._numbers, self._unreflected = Counter(state["numbers"]), Counter(state["unreflected"])
        for agent_id, saved in state["memories"].items():
            vectors = self._embedder.embed([memory["text"] for memory in saved])
            self._stream(agent_id).memories = [
                Memory(**memory, vector=vector)
                for memory, vector in zip(saved, vectors, strict=True)
            ]

    def _reflect(self, turns: Sequence[Turn]) -> None:
        window, count = self._options.reflection_window, self._options.reflection_questions
        turns = [turn for turn in turns if self.held(turn.agent_id)]
        forms = [thinking.wondering(t, self.held(t.agent_id)[-window:], count) for t in turns]
        questions = []
        for turn, answer in zip(turns, self._model.fill(forms), strict=True):
            self._unreflected[turn.agent_id] = 0
            if not isinstance(answer, NoAnswer):
                questions += [(turn, question) for question in dict.fromkeys(answer.values())]
        evidence, forms = [], []
        vectors = self._embedder.embed([question for _, question in questions])
        for (turn, question), vector in zip(questions, vectors, strict=True):
            stream = self._stream(turn.agent_id)
            evidence.append(stream.best(stream.memories, vector, turn.step))
            stream.touch(evidence[-1], turn.step)
            forms.append(thinking.reflecting(turn, question, evidence[-1]))
        answers = self._model.fill(forms)
        self._settle(
            [
                (turn, thinking.reflected(turn, known, answer))
                for (turn, _), known, answer in zip(questions, evidence, answers, strict=True)
                if not isinstance(answer, NoAnswer)
            ]
        )

    def _settle(self, thoughts: Sequence[tuple[Turn, Thought]]) -> None:
        for turn, memory in self._formed(thoughts):
            self._stream(turn.agent_id).settle(memory)

    def _formed(self, thoughts: Sequence[tuple[Turn, Thought]]) -> list[tuple[Turn, Memory]]:
        texts = [own_words(thought.text) for _, thought in thoughts]
        vectors = self._embedder.embed(texts) if texts else np.zeros(0)
        formed = []
        for (turn, thought), text, vector in zip(thoughts, texts, vectors, strict=True):
            self._numbers[turn.agent_id] += 1
            number, fields = self._numbers[turn.agent_id], vars(thought) | {"text": text}
            memory = Memory(number, **fields, formed=turn.step, accessed=turn.step, vector=vector)
            formed.append((turn, memory))
        return formed

    def _stream(self, agent_id: str) -> Stream:
        if agent_id not in self._streams:
            self._streams[agent_id] = Stream(self._options, partial(self._note, agent_id))
        return self._streams[agent_id]

    def _note(self, agent_id: str, event: str, memory: Memory) -> None:
        self._journal.note(
            "memories", agent_id=agent_id, memory_id=memory.number, event=event, **vars(memory)
        )
