"""The step loop in the fitted world: people respond, and the run is counted as the data is."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from pipeline.simulation.arrays import Flags, Ints
from pipeline.simulation.creators.protocol import OwnResponse, Profile
from pipeline.simulation.engine.events import Census, Step
from pipeline.simulation.engine.shortlist import retrieve_by_shortlist
from pipeline.simulation.engine.simulation import Simulation
from pipeline.simulation.rankers.protocol import Ranker
from pipeline.simulation.rerankers.protocol import Candidates
from pipeline.simulation.streams import Streams
from pipeline.simulation.viewers.protocol import Action
from pipeline.world.fitted.creator_side import FittedCreatorSide
from pipeline.world.fitted.facts import facts_of, really_observed
from pipeline.world.fitted.response import Levels, Reception, odds_factors
from pipeline.world.fitted.tally import Tally
from pipeline.world.fitted.world import FittedWorld


class FittedSimulation(Simulation):
    """`status_quo` gives the levels of each step under the baseline. That itself has none."""

    _world: FittedWorld
    _creator_side: FittedCreatorSide

    def __init__(
        self, *arguments: Any, status_quo: Callable[[], Sequence[Levels]] | None = None
    ) -> None:
        super().__init__(*arguments)
        self._status_quo, sample = status_quo, self._world.sample
        self._creators = Reception.of(len(sample.creator_ids))
        self._viewers = Reception.of(len(sample.user_ids))
        self.tally = Tally(self._world)

    @property
    def levels(self) -> Levels:
        return Levels(self._creators.levels, self._viewers.levels)

    @property
    def _own_response(self) -> float | None:
        """A language model's, in place of the assumed one. Measured on all, it does not fade."""
        creator = self._agents.creator
        return creator.reward_response if isinstance(creator, OwnResponse) else None

    def save(self) -> dict[str, Any]:
        receptions = [dict(vars(each)) for each in (self._creators, self._viewers)]
        return super().save() | {"receptions": receptions, "tally": self.tally.save()}

    def restore(self, state: dict[str, Any]) -> None:
        super().restore(state)
        self._creators, self._viewers = (Reception(**each) for each in state["receptions"])
        self.tally.restore(state["tally"])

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
        shown, length = self._viewer_side.shown(viewers, streams.step), self._world.rules.shortlist
        catalog = self._creator_side.catalog
        return retrieve_by_shortlist(
            ranker, viewers, pool, shown, depth, catalog, streams, length, reserved
        )

    def _step(self, streams: Streams) -> Step:
        step, world, creator_side = super()._step(streams), self._world, self._creator_side
        shown, is_watch = step.impressions, step.impressions.actions == Action.WATCH
        watched = creator_side.catalog.creators[shown.items[is_watch]]
        self._creators.add(np.array([made.creator for made in step.decisions], int), watched)
        self._viewers.add(shown.viewers[shown.positions == 1], shown.viewers[is_watch])
        creator_side.keep_paces(step.decisions)
        self.tally.add(shown, creator_side.catalog)
        if self._status_quo:
            self._respond(self._status_quo()[step.number - 1])
        census = Census(
            active_creators=step.creators_remaining,
            retained_creators=creator_side.retained,
            new_creators=int((world.joining_steps == step.number).sum()),
            watch_seconds=float(world.watch_seconds[watched].sum()),
        )
        return replace(step, census=census, entries={**step.entries, **self._record(step.number)})

    def _respond(self, expected: Levels) -> None:
        world, levels = self._world, self.levels
        later_uploads = np.maximum(self._creator_side.experience - 1, 0)
        assumed = world.draws.reward_response / (1 + later_uploads / world.rules.response_fade)
        responses = assumed if self._own_response is None else self._own_response
        gaps = (levels.creators - expected.creators)[world.creators]
        self._creator_side.shifts = np.log(odds_factors(responses, gaps))
        gaps = levels.viewers - expected.viewers
        self._viewer_side.eagerness = odds_factors(world.draws.viewer_response, gaps)

    def _record(self, step: int) -> dict[str, list[dict[str, Any]]]:
        world, rows = self._world, {}
        if step == 1:
            drawn = {each.parameter: each.value for each in world.upload_model.parameters()}
            drawn |= vars(world.draws)
            if self._own_response is not None:
                drawn["reward_response"] = self._own_response
            rows["world_draws"] = [{"parameter": k, "value": v} for k, v in drawn.items()]
        if step == world.rules.steps:
            real = facts_of(really_observed(world), world.fit.reward_level)
            rows["facts"] = [
                {"fact": fact, "real": real.get(fact), "simulated": value}
                for fact, value in self.tally.facts(world.fit.reward_level).items()
            ]
        return rows
