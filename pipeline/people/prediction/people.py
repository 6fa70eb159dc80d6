"""People, their records and their answers in two waves, whichever source they came from."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from zlib import crc32

from pipeline.simulation.streams import Streams

CHOICE, NUMBER = "choice", "number"
ARMS = ("control", "treatment")
# Where a question's answers come from: the data, the items of a scale, or nobody yet.
FROM_COLUMN, FROM_ITEMS, NEW = "column", "items", "new"


@dataclass(frozen=True)
class Question:
    name: str
    wording: str
    options: tuple[str, ...]
    group: str  # the questions of a group are held out together
    kind: str = CHOICE
    values: tuple[float, ...] = ()  # each option's number, where answers are averaged
    anchors: str = ""  # a number's range in words, such as "0 = none to 100 = all"
    experiment: str | None = None
    arm: str | None = None
    scale: str | None = None  # of which it is an item
    is_reversed: bool = False
    origin: str = FROM_COLUMN
    needs_retest: bool = True  # it is scored only for those who answered it twice

    @property
    def is_number(self) -> bool:
        return self.kind == NUMBER

    @property
    def low(self) -> float:
        return min(self.values)

    @property
    def high(self) -> float:
        return max(self.values)

    @property
    def unit(self) -> str:
        """The name of what is asked whole or not at all."""
        return self.experiment or self.scale or self.name

    def value_of(self, answer: str | None) -> float | None:
        if answer is None or not self.values:
            return None
        if self.is_number:
            return float(answer)
        return dict(zip(self.options, self.values, strict=True)).get(answer)


@dataclass(frozen=True)
class Fact:
    """One line of a record."""

    text: str
    groups: frozenset[str] = frozenset()  # it is held out with each of these
    feature: str | None = None  # what the fitted model sees of it
    is_coarse: bool = False  # a demographic or a coarse statistic
    amount: float = 1  # of the feature; for a number, its standard score


@dataclass(frozen=True)
class Person:
    id: str
    record: tuple[Fact, ...]
    first: Mapping[str, str]  # answers by question; agents are scored on these
    second: Mapping[str, str]  # these only measure the person's own consistency
    subgroups: Mapping[str, str] = field(default_factory=dict)  # by attribute
    signature: str | None = None  # a viewer's, whose id is a hash that differs between folders

    @property
    def seed_name(self) -> str:
        """What every order, split and seed goes by."""
        return self.signature or self.id

    def is_scored_on(self, question: Question) -> bool:
        name = question.name
        return name in self.first and (name in self.second or not question.needs_retest)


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
    value: float | None = None  # the answer as a number, where answers are averaged
    variance: float = 0.0  # of the distribution, if `value` is the mean of one
    probabilities: tuple[float, ...] | None = None  # of a choice's options


def without(record: Iterable[Fact], groups: Iterable[str]) -> list[Fact]:
    held_out = frozenset(groups)
    return [fact for fact in record if fact.groups.isdisjoint(held_out)]


def draw(seed: int, purpose: str, name: str) -> tuple[float, str]:
    """A key for a seeded order in which a name keeps its place when others come and go."""
    return Streams(seed).stream(purpose, crc32(name.encode(errors="replace"))).random(), name
