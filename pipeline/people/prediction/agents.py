"""Agents that answer for one person each, under every condition that asks a language model."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, product
from math import ceil
from typing import NamedTuple

from pipeline.agents.language import Embedder, Form, LanguageModel, NoAnswer
from pipeline.agents.notes import Record, by_author, notes_form, request_seed
from pipeline.agents.prompts import individuals as prompts
from pipeline.agents.prompts.wording import OURS, Wording
from pipeline.people.prediction.design import Design
from pipeline.people.prediction.direct import direct_choice, weighed
from pipeline.people.prediction.excerpts import excerpt
from pipeline.people.prediction.people import NEW, Fact, Person, Prediction, Question, without
from pipeline.people.prediction.questioning import answer_form, in_words
from pipeline.simulation.streams import Streams

_KEPT_SHARE = 0.2  # of a record, under `partial`
# The text that is derived for each condition.
_KINDS = {
    "full": "expert_notes",
    "partial": "expert_notes",
    "summary": "summary",
    "persona": "persona",
}


class Sheet(NamedTuple):
    """Whose record a text is derived from, in which form, and without which fold."""

    person_id: str
    condition: str
    fold: int


class Task(NamedTuple):
    """Whose record answers, in which form, and the question's position."""

    person_id: str
    condition: str
    position: int


Reply = dict[str, str] | NoAnswer


