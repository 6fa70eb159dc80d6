"""The requests that turn what happened into memories: sensing, insight and reflection."""

from collections.abc import Sequence
from dataclasses import dataclass

from pipeline.agents.language import Blank, Form, NoAnswer
from pipeline.agents.memory.options import MemoryOptions
from pipeline.agents.memory.stream import Memory
from pipeline.agents.memory.turn import Turn, listed, shown
from pipeline.agents.prompts import memory as prompts
from pipeline.simulation.creators.protocol import FALLBACK, LLM

Filled = dict[str, str] | NoAnswer


@dataclass(frozen=True)
class Thought:
    """A memory in the making."""

    kind: str
    text: str
    importance: int
    written_by: str = LLM
    evidence: tuple[int, ...] = ()


def sensing(turn: Turn, text: str, options: MemoryOptions) -> Form:
    is_long = options.sensory and len(text.split()) > prompts.SHORT_WORDS
    blanks = [prompts.GIST] * is_long + [prompts.IMPORTANCE]
    return turn.form("importance", [prompts.OBSERVED.format(text=shown(text))], *blanks)


def sensed(text: str, answer: Filled, options: MemoryOptions) -> Thought:
    if isinstance(answer, NoAnswer):  # kept, since a failed call is no reason to forget
        return Thought("observation", text, options.keep_importance, FALLBACK)
    return Thought("observation", answer.get(prompts.GIST.name, text), _importance(answer))


def generalising(turn: Turn, memory: Memory) -> Form:
    texts = [memory.text, *(text for _, text in memory.reinforced_by)]
    repeated = prompts.REPEATED.format(memories=_numbered(texts))
    return turn.form("insight", [repeated], prompts.INSIGHT)


def generalised(memory: Memory, answer: dict[str, str]) -> Thought:
    evidence = (memory.number, *(number for number, _ in memory.reinforced_by))
    return Thought("insight", answer[prompts.INSIGHT.name], memory.importance, evidence=evidence)


def wondering(turn: Turn, recent: Sequence[Memory], count: int) -> Form:
    blanks = (
        Blank(
            prompts.QUESTION_NAME.format(number=number + 1),
            max_words=prompts.QUESTION_WORDS,
            question=prompts.NEXT_QUESTION if number else prompts.FIRST_QUESTION,
            lead=prompts.QUESTION_LEAD,
        )
        for number in range(count)
    )
    return turn.form("reflection_questions", [listed(recent, prompts.LATELY)], *blanks)


def reflecting(turn: Turn, question: str, evidence: Sequence[Memory]) -> Form:
    """A citation is a choice among the lines shown, so it cannot name a memory that is not."""
    lines = tuple(str(number + 1) for number in range(len(evidence)))
    citations = [
        Blank(name, options=lines, question=asked, lead=prompts.CITATION_LEAD)
        for name, asked in prompts.CITATIONS.items()
        if len(lines) > 1
    ]
    known = _numbered([memory.text for memory in evidence])
    prompt = prompts.EVIDENCE.format(question=shown(question), memories=known)
    return turn.form("reflection", [prompt], prompts.INSIGHT, *citations, prompts.IMPORTANCE)


def reflected(evidence: Sequence[Memory], answer: dict[str, str]) -> Thought:
    cited = {evidence[int(answer.get(name, 1)) - 1].number for name in prompts.CITATIONS}
    text = answer[prompts.INSIGHT.name]
    return Thought("reflection", text, _importance(answer), evidence=tuple(sorted(cited)))


def _importance(answer: dict[str, str]) -> int:
    return int(answer[prompts.IMPORTANCE.name])


def _numbered(texts: Sequence[str]) -> str:
    lines = (prompts.NUMBERED.format(number=n, text=shown(t)) for n, t in enumerate(texts, 1))
    return "\n".join(lines)
