"""Before stage 1: an interview becomes a transcript under raw/, saved after every answer."""

import logging
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, Protocol

from filelock import FileLock, Timeout

from pipeline.agents.language import NoAnswer
from pipeline.errors import CreatorsimError, InputError
from pipeline.ingest.interview_files import FOLDER, respondent_of
from pipeline.llm.client import open_model
from pipeline.llm.redaction import redact
from pipeline.llm.settings import NO_MODEL
from pipeline.people.interviews import transcripts
from pipeline.people.interviews.interviewer import Exchange, Interviewer
from pipeline.people.interviews.script import Question, Script
from pipeline.people.interviews.transcripts import Consent, Failure, Interview, Turn
from pipeline.privacy.consent import consent_statement
from pipeline.privacy.forgotten import Forgotten, digest
from pipeline.storage.fingerprints import fingerprint
from pipeline.storage.folder import write_atomically
from pipeline.storage.project import Project

Ending = Literal["declined", "paused", "finished"]

_ID = re.compile(r"\w[\w.@+-]{0,59}")
_MOST_ERRORS = 2  # in a row. The client has retried each, and a person is waiting.

_log = logging.getLogger(__name__)


class Person(Protocol):
    def consents(self, statement: str) -> bool: ...

    def afterthought(self) -> str:
        """What they have said since their last answer, while the model was at work."""

    def answer(self, label: str, question: str) -> str | None:
        """None if they have left."""


def interview(
    project: Project, respondent_id: str, script: Script, person: Person
) -> tuple[Ending, Path]:
    project = replace(project, folder=replace(project.folder, is_demo=False))  # people are real
    folder, llm = project.folder, project.settings.llm
    name = f"{FOLDER}/{respondent_id}.json"
    if not _ID.fullmatch(respondent_id) or respondent_of(name) != respondent_id:
        raise InputError(
            f"'{respondent_id}' cannot name a transcript. Use the person's respondent_id: up to 60 "
            "letters, digits, dots, hyphens and underscores."
        )
    path, statement = folder.raw / name, consent_statement(llm, respondent_id)
    _refuse_forgotten(project, respondent_id)
    consents = _resumed(path, script).consents
    is_new = not consents or consents[-1].statement != statement
    if is_new and not person.consents(statement):
        return "declined", path
    folder.prepare()
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        # Not the folder's lock, or a person would wait for a run, and a run for a person.
        with FileLock(folder.work / "interviews" / digest(respondent_id), timeout=0):
            sitting = _Sitting(project, respondent_id, path, _resumed(path, script), person)
            if is_new:
                sitting.state.consents.append(Consent(given_at=_now(), statement=statement))
                sitting.save()
            if llm.model != NO_MODEL:
                model = open_model(llm, project.calls, invocation=project.invocation)
                sitting.interviewer = Interviewer(model, respondent_id, project.wording)
            return sitting.go_through(script), path
    except Timeout:
        raise CreatorsimError(f"{respondent_id} is being interviewed elsewhere.") from None


def _resumed(path: Path, script: Script) -> Interview:
    wanted = fingerprint([(question.id, question.text) for question in script.questions])
    state = transcripts.read_interview(path) if path.exists() else Interview(script=wanted)
    if state.finished_at:
        raise InputError(f"That interview is finished. To hold another, move {path} away.")
    if state.script != wanted:
        raise InputError(
            f"That interview began with other questions. Give the same --script as then, or move "
            f"{path} away to start again."
        )
    return state


def _refuse_forgotten(project: Project, respondent_id: str) -> None:
    if Forgotten.read(project.folder).holds("respondent", respondent_id):
        raise InputError(
            f"{respondent_id} is forgotten, so nothing is stored under that id. If they want to "
            "take part again, give them a new one."
        )


@dataclass
class _Sitting:
    project: Project
    respondent_id: str
    path: Path
    state: Interview
    person: Person
    interviewer: Interviewer | None = None
    errors: int = 0

    def go_through(self, script: Script) -> Ending:
        for number, question in enumerate(script.questions, start=1):
            label = f"{number}/{len(script.questions)}"
            if question.id not in self.state.closed and not self._cover(question, label):
                return "paused"
        self._hear_out()
        self.state.finished_at = _now()
        self.save()
        return "finished"

    def save(self) -> None:
        _refuse_forgotten(self.project, self.respondent_id)  # it may have happened meanwhile
        write_atomically(self.path, self.state.model_dump_json(indent=1) + "\n")

    def _cover(self, question: Question, label: str) -> bool:
        """False if the person left first."""
        while turn := self._next_turn(question):
            self._hear_out()
            self.save()  # so that the same follow-up is asked after a stop
            shown = f"{label}, follow-up" if turn.is_follow_up else label
            turn.answer = self.person.answer(shown, turn.question)
            if turn.answer is None:
                return False
            self.save()
        if notes := self._consult(question, "notes", Interviewer.notes_after):
            self.state.notes = notes
        self.state.closed.append(question.id)
        self.save()
        return True

    def _hear_out(self) -> None:
        """Or it would be taken for the answer to a question that they had not seen."""
        answered = [turn for turn in self.state.turns if turn.answer is not None]
        if answered and (more := self.person.afterthought()):
            answered[-1].answer = f"{answered[-1].answer}\n{more}".strip()

    def _next_turn(self, question: Question) -> Turn | None:
        turns = [turn for turn in self.state.turns if turn.question_id == question.id]
        if turns and turns[-1].answer is None:
            return turns[-1]
        text: str | None = question.text
        if turns:
            # Someone who passed over a question is not pressed on it.
            may_ask = turns[-1].answer and len(turns) <= question.follow_ups
            text = self._consult(question, "follow_up", Interviewer.follow_up) if may_ask else None
        if text is None:
            return None
        turn = Turn(question_id=question.id, question=text, is_follow_up=bool(turns))
        self.state.turns.append(turn)
        return turn

    def _consult(
        self,
        question: Question,
        task: Literal["follow_up", "notes"],
        ask: Callable[[Interviewer, str, list[Exchange]], str | NoAnswer | None],
    ) -> str | None:
        turns = [turn for turn in self.state.turns if turn.question_id == question.id]
        exchanges = [(turn.question, turn.answer) for turn in turns if turn.answer]
        if self.interviewer is None or not exchanges:
            return None
        try:
            reply = ask(self.interviewer, self.state.notes, exchanges)
            self.errors = 0
        except CreatorsimError as error:
            reply = NoAnswer(redact(str(error)).splitlines()[0])
            self.errors += 1
        if not isinstance(reply, NoAnswer):
            return reply
        self.state.failures.append(Failure(question_id=question.id, task=task, reason=reply.reason))
        if self.errors >= _MOST_ERRORS:
            self.interviewer = None
            _log.warning("The model is left out of the rest of this sitting. %s", reply.reason)
        else:
            _log.info("The model gave no usable reply, so the script goes on.")
        return None


def _now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)
