"""What a run starts from: the cohort that is drawn from the real data, and the rules."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from pipeline.errors import InputError
from pipeline.simulation.arrays import Floats, Ints
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.platform.rules import CohortSize, PaperRules, Rules
from pipeline.simulation.platform.sample import Sample


@dataclass(frozen=True)
class World:
    sample: Sample
    rules: Rules
    creators: Ints  # the cohort, ascending
    viewers: Ints
    rates: Floats  # by cohort creator: the chance of making an item in a step

    @classmethod
    def draw(cls, sample: Sample, rules: PaperRules) -> Self:
        creators = first_of(sample.creator_ids, rules.creators, rules.include_creators, "creators")
        viewers = first_of(sample.user_ids, rules.viewers, rules.include_viewers, "viewers")
        rates = sample.items_per_day[creators]
        if not rates.any():
            raise InputError("Every simulated creator's creation rate is 0; raise `creators`.")
        if rules.median_rate:
            rates = rates * rules.median_rate / np.median(rates[rates > 0])
        return cls(sample, rules, creators, viewers, np.minimum(rates, 1.0))

    @property
    def creator_ids(self) -> list[str]:
        return [self.sample.creator_ids[creator] for creator in self.creators]

    @property
    def visit_probabilities(self) -> Floats:
        """By user: the chance of a visit in a step."""
        return np.full(len(self.sample.user_ids), self.rules.viewer_activity)

    def for_seed(self, seed: int) -> Self:
        """The paper's world is the same for every seed."""
        return self

    @property
    def creator_count(self) -> int:
        """Return how many take part under today's ranker."""
        return len(self.creators)

    @property
    def genre_choice(self) -> dict[str, Any]:
        """Return how real creators choose genres, if that was fitted ahead of the runs."""
        return {}

    @property
    def repeats(self) -> str:
        """Return which items a viewer may be shown again: "none", "skipped" or "all"."""
        return "none"

    @property
    def remembered_steps(self) -> int:
        """Return for how long a slate's items can stay on offer."""
        return min(self.rules.max_item_age, self.rules.steps) + 1

    @cached_property
    def fits(self) -> dict[str, Any]:
        """What agents have fitted to it, kept for its other runs."""
        return {}

    def real_catalog(self) -> Catalog:
        return Catalog.of_real_items(self.sample)

    def described_cohort(self) -> dict[str, Any]:
        """Columns of sim.cohort."""
        return {"creator_id": self.creator_ids, "rate": self.rates}


def first_of(
    ids: Sequence[str], size: CohortSize, named: Sequence[str], role: str, order: Ints | None = None
) -> Ints:
    """Those named, and then the first in `order`."""
    if unknown := sorted(set(named) - set(ids)):
        raise InputError(
            f"include_{role} names {', '.join(unknown)}, which the sample does not hold. "
            "Take ids from the small_youtube tables, or loosen the [sample] settings."
        )
    order = np.arange(len(ids)) if order is None else order
    named_first = order[np.argsort(~np.isin(ids, named)[order], kind="stable")] if named else order
    return np.sort(named_first if size == "all" else named_first[:size])
