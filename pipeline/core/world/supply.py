"""The creators' side of the platform: who is left, what they made, and what is in the pool."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from pipeline.core.arrays import Ints
from pipeline.core.creators.protocol import Creation, CreatorPolicy, CreatorView, OwnItem, Profile
from pipeline.core.engine.events import Decision, Impressions, Upload
from pipeline.core.luck import Luck
from pipeline.core.viewers.protocol import Action
from pipeline.core.world.catalog import Catalog
from pipeline.core.world.cohort import World
from pipeline.core.world.information import GenreLedger, PlatformFacts, Signal
from pipeline.core.world.leaving import expected_watches, gives_up


class Supply:
    def __init__(self, world: World, profiles: Mapping[str, Profile]) -> None:
        sample = world.sample
        self._world = world
        self.profiles = profiles
        self._leaving_bar = world.rules.leave_below * expected_watches(world)
        self._ledger = GenreLedger(world)
        self._own: dict[int, list[OwnItem]] = {}
        self._live: dict[int, tuple[int, int]] = {}  # item: its step, and its place in _own
        self._uploads: list[Upload] = []
        self.catalog = Catalog.of_real_items(sample)
        self.unlisted: list[int] = []  # items that only a search finds
        self.remaining = dict(zip(world.creators.tolist(), world.rates.tolist(), strict=True))
        for creator in self.remaining:
            real = np.flatnonzero(sample.item_creators == creator).tolist()
            opening = world.rules.opening_items
            self._own[creator] = [sample.items[item] for item in real[:-opening]]
            for item in real[-opening:]:
                self._upload(item, creator, sample.items[item], step=0)

    def create(self, policy: CreatorPolicy, signal: Signal, luck: Luck) -> list[Decision]:
        sample = self._world.sample
        draws = luck.stream("creator activity").random(len(sample.creator_ids))
        active = [creator for creator, rate in self.remaining.items() if draws[creator] < rate]
        if not active:
            return []
        facts = self._ledger.facts(luck.step)
        views = [self._view(creator, signal, facts, luck) for creator in active]
        item_ids = [f"sim:{sample.creator_ids[creator]}:{luck.step}" for creator in active]
        return self._publish(active, item_ids, policy.create(views), luck.step)

    def plant(self, creation: Creation, step: int) -> Decision:
        """An unlisted item, in the name of the cohort's first creator."""
        self.unlisted.append(len(self.catalog))
        creator = int(self._world.creators[0])
        return self._publish([creator], [f"sim:planted:{step}"], [creation], step)[0]

    def take_uploads(self) -> list[Upload]:
        uploads, self._uploads = self._uploads, []
        return uploads

    def pool(self, step: int) -> Ints:
        oldest = step - self._world.rules.max_item_age
        self._live = {item: entry for item, entry in self._live.items() if entry[0] >= oldest}
        return np.fromiter(self._live, np.int64)

    def learn(self, impressions: Impressions) -> None:
        """Tell each creator the exposures and watches of its own items, and nothing else."""
        watched = impressions.items[impressions.actions == Action.WATCH]
        exposures = np.bincount(impressions.items, minlength=len(self.catalog))
        watches = np.bincount(watched, minlength=len(self.catalog))
        self._ledger.add(self.catalog.genres[impressions.items], self.catalog.genres[watched])
        for item, (_, place) in self._live.items():
            own = self._own[int(self.catalog.creators[item])]
            own[place] = replace(
                own[place],
                exposures=(*own[place].exposures, int(exposures[item])),
                watches=(*own[place].watches, int(watches[item])),
            )

    def depart(self, step: int) -> list[int]:
        rules = self._world.rules
        if step < rules.leave_from_step:
            return []
        leavers = [
            creator
            for creator in self.remaining
            if gives_up(self._own[creator], step, rules, self._leaving_bar)
        ]
        for creator in leavers:
            del self.remaining[creator]
        return leavers

    def save(self) -> dict[str, Any]:
        """As plain data, less what the sample holds."""
        return {
            "own": {
                creator: [dict(vars(item)) for item in own if item.step is not None]
                for creator, own in self._own.items()
            },
            "catalog": dict(vars(self.catalog)),
            "live": dict(self._live),
            "remaining": dict(self.remaining),
            "unlisted": list(self.unlisted),
            "ledger": list(self._ledger.recent),
        }

    def restore(self, state: dict[str, Any]) -> None:
        for creator, items in state["own"].items():
            before_the_run = [item for item in self._own[creator] if item.step is None]
            self._own[creator] = before_the_run + [OwnItem(**item) for item in items]
        self.catalog, self.unlisted = Catalog(**state["catalog"]), state["unlisted"]
        self._live, self.remaining, self._uploads = state["live"], state["remaining"], []
        self._ledger.recent.clear()
        self._ledger.recent.extend(state["ledger"])

    def _publish(
        self, creators: list[int], item_ids: list[str], creations: list[Creation], step: int
    ) -> list[Decision]:
        decisions: list[Decision] = []
        skills = []
        for creator, item_id, made in zip(creators, item_ids, creations, strict=True):
            own = self._own[creator]
            skills.append(sum(item.genre == made.genre for item in own) / len(own))
            content = OwnItem(item_id, made.genre, made.title, made.description, made.tags)
            number = len(self.catalog) + len(decisions)
            decisions.append(Decision(creator, item_id, skills[-1] == 0, made, own[-1]))
            self._upload(number, creator, content, step)
        genres = [self._world.sample.genres.index(made.genre) for made in creations]
        titles = [made.title for made in creations]
        self.catalog = self.catalog.extended(
            np.array(creators), np.array(genres), np.array(skills), titles
        )
        return decisions

    def _view(self, creator: int, signal: Signal, facts: PlatformFacts, luck: Luck) -> CreatorView:
        creator_id = self._world.sample.creator_ids[creator]
        return CreatorView(
            creator_id=creator_id,
            step=luck.step,
            genres=self._world.sample.genres,
            profile=self.profiles[creator_id],
            items=tuple(self._own[creator]),
            luck=luck.stream("creator", creator),
            briefing=signal.brief(creator_id, facts),
        )

    def _upload(self, item: int, creator: int, content: OwnItem, step: int) -> None:
        content = replace(content, step=step)
        self._live[item] = (step, len(self._own[creator]))
        self._own[creator].append(content)
        self._uploads.append(Upload(item, creator, content))
