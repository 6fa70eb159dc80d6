"""A scale's score from its items, for people and for their agents alike."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from pipeline.people.prediction.numbers import written
from pipeline.people.prediction.people import FROM_ITEMS, Prediction, Question


@dataclass(frozen=True)
class Key:
    scales: Mapping[str, tuple[int, ...]]  # each one's item numbers; a negative one is reversed
    low: float
    high: float


KEYS = {
    # The Big Five Inventory (John and Srivastava, 1999). Its items' texts are not ours to ship.
    "bfi44": Key(
        {
            "extraversion": (1, -6, 11, 16, -21, 26, -31, 36),
            "agreeableness": (-2, 7, -12, 17, 22, -27, 32, -37, 42),
            "conscientiousness": (3, -8, 13, -18, -23, 28, 33, 38, -43),
            "neuroticism": (4, -9, 14, 19, -24, 29, -34, 39),
            "openness": (5, 10, 15, 20, 25, 30, -35, 40, -41, 44),
        },
        low=1.0,
        high=5.0,
    )
}


def score(items: Sequence[Question], values: Mapping[str, float]) -> float | None:
    """The mean of the items that have a value, if at least half of them do."""
    keyed = [
        item.low + item.high - values[item.name] if item.is_reversed else values[item.name]
        for item in items
        if item.name in values
    ]
    return fmean(keyed) if 2 * len(keyed) >= len(items) else None


def predicted_scores(
    questions: Sequence[Question], predictions: Iterable[Prediction]
) -> Iterator[Prediction]:
    """An agent is put the items that its person answered, and is scored by the same key."""
    scored = {question.name for question in questions if question.origin == FROM_ITEMS}
    items = {name: [q for q in questions if q.scale == name] for name in scored}
    scales = {item.name: name for name, own in items.items() for item in own}
    sheets: dict[tuple[str, str, str], list[Prediction]] = defaultdict(list)
    for row in predictions:
        if row.question in scales:
            sheets[row.condition, row.person_id, scales[row.question]].append(row)
    for (_, _, name), rows in sheets.items():
        if 2 * len(rows) >= len(items[name]):  # or the person has no score
            value = score(items[name], {r.question: r.value for r in rows if r.value is not None})
            yield replace(
                rows[0],
                question=name,
                answer=None if value is None else written(value),
                value=value,
                variance=sum(row.variance for row in rows) / len(rows) ** 2,
                probabilities=None,
                expert=None,
                reasoning=None,
                fallback_reason=next(filter(None, (row.fallback_reason for row in rows)), None),
            )
