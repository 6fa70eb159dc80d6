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
    words = turn.wording.memory
    is_long = options.sensory and len(text.split()) > prompts.SHORT_WORDS
    blanks = [words.GIST] * is_long + [words.IMPORTANCE]
    return turn.form("importance", [words.OBSERVED.format(text=shown(text))], *blanks)


def sensed(text: str, answer: Filled, options: MemoryOptions) -> Thought:
    if isinstance(answer, NoAnswer):  # kept, since a failed call is no reason to forget
        return Thought("observation", text, options.keep_importance, FALLBACK)
    return Thought("observation", answer.get(prompts.GIST.name, text), _importance(answer))


def generalising(turn: Turn, memory: Memory) -> Form:
    words = turn.wording.memory
    texts = [memory.text, *(text for _, text in memory.reinforced_by)]
    repeated = words.REPEATED.format(memories=_numbered(texts))
    return turn.form("insight", [repeated], words.INSIGHT)


def generalised(memory: Memory, answer: dict[str, str]) -> Thought:
    evidence = (memory.number, *(number for number, _ in memory.reinforced_by))
    return Thought("insight", answer[prompts.INSIGHT.name], memory.importance, evidence=evidence)


def wondering(turn: Turn, recent: Sequence[Memory], count: int) -> Form:
    words = turn.wording.memory
    blanks = (
        Blank(
            prompts.QUESTION_NAME.format(number=number + 1),
            max_words=prompts.QUESTION_WORDS,
            question=words.NEXT_QUESTION if number else words.FIRST_QUESTION,
            lead=words.QUESTION_LEAD,
        )
        for number in range(count)
    )
    return turn.form("reflection_questions", [listed(recent, turn.wording, words.LATELY)], *blanks)


def reflecting(turn: Turn, question: str, evidence: Sequence[Memory]) -> Form:
    """A citation is a choice among the lines shown, so it cannot name a memory that is not."""
    words = turn.wording.memory
    lines = tuple(str(number + 1) for number in range(len(evidence)))
    citations = [
        Blank(name, options=lines, question=asked, lead=words.CITATION_LEAD)
        for name, asked in words.CITATIONS.items()
        if len(lines) > 1
    ]
    known = _numbered([memory.text for memory in evidence])
    prompt = words.EVIDENCE.format(question=shown(question), memories=known)
    return turn.form(
        "reflection",
        [prompt],
        words.INSIGHT,
        *citations,
        words.IMPORTANCE,
    )


def reflected(turn: Turn, evidence: Sequence[Memory], answer: dict[str, str]) -> Thought:
    citations = turn.wording.memory.CITATIONS
    cited = {evidence[int(answer.get(name, 1)) - 1].number for name in citations}
    text = answer[prompts.INSIGHT.name]
    return Thought("reflection", text, _importance(answer), evidence=tuple(sorted(cited)))


def _importance(answer: dict[str, str]) -> int:
    return int(answer[prompts.IMPORTANCE.name])


def _numbered(texts: Sequence[str]) -> str:
    lines = (prompts.NUMBERED.format(number=n, text=shown(t)) for n, t in enumerate(texts, 1))
    return "\n".join(lines)
