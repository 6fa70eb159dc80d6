"""CreAgent's creators: a fixed cohort at fixed rates, each of which may leave for good."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np

from pipeline.simulation.arrays import Ints
from pipeline.simulation.creators.protocol import OwnItem, Profile
from pipeline.simulation.platform.cohort import World
from pipeline.simulation.platform.creator_side import CreatorSide
from pipeline.simulation.platform.rules import PaperRules
from pipeline.simulation.streams import Streams


class PaperCreatorSide(CreatorSide):
    def __init__(self, world: World, profiles: Mapping[str, Profile]) -> None:
        super().__init__(world, profiles)
        self._rules = cast(PaperRules, world.rules)
        sample, opening = world.sample, self._rules.opening_items
        self._leaving_bar = self._rules.leave_below * expected_watches(world)
        self._live: dict[int, tuple[int, int]] = {}  # item: its step, and its place in _own
        self._remaining = dict(zip(world.creators.tolist(), world.rates.tolist(), strict=True))
        for creator in self._remaining:
            real = np.flatnonzero(sample.item_creators == creator).tolist()
            self._own[creator] = [sample.items[item] for item in real[:-opening]]
            for item in real[-opening:]:
                self._upload(item, creator, sample.items[item], step=0)

    @property
    def creators_remaining(self) -> int:
        return len(self._remaining)

    def pool(self, step: int) -> Ints:
        oldest = step - self._world.rules.max_item_age
        self._live = {item: entry for item, entry in self._live.items() if entry[0] >= oldest}
        return np.fromiter(self._live, np.int64)

    def end_step(self, step: int) -> list[int]:
        rules = self._rules
        if step < rules.leave_from_step:
            return []
        leavers = [
            creator
            for creator in self._remaining
            if gives_up(self._own[creator], step, rules, self._leaving_bar)
        ]
        for creator in leavers:
            del self._remaining[creator]
        return leavers

    def save(self) -> dict[str, Any]:
        return super().save() | {"live": dict(self._live), "remaining": dict(self._remaining)}

    def restore(self, state: dict[str, Any]) -> None:
        super().restore(state)
        self._live, self._remaining = state["live"], state["remaining"]

    def _uploaders(self, streams: Streams) -> list[int]:
        draws = streams.stream("creator activity").random(len(self._world.sample.creator_ids))
        return [creator for creator, rate in self._remaining.items() if draws[creator] < rate]

    def _enter(self, item: int, creator: int, place: int, step: int) -> None:
        self._live[item] = (step, place)

    def _credit(self, exposures: Ints, watches: Ints) -> None:
        for item, (_, place) in self._live.items():
            own = self._own[int(self.catalog.creators[item])]
            own[place] = replace(
                own[place],
                exposures=(*own[place].exposures, int(exposures[item])),
                watches=(*own[place].watches, int(watches[item])),
            )


def expected_watches(world: World) -> float:
    """An item's watches under random ranking, from the settings and rates alone.

    It does not depend on the ranker, so every ranker is held to the same bar.
    """
    rules = cast(PaperRules, world.rules)
    reach, shown, watched = 1.0, 0.0, 0.0
    for slot in range(rules.slate_size):
        chance = rules.click_rate * rules.position_decay**slot
        shown += reach
        watched += reach * chance
        reach *= 1 - (1 - chance) * rules.leave_after_skip
    viewers = len(world.viewers)
    exposures = viewers * rules.viewer_activity * shown / float(world.rates.sum())
    return min(exposures, viewers) * watched / shown  # nobody is shown an item twice


def gives_up(items: Sequence[OwnItem], step: int, rules: PaperRules, bar: float) -> bool:
    """Whether the last few items that had time to find an audience averaged `bar` or less."""
    watches: list[int] = []
    for item in reversed(items):
        if item.step is None or len(watches) == rules.leave_items:
            break
        if step - item.step >= rules.leave_item_age:
            watches.append(sum(item.watches))
    return len(watches) == rules.leave_items and sum(watches) / len(watches) <= bar
