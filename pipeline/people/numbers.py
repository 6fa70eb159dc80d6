"""The rows of eval.construct_fidelity and eval.construct_comparison."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import fmean
from typing import Any

import numpy as np

from pipeline.people.prediction.conditions import WITHOUT_LLM
from pipeline.people.prediction.constructs import construct_scores, mean_with_interval
from pipeline.people.prediction.people import NEW, Person, Population, Prediction, Question

Row = dict[str, Any]
Predicted = Mapping[str, Mapping[str, Sequence[Prediction]]]  # by question and condition

_BASELINES = ("majority", "fitted", "demographics", "other_person")


def by_question(predictions: Iterable[Prediction]) -> Predicted:
    found: dict[str, dict[str, list[Prediction]]] = defaultdict(lambda: defaultdict(list))
    for row in sorted(predictions, key=lambda row: (row.condition, row.person_id)):
        found[row.question][row.condition].append(row)
    return found


def construct_rows(population: Population, predicted: Predicted, seed: int) -> Iterator[Row]:
    people = {person.id: person for person in population.people}
    for question in (q for q in population.questions if q.is_number):
        for condition, rows in predicted[question.name].items():
            answered = [(people[r.person_id], r.value) for r in rows if r.value is not None]
            row: Row = {"question": question.name, "condition": condition, "people": len(answered)}
            row["fallbacks"] = sum(each.fallback_reason is not None for each in rows)
            if not answered:
                yield row | {"undefined_reason": "no prediction was given"}
                continue
            row["predicted_mean"] = fmean(value for _, value in answered)
            if question.origin == NEW:
                yield row | {"undefined_reason": "nobody has answered it"}
            else:
                everyone = predicted[question.name]["majority"][0].value or 0.0
                yield row | _scores(question, answered, everyone, seed)


def _scores(
    question: Question, answered: Sequence[tuple[Person, float]], everyone: float, seed: int
) -> Row:
    name = question.name
    values, first, second = np.array(
        [(value, float(p.first[name]), float(p.second.get(name, "nan"))) for p, value in answered]
    ).T
    return construct_scores(values, first, second, seed) | {
        "real_mean": fmean(first),
        "majority_error": fmean(abs(first - everyone)),
        "retest_people": int((~np.isnan(second)).sum()),
    }


def comparison_rows(population: Population, predicted: Predicted, seed: int) -> Iterator[Row]:
    """Over all numbers but a scale's items, on the answers that both conditions gave."""
    errors: dict[str, dict[str, dict[str, float]]] = defaultdict(lambda: defaultdict(dict))
    for question in (q for q in population.questions if q.is_number and not q.scale):
        name = question.name
        real = {p.id: float(p.first[name]) for p in population.people if name in p.first}
        if len(set(real.values())) < 2:
            continue
        spread = float(np.std(list(real.values())))
        for row in (row for rows in predicted[name].values() for row in rows):
            if row.value is not None:
                error = abs(row.value - real[row.person_id]) / spread
                errors[row.condition][row.person_id][name] = error
    for condition in sorted(errors.keys() - {"majority"}):
        for baseline in _BASELINES[:1] if condition in WITHOUT_LLM else _BASELINES:
            if baseline != condition and baseline in errors:
                named = {"condition": condition, "baseline": baseline}
                yield from (named | r for r in _paired(errors[condition], errors[baseline], seed))


def _paired(
    own: Mapping[str, Mapping[str, float]], other: Mapping[str, Mapping[str, float]], seed: int
) -> Iterator[Row]:
    shared = {p: names for p in sorted(own) if (names := own[p].keys() & other.get(p, {}).keys())}
    if not shared:
        return
    mine, theirs = (
        np.array([fmean(side[person][name] for name in names) for person, names in shared.items()])
        for side in (own, other)
    )
    difference, low, high = mean_with_interval(mine - theirs, seed)
    yield {
        "error": fmean(mine),
        "baseline_error": fmean(theirs),
        "difference": difference,
        "ci_low": low,
        "ci_high": high,
        "people": len(shared),
        "answers": sum(map(len, shared.values())),
    }