@dataclass(frozen=True)
class Agents:
    design: Design
    conditions: Sequence[str]
    model: LanguageModel
    embedder: Embedder | None
    record_characters: int
    wording: Wording = OURS

    def answer(self, batch: Sequence[Person]) -> tuple[list[Prediction], dict[Sheet, Reply]]:
        """The predictions for these people, and the texts that were derived on the way."""
        people = {person.id: person for person in batch}
        tasks = self._tasks(batch)
        names = {person.id: person.seed_name for person in batch}
        sheets = sorted(self._sheets(tasks.values()), key=lambda s: (names[s.person_id], s))
        replies = self.model.fill([self._sheet_form(people[s.person_id], s) for s in sheets])
        texts = {
            sheet: reply
            if isinstance(reply, NoAnswer)
            else by_author(_KINDS[sheet.condition], reply)
            for sheet, reply in zip(sheets, replies, strict=True)
        }
        # Sorted, so that prompts which open alike are read together.
        ordered = sorted(set(tasks.values()), key=lambda t: (names[t.person_id], self._sheet(t), t))
        forms = {
            task: form
            for task in ordered
            if task.condition != "direct"
            and (form := self._form(people[task.person_id], task, texts.get(self._sheet(task), {})))
        }
        answers = dict(zip(forms, self.model.fill(list(forms.values())), strict=True))
        predictions = [
            self._prediction(wanted, task, answers.get(task), texts.get(self._sheet(task)))
            for wanted, task in tasks.items()
            if task.condition != "direct"
        ]
        direct = [task for task in ordered if task.condition == "direct"]
        return predictions + self._directly(people, direct), texts

    def _directly(self, people: Mapping[str, Person], tasks: Sequence[Task]) -> list[Prediction]:
        """The record lacks the whole fold, so that all its questions follow one prompt."""
        questions, choices = self.design.questions, []
        for sheet, own in groupby(tasks, self._sheet):
            fold = self.design.groups_in(sheet.fold)
            person = people[sheet.person_id]
            record = without(person.record, fold)
            topics = [q.wording for q in questions.values() if q.group in fold and q.origin != NEW]
            lines = excerpt(
                record, topics or [prompts.ANY_TOPIC], self.record_characters, self.embedder
            )
            choices += [
                direct_choice(
                    Record(person.id, lines, at, person.seed_name, self.wording),
                    questions[at],
                    self.design.seed,
                )
                for _, _, at in own
            ]
        return [
            weighed("direct", task.person_id, questions[task.position], probabilities)
            for task, probabilities in zip(
                tasks, self.model.choose(choices) if tasks else [], strict=True
            )
        ]

    def count_requests(self, batch: Sequence[Person]) -> int:
        tasks = set(self._tasks(batch).values())
        return len(tasks) + len(self._sheets(tasks))

    def _tasks(self, batch: Sequence[Person]) -> dict[Task, Task]:
        """What answers each prediction. For `other_person`, it is the donor's own agent."""
        tasks = {}
        for place, person in enumerate(batch):
            others = [*batch[place + 1 :], *batch[:place]]
            for condition, (at, question) in product(
                self.conditions, self.design.questions.items()
            ):
                wanted = Task(person.id, condition, at)
                if not self.design.is_put(person, question):
                    continue
                if condition != "other_person":
                    tasks[wanted] = wanted
                elif donor := _donor(others, question):
                    tasks[wanted] = Task(donor.id, "full", at)
        return tasks

    def _sheets(self, tasks: Iterable[Task]) -> set[Sheet]:
        return {self._sheet(task) for task in tasks if task.condition in _KINDS}

    def _sheet(self, task: Task) -> Sheet:
        fold = self.design.folds[self.design.questions[task.position].group]
        return Sheet(task.person_id, task.condition, fold)

    def _sheet_form(self, person: Person, sheet: Sheet) -> Form:
        kind = _KINDS[sheet.condition]
        record = without(self._record(person, sheet.condition), self.design.groups_in(sheet.fold))
        topics = list(prompts.EXPERTS.values()) if kind == "expert_notes" else [prompts.ANY_TOPIC]
        lines = excerpt(record, topics, self.record_characters, self.embedder)
        return notes_form(
            Record(person.id, lines, sheet.fold, person.seed_name, self.wording),
            self.design.seed,
            kind,
        )

    def _form(self, person: Person, task: Task, texts: Reply) -> Form | None:
        """None if the text that would stand for the record could not be written."""
        question = self.design.questions[task.position]
        record: list[Fact] = []
        if task.condition not in ("summary", "persona"):
            record = without(self._record(person, task.condition), [question.group])
            fold = self.design.groups_in(self._sheet(task).fold)
            record.sort(key=lambda fact: not fact.groups.isdisjoint(fold))  # what varies, last
        elif isinstance(texts, NoAnswer):
            return None
        lines = excerpt(record, [question.wording], self.record_characters, self.embedder)
        known = {} if isinstance(texts, NoAnswer) else texts
        return answer_form(
            Record(person.id, lines, task.position, person.seed_name, self.wording),
            known,
            question,
            self.design.seed,
        )

    def _record(self, person: Person, condition: str) -> Sequence[Fact]:
        if condition == "demographics":
            return [fact for fact in person.record if fact.is_coarse]
        if condition == "partial":
            rng = Streams(request_seed(self.design.seed, "partial", person.seed_name)).stream(
                "kept"
            )
            kept = rng.permutation(len(person.record))[: ceil(_KEPT_SHARE * len(person.record))]
            return [person.record[place] for place in sorted(kept)]
        return person.record

    def _prediction(
        self, wanted: Task, task: Task, reply: Reply | None, texts: Reply | None
    ) -> Prediction:
        question = self.design.questions[task.position]
        reason = None
        if isinstance(reply, NoAnswer):
            reason = reply.reason
        elif isinstance(texts, NoAnswer):
            reason = f"no valid {_KINDS[task.condition].replace('_', ' ')}: {texts.reason}"
        filled = reply if isinstance(reply, dict) else {}
        options = {in_words(option): option for option in question.options}
        answer = options[filled[prompts.ANSWER.name]] if filled else None
        return Prediction(
            condition=wanted.condition,
            person_id=wanted.person_id,
            question=question.name,
            answer=answer,
            value=question.value_of(answer),
            donor_id=task.person_id if wanted.condition == "other_person" else None,
            expert=filled.get(prompts.EXPERT.name),
            reasoning=filled.get(prompts.REASONING.name),
            fallback_reason=reason,
        )


def _donor(others: Sequence[Person], question: Question) -> Person | None:
    """For an arm, someone in that arm, so that no agent sees both. A new question needs none."""
    if question.origin == NEW:
        return None
    return next((p for p in others if not question.experiment or p.is_scored_on(question)), None)
