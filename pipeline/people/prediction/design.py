"""Who is put to the language model, on which questions, and what is held out for each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from pipeline.people.prediction.people import (
    ARMS,
    FROM_ITEMS,
    NEW,
    Person,
    Population,
    Question,
    draw,
)

_PEOPLE_AT_ONCE = 8


def half_of(seed_name: str) -> str:
    """Under every seed the same, so that no search over settings reaches the test half."""
    return "development" if draw(0, "half", seed_name)[0] < 0.5 else "test"


@dataclass(frozen=True)
class Design:
    seed: int
    people: Sequence[Person]  # in a seeded order
    questions: Mapping[int, Question]  # by position among all the source's questions, from 1
    folds: Mapping[str, int]  # of each group that is asked, from 1

    @classmethod
    def of(
        cls,
        population: Population,
        *,
        people: int | str = "all",
        questions: int | str | Sequence[str] = "all",
        folds: int = 5,
        seed: int = 0,
        half: str | None = None,
    ) -> Self:
        scored = {
            question.unit
            for question in population.questions
            if any(person.is_scored_on(question) for person in population.people)
        }
        names = sorted(scored, key=lambda name: draw(seed, "questions", name))
        if isinstance(questions, int):
            names = names[:questions]
        elif not isinstance(questions, str):
            named = {*questions, *(q.unit for q in population.questions if q.name in questions)}
            names = [name for name in names if name in named]
        asked = {
            at: question
            for at, question in enumerate(population.questions, start=1)
            if question.origin == NEW or (question.unit in names and question.origin != FROM_ITEMS)
        }
        # A new question holds nothing out, so it joins the first fold and moves no other.
        new = {q.group: 1 for q in asked.values() if q.origin == NEW}
        known = {q.group for q in asked.values() if q.origin != NEW}
        groups = sorted(known, key=lambda group: draw(seed, "folds", group))
        answering = [
            person
            for person in population.people
            if any(map(person.is_scored_on, asked.values())) or (new and person.record)
            if half is None or half == half_of(person.seed_name)
        ]
        answering.sort(key=lambda person: draw(seed, "people", person.seed_name))
        return cls(
            seed,
            answering[:people] if isinstance(people, int) else answering,
            asked,
            new | {group: place % folds + 1 for place, group in enumerate(groups)},
        )

    def is_put(self, person: Person, question: Question) -> bool:
        """An agent gets its person's arm. For a new experiment, a coin splits each two people."""
        if question.origin != NEW:
            return person.is_scored_on(question)
        if question.experiment is None:
            return True
        pair, place = divmod(self._places[person.id], 2)
        coin = draw(self.seed, f"arms {pair}", question.experiment)[0] < 0.5
        return question.arm == ARMS[place ^ coin]

    @cached_property
    def _places(self) -> dict[str, int]:
        return {person.id: place for place, person in enumerate(self.people)}

    def groups_in(self, fold: int) -> set[str]:
        return {group for group, own in self.folds.items() if own == fold}

    def batches(self) -> list[Sequence[Person]]:
        """Records are swapped within a batch, so none holds one person alone."""
        starts = list(range(0, max(len(self.people) - 1, 1), _PEOPLE_AT_ONCE))
        ends = [*starts[1:], len(self.people)]
        return [self.people[start:end] for start, end in zip(starts, ends, strict=True)]
