"""The step loop in the fitted world: people respond, and the run is counted as the data is."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from pipeline.simulation.arrays import Flags, Floats, Ints
from pipeline.simulation.creators.protocol import OwnResponse, Profile
from pipeline.simulation.engine.events import Census, Impressions, Step
from pipeline.simulation.engine.shortlist import retrieve_by_shortlist
from pipeline.simulation.engine.simulation import Simulation
from pipeline.simulation.platform.viewer_side import ViewerSide
from pipeline.simulation.rankers.protocol import Ranker
from pipeline.simulation.rerankers.protocol import Candidates
from pipeline.simulation.streams import Streams
from pipeline.simulation.viewers.protocol import Action
from pipeline.world.clicks.log_fit import find, pair_keys
from pipeline.world.clicks.watching import WatchTime
from pipeline.world.fitted.creator_side import FittedCreatorSide
from pipeline.world.fitted.tally import Tally
from pipeline.world.fitted.world import FittedWorld
from pipeline.world.responses.creators import CreatorResponses
from pipeline.world.responses.reference import Columns
from pipeline.world.responses.viewers import ViewerResponses


class FittedSimulation(Simulation):
    """Its warm-up is the burn-in: nobody responds yet, and it sets what they are used to."""

    _world: FittedWorld
    _creator_side: FittedCreatorSide
    reranks_in_warmup = True

    def __init__(self, *arguments: Any, subscribers: Floats) -> None:
        super().__init__(*arguments)
        world, side = self._world, self._creator_side
        self.creators = CreatorResponses(world, side)
        self.viewers = ViewerResponses(world, self._viewer_side)
        self._watch_time, self.tally = WatchTime(world), Tally(world)
        side.catalog = replace(side.catalog, followers=np.nan_to_num(subscribers))
        if log := world.data.log:
            past = log.recent
            self._viewer_side.remember(past.viewers, past.items, past.days, past.clicked)
            self._note_seen(pair_keys(past.viewers, past.items))

    @property
    def creator_side(self) -> FittedCreatorSide:
        return self._creator_side

    @property
    def viewer_side(self) -> ViewerSide:
        return self._viewer_side

    def observed(self) -> dict[str, Columns]:
        """Return how people fare today, for a `Reference`."""
        return self.creators.observed() | self.viewers.observed()

    def save(self) -> dict[str, Any]:
        return super().save() | {name: part.save() for name, part in self._parts.items()}

    def restore(self, state: dict[str, Any]) -> None:
        super().restore(state)
        for name, part in self._parts.items():
            part.restore(state[name])

    @property
    def _parts(self) -> dict[str, CreatorResponses | ViewerResponses | Tally]:
        return {"creators": self.creators, "viewers": self.viewers, "tally": self.tally}

    @property
    def _own_response(self) -> float | None:
        creator = self._agents.creator
        return creator.reward_response if isinstance(creator, OwnResponse) else None

    def _open_creator_side(self, profiles: Mapping[str, Profile]) -> FittedCreatorSide:
        return FittedCreatorSide(self._world, profiles)

    def _retrieve(
        self,
        ranker: Ranker,
        viewers: Ints,
        pool: Ints,
        depth: int,
        streams: Streams,
        reserved: Flags | None,
    ) -> Candidates:
        shown, length = self._viewer_side.shown(viewers), self._world.rules.shortlist
        catalog = self._creator_side.catalog
        return retrieve_by_shortlist(
            ranker, viewers, pool, shown, depth, catalog, streams, length, reserved
        )

    def _watch_seconds(self, shown: Impressions) -> Floats:
        return self._watch_time.seconds(shown.viewers, shown.items, self._creator_side.catalog)

    def _step(self, streams: Streams) -> Step:
        step, side = super()._step(streams), self._creator_side
        shown, expected = step.impressions, step.impressions.expected_watches
        side.keep_paces(step.decisions)
        self.tally.add(shown, side.catalog, *self.creators.add(shown))
        satisfaction = expected * self._watch_time.quality(shown.items, side.catalog)
        self.viewers.add(step.number, self._viewer_side.visitors, shown.viewers, satisfaction)
        if step.number > self._world.rules.warmup_steps:
            self.creators.respond(self._own_response)
            self.viewers.respond()
        self._follow(shown, streams)
        self._note_seen(pair_keys(shown.viewers, shown.items))
        census = Census(
            active_creators=step.creators_remaining,
            retained_creators=side.retained,
            new_creators=len(side.arrivals),
            watch_seconds=float(expected @ shown.seconds),
            expected_watches=float(expected.sum()),
            unlogged_impressions=self._unlogged(shown),
        )
        founders = range(len(self._world.real_creators) * (step.number == 1))
        return replace(
            step,
            census=census,
            cohort_rows=[*founders, *side.arrivals],
            viewers_remaining=self._viewer_side.present,
            entries={**step.entries, **self._record(step.number)},
        )

    def _follow(self, shown: Impressions, streams: Streams) -> None:
        catalog, is_watch = self._creator_side.catalog, shown.actions == Action.WATCH
        viewers, items = shown.viewers[is_watch], shown.items[is_watch]
        draws = streams.uniforms("follow", viewers, catalog.keys[items])
        keys = pair_keys(viewers, catalog.creators[items])
        keys = np.unique(keys[draws < self._world.rules.follow_probability])
        new = keys[~find(catalog.follows, keys)[1]]
        self._creator_side.catalog = replace(
            catalog,
            follows=np.insert(catalog.follows, np.searchsorted(catalog.follows, new), new),
            followers=catalog.followers + np.bincount(new % 2**32, None, len(catalog.followers)),
        )

    def _note_seen(self, pairs: Ints) -> None:
        """Only a platform that shows an item again needs to know who has seen what."""
        if self._world.repeats != "none":
            catalog = self._creator_side.catalog
            is_live = catalog.ages[catalog.seen % 2**32] < self._world.rules.max_item_age
            seen = np.sort(np.append(catalog.seen[is_live], pairs), kind="stable")
            self._creator_side.catalog = replace(catalog, seen=seen)

    def _unlogged(self, shown: Impressions) -> int | None:
        if not (log := self._world.data.log):
            return None
        catalog = self._creator_side.catalog
        by_creator = self._world.with_newcomers(log.is_unlogged)[catalog.creators[shown.items]]
        by_age = log.unlogged_ages.take(catalog.step - catalog.steps[shown.items], mode="clip")
        return round(float(np.maximum(by_creator, by_age).sum()))

    def _record(self, step: int) -> dict[str, list[dict[str, Any]]]:
        world, rows = self._world, {}
        if step == 1:
            drawn = {each.parameter: each.value for each in world.upload_model.parameters()}
            drawn |= vars(world.draws)
            if self._own_response is not None:
                drawn["reward_response"] = self._own_response
            rows["world_draws"] = [{"parameter": k, "value": v} for k, v in drawn.items()]
        if step == world.rules.steps:
            rows["facts"] = self.tally.beside_the_data(self.creators.level)
        return rows
