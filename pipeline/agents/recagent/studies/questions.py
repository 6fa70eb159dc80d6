"""Multiple-choice questions to `recagent` viewers, which leave no trace in their memories."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pipeline.agents.language import NoAnswer
from pipeline.agents.memory.turn import listed
from pipeline.agents.recagent.agents import RecAgents
from pipeline.agents.recagent.cast import heard_line
from pipeline.simulation.creators.protocol import FALLBACK, LLM
from pipeline.simulation.setup import Setup
from pipeline.simulation.streams import Streams
from pipeline.simulation.viewers.protocol import ViewerModel


@dataclass(frozen=True)
class Question:
    viewer: int
    kind: str
    text: str
    options: tuple[str, ...]
    cue: str  # what memories are retrieved by
    preamble: tuple[str, ...] = ()
    lead: str = ""
    truth: str | None = None
    is_drawn: bool = False  # from the model's chances, as behaviour is; a test takes the likeliest
    evidence: str | None = None  # words that a memory of the matter would hold


def recagents(viewers: ViewerModel) -> RecAgents:
    assert isinstance(viewers, RecAgents)  # the settings allow these studies no others
    return viewers


def put(
    questions: Sequence[Question], agents: RecAgents, setup: Setup, streams: Streams
) -> list[str | None]:
    """Each answer goes into the journal too. It is None where the model gave none."""
    cast = agents.cast
    turns = [cast.turn(q.viewer, streams, f"question {q.cue}") for q in questions]
    cues = [(turn, question.cue) for turn, question in zip(turns, questions, strict=True)]
    recalled = cast.memory.streams.recall(cues, leaves_trace=False)
    known = [
        [
            listed(memories, turn.wording),
            *cast.memory.plans.lines(turn),
            heard_line(cast.inboxes[q.viewer], turn.wording),
        ]
        for q, turn, memories in zip(questions, turns, recalled, strict=True)
    ]
    choices = [
        turn.choice(q.kind, [*lines, *q.preamble, q.text], q.options, q.lead)
        for q, turn, lines in zip(questions, turns, known, strict=True)
    ]
    answers = []
    replies = setup.model.choose(choices)
    for q, turn, lines, probabilities in zip(questions, turns, known, replies, strict=True):
        answer = None
        if not isinstance(probabilities, NoAnswer):
            answer = q.options[
                turn.draw(probabilities) if q.is_drawn else int(np.argmax(probabilities))
            ]
        held = [memory.text for memory in cast.memory.streams.held(cast.ids[q.viewer])]
        note_answer(
            setup,
            q,
            answer,
            FALLBACK if answer is None else LLM,
            is_right=None if None in (answer, q.truth) else answer == q.truth,
            is_remembered=_mentions([*held, *lines], q.evidence),
            is_retrieved=_mentions(lines, q.evidence),
        )
        answers.append(answer)
    return answers


def note_answer(
    setup: Setup, question: Question, answer: str | None, answered_by: str, **checks: bool | None
) -> None:
    setup.journal.note(
        "answers",
        viewer_id=setup.world.sample.user_ids[question.viewer],
        kind=question.kind,
        question=question.text,
        options=question.options,
        answer=answer,
        truth=question.truth,
        answered_by=answered_by,
        **dict.fromkeys(("is_right", "is_remembered", "is_retrieved")) | checks,
    )


def _mentions(texts: Sequence[str], words: str | None) -> bool | None:
    return None if words is None else any(words.casefold() in text.casefold() for text in texts)
