"""The rows of eval.experiment_effects, eval.experiment_replication and eval.predicted_effects."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from pipeline.people.numbers import Predicted, Row
from pipeline.people.prediction.conditions import CONDITIONS, FITTED_TO_ANSWERS, PEOPLE
from pipeline.people.prediction.effects import Effect, effect, replication
from pipeline.people.prediction.people import ARMS, NEW, Population, Question

Arm = dict[str, tuple[float, float]]  # each person's value, and its variance

_NOT_GIVEN = "(not given)"  # so that an attribute's subgroups add up to everyone


def experiment_rows(population: Population, predicted: Predicted) -> Iterator[tuple[str, Row]]:
    """Each with the name of its table."""
    pairs: dict[str, list[tuple[Effect, Effect]]] = defaultdict(list)
    for name, questions in _experiments(population).items():
        answers = _answers(population, questions, predicted)
        if questions[0].origin == NEW:
            for condition, arms in answers.items():
                named = {"experiment": name, "condition": condition}
                yield from (("predicted_effects", named | r) for r in _by_group(population, arms))
            continue
        effects = {condition: _effect(arms) for condition, arms in answers.items()}
        for condition, own in effects.items():
            yield "experiment_effects", {"experiment": name, "condition": condition} | vars(own)
            if condition != PEOPLE and effects[PEOPLE].effect_size is not None:
                pairs[condition].append((effects[PEOPLE], own))
    for condition, both in sorted(pairs.items()):
        used = [e for pair in both if pair[1].effect_size is not None for e in pair]
        sizes = [min(each.control_people, each.treatment_people) for each in used]
        yield (
            "experiment_replication",
            vars(replication(both))
            | {"condition": condition, "is_fitted_to_answers": condition in FITTED_TO_ANSWERS}
            | {"fewest_people": min(sizes, default=None)},
        )


def _experiments(population: Population) -> dict[str, list[Question]]:
    """The arms of each, control first."""
    found = defaultdict(list)
    for arm in ARMS:
        for question in population.questions:
            if question.experiment and question.arm == arm:
                found[question.experiment].append(question)
    return found


def _answers(
    population: Population, questions: Sequence[Question], predicted: Predicted
) -> dict[str, list[Arm]]:
    found = {}
    if questions[0].origin != NEW:
        found[PEOPLE] = [
            {
                person.id: (value, 0.0)
                for person in population.people
                if (value := question.value_of(person.first.get(question.name))) is not None
            }
            for question in questions
        ]
    for condition in CONDITIONS:
        arms = [predicted[question.name].get(condition, []) for question in questions]
        if any(arms):
            found[condition] = [
                {row.person_id: (row.value, row.variance) for row in arm if row.value is not None}
                for arm in arms
            ]
    return found


def _by_group(population: Population, arms: Sequence[Arm]) -> Iterator[Row]:
    yield vars(_effect(arms))
    asked = [person for person in population.people if any(person.id in arm for arm in arms)]
    for attribute in sorted({attribute for person in asked for attribute in person.subgroups}):
        members = defaultdict(set)
        for person in asked:
            members[person.subgroups.get(attribute, _NOT_GIVEN)].add(person.id)
        for subgroup, ids in sorted(members.items()):
            yield {"attribute": attribute, "subgroup": subgroup} | vars(_effect(arms, ids))


def _effect(arms: Sequence[Mapping[str, tuple[float, float]]], ids: Collection[str] = ()) -> Effect:
    """Of everyone, or of those with these ids."""
    control, treatment = (
        np.array([own for person, own in arm.items() if not ids or person in ids]).reshape(-1, 2)
        for arm in arms
    )
    return effect(control, treatment)
