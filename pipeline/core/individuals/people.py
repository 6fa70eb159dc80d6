"""People, their records and their answers in two waves, whichever source they came from."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from zlib import crc32

from pipeline.core.luck import Luck


@dataclass(frozen=True)
class Question:
    name: str
    wording: str
    options: tuple[str, ...]
    group: str  # the questions of a group are held out together


@dataclass(frozen=True)
class Fact:
    """One line of a record."""

    text: str
    groups: frozenset[str] = frozenset()  # it is held out with each of these
    feature: str | None = None  # what the fitted model sees of it
    is_coarse: bool = False  # a demographic or a coarse statistic


@dataclass(frozen=True)
class Person:
    id: str
    record: tuple[Fact, ...]
    first: Mapping[str, str]  # answers by question; agents are scored on these
    second: Mapping[str, str]  # these only measure the person's own consistency
    subgroups: Mapping[str, str] = field(default_factory=dict)  # by attribute

    def is_scored_on(self, question: Question) -> bool:
        return question.name in self.first and question.name in self.second


@dataclass(frozen=True)
class Population:
    source: str
    questions: Sequence[Question]
    people: Sequence[Person]


@dataclass(frozen=True, kw_only=True)
class Prediction:
    condition: str
    person_id: str
    question: str
    answer: str | None  # None where the model gave none: no rule answers in its name
    donor_id: str | None = None
    expert: str | None = None
    reasoning: str | None = None
    fallback_reason: str | None = None


def without(record: Iterable[Fact], groups: Iterable[str]) -> list[Fact]:
    held_out = frozenset(groups)
    return [fact for fact in record if fact.groups.isdisjoint(held_out)]


def draw(seed: int, purpose: str, name: str) -> tuple[float, str]:
    """A key for a seeded order in which a name keeps its place when others come and go."""
    return Luck(seed).stream(purpose, crc32(name.encode(errors="replace"))).random(), name
