"""A panel's respondents as people: their first wave and their interview are their record."""

import re
import textwrap
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from pipeline.agents.prompts.individuals import LINE_LENGTH
from pipeline.people.prediction.bands import subgroups_of
from pipeline.people.prediction.people import NEW, Fact, Person, Population, Question
from pipeline.people.prediction.questioning import answer_text, in_words

SOURCE = "panel"

Answers = Mapping[str, Mapping[str, str]]  # by respondent and column

_FEWEST_WORDS = 3  # of a wording that is looked for in an interview


def panel_population(
    columns: Sequence[Question],
    demographics: Collection[str],
    first: Answers,
    second: Answers,
    interviews: Mapping[str, Sequence[str]],
) -> Population:
    # Numbers and arms are often put only once, and their scores need no retest.
    questions = [
        replace(c, needs_retest=bool(second) and not c.values)
        for c in columns
        if c.name not in demographics and c.options
    ]
    standard = {c.name: _standard_scores(c.name, first) for c in questions if c.is_number}
    subgroups = {
        name: subgroups_of([answers[name] for answers in first.values() if name in answers])
        for name in demographics
    }
    in_order = sorted(columns, key=lambda column: column.name not in demographics)
    wordings = [(_words(q.wording), q.group) for q in questions if q.origin != NEW]
    wordings = [pair for pair in wordings if len(pair[0].split()) >= _FEWEST_WORDS]
    people = []
    for respondent in sorted({*first, *second, *interviews}):
        answers, later = first.get(respondent, {}), second.get(respondent, {})
        own = {name: subgroups[name][answers[name]] for name in demographics if name in answers}
        record = [
            Fact(
                answer_text(column, answers[column.name]),
                frozenset([column.group]),
                feature=column.name
                if column.name in standard
                else f"{column.name}={own.get(column.name, answers[column.name])}",
                is_coarse=column.name in own,
                amount=standard[column.name][respondent] if column.name in standard else 1,
            )
            for column in in_order
            if column.name in answers
        ]
        for passage in interviews.get(respondent, ()):
            record += _interview_facts(passage, wordings)
        people.append(
            Person(
                respondent,
                tuple(record),
                {q.name: answers[q.name] for q in questions if q.name in answers},
                {q.name: later[q.name] for q in questions if q.name in later},
                own,
            )
        )
    return Population(SOURCE, questions, people)


def _standard_scores(name: str, first: Answers) -> dict[str, float]:
    """So that a regression weighs all numbers alike, and takes a missing one for the mean."""
    given = {
        person: float(first[person][name]) for person in sorted(first) if name in first[person]
    }
    values = np.array([*given.values()] or [0.0])
    scores = (values - values.mean()) / (values.std() or 1)
    return dict(zip(given, scores.tolist(), strict=False))


def _interview_facts(passage: str, wordings: Sequence[tuple[str, str]]) -> Iterator[Fact]:
    """A passage that repeats a question's wording is held out with that question."""
    words = _words(passage)
    groups = frozenset(group for wording, group in wordings if wording in words)
    for line in textwrap.wrap(in_words(" ".join(passage.split())), LINE_LENGTH):
        yield Fact(line, groups)


def _words(text: str) -> str:
    return " ".join(["", *re.findall(r"\w+", text.casefold()), ""])
