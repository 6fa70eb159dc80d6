"""The two conditions that need no language model."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from pipeline.core.individuals.people import (
    Person,
    Population,
    Prediction,
    Question,
    draw,
    without,
)

_FITS = 5
_INVERSE_PENALTY = 0.1  # fixed, so that nothing is tuned on the people who are scored


def majority(population: Population) -> Iterator[Prediction]:
    """Each question's commonest first answer, the person's own counted among them."""
    for question in population.questions:
        answering = [person for person in population.people if question.name in person.first]
        answer = _commonest(person.first[question.name] for person in answering)
        yield from _scored("majority", question, answering, [answer] * len(answering))


def fitted(population: Population, seed: int) -> Iterator[Prediction]:
    """Logistic regression on the rest of the record, fitted to other people than it predicts."""
    from sklearn.feature_extraction import DictVectorizer  # slow to import

    people = sorted(population.people, key=lambda person: draw(seed, "fitted", person.id))
    for question in population.questions:
        answering = [person for person in people if question.name in person.first]
        if not any(person.is_scored_on(question) for person in answering):
            continue
        records = (without(person.record, [question.group]) for person in answering)
        features = DictVectorizer().fit_transform(
            {fact.feature: 1 for fact in record if fact.feature} for record in records
        )
        answers = np.array([person.first[question.name] for person in answering], object)
        guesses = np.full(len(answering), None)
        parts = np.arange(len(answering)) % _FITS
        for part in np.unique(parts):
            known, unknown = parts != part, parts == part
            guesses[unknown] = _guess(features[known], answers[known], features[unknown])
        yield from _scored("fitted", question, answering, guesses.tolist())


def _guess(features: np.ndarray, answers: np.ndarray, others: np.ndarray) -> object:
    from sklearn.linear_model import LogisticRegression

    # With nothing to tell apart, or a new answer in most rows, the fit is its intercept.
    if not features.shape[1] or not 2 <= len(set(answers)) <= len(answers) / 2:
        return _commonest(answers)
    model = LogisticRegression(C=_INVERSE_PENALTY, tol=1e-3, max_iter=1000)
    return model.fit(features, answers).predict(others)


def _commonest(answers: Iterable[str]) -> str | None:
    counts = Counter(answers)
    return min(counts, key=lambda answer: (-counts[answer], answer), default=None)


def _scored(
    condition: str, question: Question, people: Sequence[Person], answers: Sequence[str | None]
) -> Iterator[Prediction]:
    for person, answer in zip(people, answers, strict=True):
        if person.is_scored_on(question):
            yield Prediction(
                condition=condition,
                person_id=person.id,
                question=question.name,
                answer=answer,
                fallback_reason="nobody else answered" if answer is None else None,
            )
