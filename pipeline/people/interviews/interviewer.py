"""The interviewer's judgement: whether to follow up, with what, and what to note."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pipeline.agents.language import Choice, Form, LanguageModel, NoAnswer
from pipeline.agents.prompts import interviewer as prompts
from pipeline.agents.prompts.formats import quoted
from pipeline.agents.prompts.wording import OURS, Wording

Exchange = tuple[str, str]  # a question and its answer


@dataclass(frozen=True)
class Interviewer:
    """Its model sees one scripted question's exchanges, and of all before only the notes."""

    model: LanguageModel
    respondent_id: str
    wording: Wording = OURS

    def follow_up(self, notes: str, exchanges: Sequence[Exchange]) -> str | NoAnswer | None:
        """None if the question is answered."""
        context = _context(notes, exchanges, self.wording)
        decision = Choice(
            **self._request(
                "interview_decision", f"{context}\n\n{self.wording.interviewer.DECISION}"
            ),
            options=(prompts.THIN, prompts.FULL),
            lead=self.wording.interviewer.LEAD,
        )
        [probabilities] = self.model.choose([decision])
        if isinstance(probabilities, NoAnswer):
            return probabilities
        if probabilities[0] <= probabilities[1]:
            return None
        asked = {_gist(question) for question, _ in exchanges}

        def fault(reply: Mapping[str, str]) -> str | None:
            return (
                self.wording.interviewer.NOT_NEW
                if _gist(reply[prompts.FOLLOW_UP.name]) in asked
                else None
            )

        request = self._request("interview_follow_up", context)
        [reply] = self.model.fill(
            [Form(**request, blanks=(self.wording.interviewer.FOLLOW_UP,), fault=fault)]
        )
        if isinstance(reply, NoAnswer):
            return reply
        question = reply[prompts.FOLLOW_UP.name]
        # A small model that is handed a question's first words may still end it with a full stop.
        is_led = question.startswith(self.wording.interviewer.FOLLOW_UP.lead)
        return question.rstrip(".?") + "?" if is_led else question

    def notes_after(self, notes: str, exchanges: Sequence[Exchange]) -> str | NoAnswer:
        request = self._request("interview_note", _context(notes, exchanges, self.wording))
        [reply] = self.model.fill([Form(**request, blanks=(self.wording.interviewer.NOTE,))])
        return reply if isinstance(reply, NoAnswer) else f"{notes}- {reply[prompts.NOTE.name]}\n"

    def _request(self, purpose: str, prompt: str) -> dict[str, Any]:
        constant = {
            "subject": self.respondent_id,
            "system": self.wording.interviewer.SYSTEM,
            "seed": 0,
        }
        return constant | {"purpose": purpose, "prompt": prompt}


def _context(notes: str, exchanges: Sequence[Exchange], wording: Wording) -> str:
    if len(notes) > prompts.NOTES_LENGTH:  # the oldest go first
        notes = notes[-prompts.NOTES_LENGTH :].partition("\n")[2]
    first, *later = exchanges
    turns = [
        wording.interviewer.TURN.format(
            question=quoted(question, prompts.QUESTION_LENGTH),
            answer=quoted(answer, prompts.ANSWER_LENGTH),
        )
        for question, answer in [first, *later[1 - prompts.TURNS_SHOWN :]]
    ]
    return "\n".join([wording.interviewer.NOTES.format(notes=notes), *turns] if notes else turns)


def _gist(question: str) -> str:
    return re.sub(r"\W", "", question.casefold())
