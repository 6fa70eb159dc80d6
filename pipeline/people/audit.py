"""Reads back every prompt that was sent or answered from the cache, line by line.

A line passes only if the request has it when made for nobody, or if it is a line of the subject's
record that is not held out, or a text that the model derived without the question's fold.
An agent may be put only one arm of an experiment, and that must be its person's if they saw one.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pipeline.agents.language import Choice, Form
from pipeline.agents.notes import BLANKS, Record, by_author, notes_form, record_line
from pipeline.agents.prompts import individuals as prompts
from pipeline.agents.prompts.wording import OURS, Wording
from pipeline.llm.backend import Attempt
from pipeline.llm.client import backend_for
from pipeline.llm.ledger import Ledger
from pipeline.llm.redaction import redact, secrets
from pipeline.llm.replies import read_form
from pipeline.llm.settings import LlmSettings
from pipeline.llm.store import CallStore
from pipeline.people.plan import Inquiry
from pipeline.people.prediction.direct import CHOOSING, direct_choice
from pipeline.people.prediction.people import Person, Question
from pipeline.people.prediction.questioning import ANSWERING, answer_form, answer_text, note_line

PURPOSES = (*BLANKS, ANSWERING, CHOOSING)

_REPAIR = "\n\n[assistant]\n"  # in a server's prompt, the model's own bad reply follows


@dataclass
class Audit:
    prompts: int = 0
    answered: set[tuple[str, int]] = field(default_factory=set)  # subject and question's position
    leaks: int = 0
    first_leak: str = ""  # where it is. The line itself is a person's answer, so it is not quoted.


class Auditor:
    def __init__(
        self, inquiry: Inquiry, llm: LlmSettings, store: CallStore, wording: Wording = OURS
    ) -> None:
        self._design, self._questions = inquiry.design, inquiry.population.questions
        self._llm, self._store, self._wording = llm, store, wording
        self._backend = backend_for(Ledger(llm, store, None, ""))
        self._hidden = secrets()
        self._seed_names = {person.id: person.seed_name for person in inquiry.design.people}
        self._last_call = self._query("SELECT coalesce(max(id), 0) FROM calls")[0][0]
        self._arms: dict[tuple[str, str], str] = {}  # by subject and experiment
        self.audit = Audit()

    def read_log(self, people: Sequence[Person]) -> None:
        """Audit the calls since the last reading, which must be about these people."""
        records = {person.id: self._record(person) for person in people}
        self._arms = {
            (person.id, question.experiment): question.name
            for person in people
            for question in self._questions
            if question.experiment and question.name in person.first
        }
        derived: dict[tuple[str, int], set[str]] = defaultdict(set)  # by subject and fold
        for purpose, subject, step, prompt, reply, outcome in self._new_calls():
            blanks = self._blank_forms(purpose, subject, step)
            allowed = self._lines(self._rendered(blanks))
            if purpose not in BLANKS:
                question = self._design.questions[step]
                held_out, place = self._akin({question.group}), f"the question {question.name}"
                self._judge_arm(subject, question)
                allowed |= derived[subject, self._design.folds[question.group]]
                self.audit.answered.add((subject, step))
            else:
                held_out, place = (
                    self._akin(self._design.groups_in(step)),
                    f"{purpose}, fold {step}",
                )
                if outcome == "ok" and isinstance(blanks[0], Form):
                    texts = by_author(purpose, read_form(blanks[0], reply))
                    derived[subject, step] |= self._lines(note_line(*t) for t in texts.items())
            record = records.get(subject, [])
            allowed.update(line for line, groups in record if held_out.isdisjoint(groups))
            self._judge(prompt, allowed, place)

    def _akin(self, groups: set[str]) -> set[str]:
        """With the groups of their experiments and scales, in case those were not joined."""
        units = {q.unit for q in self._questions if q.group in groups}
        return groups | {q.group for q in self._questions if q.unit in units}

    def _judge_arm(self, subject: str, question: Question) -> None:
        if not question.experiment:
            return
        if self._arms.setdefault((subject, question.experiment), question.name) != question.name:
            self._note_leak(f"one for {question.name}, put to an agent of the other arm")

    def _note_leak(self, place: str) -> None:
        self.audit.leaks += 1
        self.audit.first_leak = self.audit.first_leak or place

    def _judge(self, prompt: str, allowed: set[str], place: str) -> None:
        asked = prompt if self._llm.is_embedded else prompt.split(_REPAIR)[0]
        lines = enumerate(map(_comparable, asked.split("\n")), start=1)
        self.audit.prompts += 1
        if stray := next((number for number, line in lines if line not in allowed), None):
            self._note_leak(f"line {stray} of one for {place}")

    def _blank_forms(self, purpose: str, subject: str, step: int) -> list[Choice | Form]:
        """The request as it is made with nothing known of the person."""
        name = self._seed_names.get(subject)  # which orders the options
        nobody = Record(subject, [""], step, name, self._wording)
        if purpose in BLANKS:
            return [notes_form(replace(nobody, lines=[]), self._design.seed, purpose)]
        question = self._design.questions[step]
        if purpose == CHOOSING:
            return [direct_choice(nobody, question, self._design.seed)]
        return [
            answer_form(nobody, texts, question, self._design.seed)
            for texts in ({}, dict.fromkeys(prompts.EXPERTS, ""))
        ]

    def _record(self, person: Person) -> list[tuple[str, frozenset[str]]]:
        """Each line that may be shown, with the groups that it gives away.

        Which lines state an answer is worked out afresh, in case the record mislabels one.
        """
        first, second = (
            {
                self._record_line(answer_text(question, wave[question.name])): question.group
                for question in self._questions
                if question.name in wave
            }
            for wave in (person.first, person.second)
        )
        lines = ((self._record_line(fact.text), fact.groups) for fact in person.record)
        return [
            (line, groups | {first[line]} if line in first else groups)
            for line, groups in lines
            if line in first or line not in second
        ]

    def _record_line(self, text: str) -> str:
        return _comparable(redact(record_line(text), self._hidden))

    def _lines(self, lines: Iterable[str]) -> set[str]:
        return {_comparable(redact(line, self._hidden)) for line in lines}

    def _rendered(self, forms: Iterable[Choice | Form]) -> Iterator[str]:
        for form in forms:
            yield from self._backend.prompt(Attempt("", form)).split("\n")

    def _new_calls(self) -> list[Any]:
        query = "SELECT id, purpose, subject, step, prompt, reply, outcome FROM calls WHERE id > ?"
        calls = self._query(f"{query} ORDER BY id", self._last_call)
        self._last_call = calls[-1][0] if calls else self._last_call
        return [call[1:] for call in calls if call[1] in PURPOSES]

    def _query(self, query: str, *parameters: object) -> list[Any]:
        with self._store.transaction() as database:
            return database.execute(query, parameters).fetchall()


def _comparable(line: str) -> str:
    """A key is blanked in the log, in brackets that a prompt would have changed."""
    return line.replace("[", "(").replace("]", ")")
