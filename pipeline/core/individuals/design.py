"""Who is put to the language model, on which questions, and what is held out for each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from pipeline.core.individuals.people import Person, Population, Question, draw

_PEOPLE_AT_ONCE = 8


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
    ) -> Self:
        scored = [
            question.name
            for question in population.questions
            if any(person.is_scored_on(question) for person in population.people)
        ]
        names = sorted(scored, key=lambda name: draw(seed, "questions", name))
        if isinstance(questions, int):
            names = names[:questions]
        elif not isinstance(questions, str):
            names = [name for name in names if name in questions]
        asked = {at: q for at, q in enumerate(population.questions, start=1) if q.name in names}
        groups = sorted({q.group for q in asked.values()}, key=lambda g: draw(seed, "folds", g))
        answering = [p for p in population.people if any(map(p.is_scored_on, asked.values()))]
        answering.sort(key=lambda person: draw(seed, "people", person.id))
        return cls(
            seed,
            answering[:people] if isinstance(people, int) else answering,
            asked,
            {group: place % folds + 1 for place, group in enumerate(groups)},
        )

    def groups_in(self, fold: int) -> set[str]:
        return {group for group, own in self.folds.items() if own == fold}

    def batches(self) -> list[Sequence[Person]]:
        """Records are swapped within a batch, so none holds one person alone."""
        starts = list(range(0, max(len(self.people) - 1, 1), _PEOPLE_AT_ONCE))
        ends = [*starts[1:], len(self.people)]
        return [self.people[start:end] for start, end in zip(starts, ends, strict=True)]
