"""The creators' side of any world: what they know, and what they make."""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from pipeline.simulation.arrays import NO_ITEM, Ints
from pipeline.simulation.creators.protocol import (
    NO_PROFILE,
    Creation,
    CreatorPolicy,
    CreatorView,
    OwnItem,
    Profile,
    is_placeholder,
)
from pipeline.simulation.engine.events import Decision, Impressions, Upload
from pipeline.simulation.platform.cohort import World
from pipeline.simulation.platform.information import GenreLedger, PlatformFacts, Signal
from pipeline.simulation.streams import Streams
from pipeline.simulation.viewers.protocol import Action
from pipeline.world.content.encoder import text_of
from pipeline.world.content.lending import Lender


class CreatorSide(ABC):
    lends_content = False  # whether an item that nobody wrote takes a real one's

    def __init__(self, world: World, profiles: Mapping[str, Profile]) -> None:
        self._world = world
        self.profiles = profiles
        self._ledger = GenreLedger(world)
        self._own: dict[int, list[OwnItem]] = {creator: [] for creator in world.creators.tolist()}
        self._uploads: list[Upload] = []
        self.catalog = world.real_catalog()
        self._lender = Lender(self.catalog.creators, self.catalog.genres, self.catalog.vectors)
        self.told_steps = world.rules.max_item_age + 1
        self.unlisted: list[int] = []  # items that only a search finds

    @abstractmethod
    def pool(self, step: int) -> Ints:
        """The items that can be recommended in this step."""

    @abstractmethod
    def end_step(self, step: int) -> list[int]:
        """Returns the creators that leave for good."""

    @property
    @abstractmethod
    def creators_remaining(self) -> int: ...

    @abstractmethod
    def _uploaders(self, streams: Streams) -> list[int]:
        """A creator for each of the step's uploads."""

    @abstractmethod
    def _enter(self, item: int, creator: int, place: int, step: int) -> None:
        """Put an item in the pool. `place` is where it stands among its creator's."""

    @abstractmethod
    def _credit(self, exposures: Ints, watches: Ints) -> None:
        """A step's counts, by item."""

    def create(self, policy: CreatorPolicy, signal: Signal, streams: Streams) -> list[Decision]:
        return self.make(self._uploaders(streams), policy, signal, streams)

    def make(
        self, creators: Sequence[int], policy: CreatorPolicy, signal: Signal, streams: Streams
    ) -> list[Decision]:
        """A creator that uploads several times in a step decides once in each of as many rounds."""
        self.catalog = replace(self.catalog, step=streams.step)
        if not creators:
            return []
        rounds, seen = defaultdict[int, list[int]](list), Counter[int]()
        for creator in creators:
            rounds[seen[creator]].append(creator)
            seen[creator] += 1
        facts, ids = self._ledger.facts(streams.step), self._world.sample.creator_ids
        made: list[tuple[Decision, float]] = []
        for turn, active in rounds.items():
            views = [self._view(creator, turn, signal, facts, streams) for creator in active]
            for creator, creation in zip(active, policy.create(views), strict=True):
                item_id = f"sim:{ids[creator]}:{streams.step}" + (f":{turn + 1}" if turn else "")
                made.append(self._publish(creator, item_id, creation, streams.step, len(made)))
        return self._list(made, streams)

    def plant(self, creation: Creation, step: int) -> Decision:
        """An unlisted item, in the name of the cohort's first creator."""
        self.unlisted.append(len(self.catalog))
        creator = int(self._world.creators[0])
        return self._list(
            [self._publish(creator, f"sim:planted:{step}", creation, step, 0)], Streams(0, step)
        )[0]

    def take_uploads(self) -> list[Upload]:
        uploads, self._uploads = self._uploads, []
        return uploads

    def learn(self, impressions: Impressions) -> None:
        """Tell each creator the exposures and watches of its own items, and nothing else."""
        watched = impressions.items[impressions.actions == Action.WATCH]
        self._ledger.add(self.catalog.genres[impressions.items], self.catalog.genres[watched])
        items = len(self.catalog)
        self._credit(np.bincount(impressions.items, None, items), np.bincount(watched, None, items))

    def save(self) -> dict[str, Any]:
        """As plain data, less what the sample holds."""
        return {
            "own": {
                creator: kept
                for creator, own in self._own.items()
                if (kept := [dict(vars(item)) for item in own if item.step is not None])
            },
            "catalog": self.catalog.save(len(self._world.sample.items)),
            "unlisted": list(self.unlisted),
            "ledger": list(self._ledger.recent),
        }

    def restore(self, state: dict[str, Any]) -> None:
        for creator, items in state["own"].items():
            before_the_run = [item for item in self._own[creator] if item.step is None]
            self._own[creator] = before_the_run + [OwnItem(**item) for item in items]
        self.catalog = self.catalog.restored(state["catalog"], len(self._world.sample.items))
        self.unlisted, self._uploads = state["unlisted"], []
        self._ledger.recent.clear()
        self._ledger.recent.extend(state["ledger"])

    def _items_of(self, creator: int) -> list[OwnItem]:
        """With their feedback so far."""
        return self._own[creator]

    def _real_counterpart(self, creator: int) -> int:
        """Return the real creator whose items this one borrows from."""
        return creator

    def _publish(
        self, creator: int, item_id: str, made: Creation, step: int, waiting: int
    ) -> tuple[Decision, float]:
        """With the creator's skill in the genre. `waiting` items are not yet in the catalog."""
        own = self._own[creator]
        skill = [item.genre for item in own].count(made.genre) / len(own)
        decision = Decision(creator, item_id, skill == 0, made, own[-1])
        content = OwnItem(item_id, made.genre, made.title, made.description, made.tags)
        self._upload(len(self.catalog) + waiting, creator, content, step)
        return decision, skill

    def _list(self, made: Sequence[tuple[Decision, float]], streams: Streams) -> list[Decision]:
        decisions, genres = [decision for decision, _ in made], self._world.sample.genres
        self.catalog = self.catalog.extended(
            np.array([decision.creator for decision in decisions]),
            np.array([genres.index(decision.creation.genre) for decision in decisions]),
            np.array([skill for _, skill in made]),
            ids=[decision.item_id for decision in decisions],
            **self._content(decisions, streams),
        )
        return decisions

    def _content(self, decisions: Sequence[Decision], streams: Streams) -> dict[str, Any]:
        """Return columns of the catalog. A creator's own record keeps its placeholder titles."""
        sample, turns = self._world.sample, Counter[int]()
        titles, tags, lenders, borrows, texts = [], [], [], [], []
        for decision in decisions:
            made, real = decision.creation, self._real_counterpart(decision.creator)
            rng = streams.stream(f"borrowing {turns[decision.creator]}", decision.creator)
            turns[decision.creator] += 1
            is_written = not is_placeholder(made.title)
            if is_borrowed := self.lends_content and not is_written:
                lender = self._lender.source(real, sample.genres.index(made.genre), rng)
            else:
                lender = self._lender.own(real, rng)
                texts.append(text_of(made.title if is_written else "", made.tags))
            shown = sample.items[lender] if is_borrowed else made
            titles.append(shown.title or made.title)
            tags.append(shown.tags)
            lenders.append(lender)
            borrows.append(is_borrowed)
        vectors = sample.item_vectors[lenders]
        vectors[np.logical_not(borrows)] = sample.content.encoder.encode(texts) if any(texts) else 0
        return {
            "titles": titles,
            "tags": tags,
            "vectors": vectors,
            "durations": sample.item_durations[lenders],
            "sources": np.where(borrows, lenders, NO_ITEM),
        }

    def _view(
        self, creator: int, turn: int, signal: Signal, facts: PlatformFacts, streams: Streams
    ) -> CreatorView:
        ids, followers = self._world.sample.creator_ids, self.catalog.followers
        return CreatorView(
            creator_id=ids[creator],
            step=streams.step,
            genres=self._world.sample.genres,
            profile=self.profiles.get(ids[creator], NO_PROFILE),
            items=tuple(self._items_of(creator)),
            luck=streams.stream("creator", creator + turn * len(ids)),
            briefing=signal.brief(ids[creator], facts),
            subscribers=float(followers[creator]) if len(followers) else np.nan,
        )

    def _upload(self, item: int, creator: int, content: OwnItem, step: int) -> None:
        content = replace(content, step=step)
        self._enter(item, creator, len(self._own[creator]), step)
        self._own[creator].append(content)
        self._uploads.append(Upload(item, creator, content))
