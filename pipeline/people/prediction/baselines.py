"""The two conditions that need no language model."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from pipeline.people.prediction.numbers import written
from pipeline.people.prediction.people import (
    Person,
    Population,
    Prediction,
    Question,
    draw,
    without,
)

_FITS = 5
_INVERSE_PENALTY = 0.1  # fixed, so that nothing is tuned on the people who are scored
_RIDGE_PENALTIES = np.logspace(-1, 5, 13)  # one is chosen within each fit's own people


class _Guess(NamedTuple):
    answer: str | None
    probabilities: tuple[float, ...] | None = None


def majority(population: Population) -> Iterator[Prediction]:
    """Each question's commonest first answer, or a number's mean, the person's own counted in."""
    for question in population.questions:
        answering = [person for person in population.people if question.name in person.first]
        answers = [person.first[question.name] for person in answering]
        if answers:
            is_number = question.is_number
            answer = written(fmean(map(float, answers))) if is_number else _commonest(answers)
            yield from _scored("majority", question, answering, [_Guess(answer)] * len(answers))


def fitted(population: Population, seed: int) -> Iterator[Prediction]:
    """Regression on the rest of the record, fitted to other people than it predicts."""
    from sklearn.feature_extraction import DictVectorizer  # slow to import

    people = sorted(population.people, key=lambda person: draw(seed, "fitted", person.seed_name))
    for question in population.questions:
        answering = [person for person in people if question.name in person.first]
        if not any(person.is_scored_on(question) for person in answering):
            continue
        records = (without(person.record, [question.group]) for person in answering)
        features = DictVectorizer(sparse=not question.is_number).fit_transform(
            {fact.feature: fact.amount for fact in record if fact.feature} for record in records
        )
        answers = np.array([person.first[question.name] for person in answering], object)
        guesses = [_Guess(None)] * len(answering)
        parts = np.arange(len(answering)) % _FITS
        for part in np.unique(parts) if len(answering) > 1 else ():
            known, unknown = parts != part, parts == part
            fit = _ridge if question.is_number else _logistic
            found = fit(question, features[known], answers[known], features[unknown])
            for place, guess in zip(np.flatnonzero(unknown), found, strict=True):
                guesses[place] = guess
        yield from _scored("fitted", question, answering, guesses)


def _logistic(question: Question, features: Any, answers: Any, others: Any) -> list[_Guess]:
    from sklearn.linear_model import LogisticRegression

    # With nothing to tell apart, or a new answer in most rows, the fit is its intercept.
    if not features.shape[1] or not 2 <= len(set(answers)) <= len(answers) / 2:
        shares = tuple(round(float(np.mean(answers == option)), 6) for option in question.options)
        return [_Guess(_commonest(answers), shares)] * others.shape[0]
    model = LogisticRegression(C=_INVERSE_PENALTY, tol=1e-3, max_iter=1000).fit(features, answers)
    in_order = np.equal.outer(model.classes_, np.array(question.options, object))
    chances = (model.predict_proba(others) @ in_order).round(6).tolist()
    return list(map(_Guess, model.predict(others), map(tuple, chances)))


def _ridge(question: Question, features: Any, answers: Any, others: Any) -> list[_Guess]:
    from sklearn.linear_model import RidgeCV

    values = answers.astype(float)
    guesses = np.full(len(others), values.mean())
    if features.shape[1] and np.ptp(values):
        guesses = RidgeCV(_RIDGE_PENALTIES).fit(features, values).predict(others)
    return [_Guess(written(value)) for value in guesses.round(9).clip(question.low, question.high)]


def _commonest(answers: Iterable[str]) -> str:
    counts = Counter(answers)
    return min(counts, key=lambda answer: (-counts[answer], answer))


def _scored(
    condition: str, question: Question, people: Sequence[Person], guesses: Sequence[_Guess]
) -> Iterator[Prediction]:
    for person, (answer, probabilities) in zip(people, guesses, strict=True):
        if person.is_scored_on(question):
            yield Prediction(
                condition=condition,
                person_id=person.id,
                question=question.name,
                answer=answer,
                fallback_reason="nobody else answered" if answer is None else None,
                value=question.value_of(answer),
                probabilities=probabilities,
            )
