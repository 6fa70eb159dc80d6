"""What a creator believes about genres, from its own items alone."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from pipeline.agents.memory.feedback import utility
from pipeline.simulation.creators.protocol import OwnItem


@dataclass(frozen=True)
class Belief:
    genre: str
    skill: float  # the share of own items in it, real ones included
    audience: float | None  # their mean utility; None until one of them has been live


def beliefs(items: Sequence[OwnItem], exposure_weight: float) -> list[Belief]:
    """One for each genre made, the most familiar first."""
    utilities: dict[str, list[float | None]] = defaultdict(list)
    for item in items:
        utilities[item.genre].append(utility(item, exposure_weight))
    held = []
    for genre, values in utilities.items():
        known = [value for value in values if value is not None]
        audience = sum(known) / len(known) if known else None
        held.append(Belief(genre, len(values) / len(items), audience))
    return sorted(held, key=lambda belief: (-belief.skill, belief.genre))


def last_against_usual(items: Sequence[OwnItem], exposure_weight: float) -> float | None:
    """The last item's utility over the mean of the earlier ones; None unless both are known."""
    *earlier, last = (utility(item, exposure_weight) for item in items)
    known = [value for value in earlier if value is not None]
    if last is None or not known:
        return None
    if not any(known):
        return math.inf if last else 1.0
    return last * len(known) / sum(known)
