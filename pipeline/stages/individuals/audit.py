"""Reads back every prompt that was sent or answered from the cache, line by line.

A line passes only if the request has it when made for nobody, or if it is a line of the subject's
record that is not held out, or a text that the model derived without the question's fold.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from pipeline.core.individuals.design import Design
from pipeline.core.individuals.notes import BLANKS, Record, by_author, notes_form, record_line
from pipeline.core.individuals.people import Person, answer_text
from pipeline.core.individuals.questioning import ANSWERING, answer_form, in_words, note_line
from pipeline.core.language import Form
from pipeline.core.prompts import individuals as prompts
from pipeline.llm.backend import Attempt
from pipeline.llm.client import backend_for
from pipeline.llm.ledger import Ledger
from pipeline.llm.redaction import redact, secrets
from pipeline.llm.replies import read_form
from pipeline.llm.store import CallStore
from pipeline.settings.llm import LlmSettings

PURPOSES = (*BLANKS, ANSWERING)

_REPAIR = "\n\n[assistant]\n"  # in a server's prompt, the model's own bad reply follows


@dataclass
class Audit:
    prompts: int = 0
    answered: set[tuple[str, int]] = field(default_factory=set)  # subject and question's position
    leaks: int = 0
    first_leak: str = ""  # where it is. The line itself is a person's answer, so it is not quoted.


class Auditor:
    def __init__(self, design: Design, llm: LlmSettings, store: CallStore) -> None:
        self._design, self._llm, self._store = design, llm, store
        self._backend = backend_for(Ledger(llm, store, None, ""))
        self._hidden = secrets()
        self._last_call = self._query("SELECT coalesce(max(id), 0) FROM calls")[0][0]
        self.audit = Audit()

    def read_log(self, people: Iterable[Person]) -> None:
        """Audit the calls since the last reading, which must be about these people."""
        records = {person.id: self._record(person) for person in people}
        derived: dict[tuple[str, int], set[str]] = defaultdict(set)
        for purpose, subject, step, prompt, reply, outcome in self._new_calls():
            if purpose == ANSWERING:
                question = self._design.questions[step]
                held_out = {question.group}
                allowed = derived[subject, self._design.folds[question.group]].copy()
                blanks = [
                    answer_form(Record(subject, [""], step), texts, question, self._design.seed)
                    for texts in ({}, dict.fromkeys(prompts.EXPERTS, ""))
                ]
                self.audit.answered.add((subject, step))
            else:
                held_out, allowed = self._design.groups_in(step), set()
                blanks = [notes_form(Record(subject, [], step), self._design.seed, purpose)]
                if outcome == "ok":
                    texts = by_author(purpose, read_form(blanks[0], reply))
                    derived[subject, step] |= self._lines(note_line(*t) for t in texts.items())
            allowed |= self._lines(self._rendered(blanks))
            known = records.get(subject, {})
            asked = prompt if self._llm.is_embedded else prompt.split(_REPAIR)[0]
            strays = [
                number
                for number, line in enumerate(map(_comparable, asked.split("\n")), start=1)
                if line not in allowed
                and not any(held_out.isdisjoint(groups) for groups in known.get(line, ()))
            ]
            self.audit.prompts += 1
            self.audit.leaks += bool(strays)
            if strays and not self.audit.first_leak:
                what = f"question {question.name}" if purpose == ANSWERING else f"fold {step}"
                self.audit.first_leak = f"line {strays[0]} of a prompt ({purpose}) on {what}"

    def _record(self, person: Person) -> dict[str, list[frozenset[str]]]:
        """Each line that may be shown, with the groups that it gives away.

        A line that states an answer must state the first wave's, whatever the record says of it.
        """
        stating: dict[str, set[str]] = defaultdict(set)
        barred = set()
        for question in self._design.questions.values():
            lines = {
                wave: self._record_line(
                    in_words(answer_text(question.wording, answers[question.name]))
                )
                for wave, answers in {2: person.second, 1: person.first}.items()
                if question.name in answers
            }
            for line in lines.values():
                stating[line].add(question.group)
            barred |= set(lines.values()) - {lines.get(1)}
        known = defaultdict(list)
        for fact in person.record:
            if (line := self._record_line(fact.text)) not in barred:
                known[line].append(fact.groups | stating[line])
        return known

    def _record_line(self, text: str) -> str:
        return _comparable(redact(record_line(text), self._hidden))

    def _lines(self, lines: Iterable[str]) -> set[str]:
        return {_comparable(redact(line, self._hidden)) for line in lines}

    def _rendered(self, forms: Iterable[Form]) -> Iterator[str]:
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
