"""The step loop. Agents return decisions; only the engine changes the world."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from pipeline.simulation.arrays import NO_ITEM, Flags, Floats, Ints
from pipeline.simulation.creators.protocol import CreatorPolicy, Profile
from pipeline.simulation.engine.arms import Arms, Served
from pipeline.simulation.engine.events import Impressions, Step
from pipeline.simulation.engine.journal import Journal
from pipeline.simulation.engine.retrieval import relevance, retrieve
from pipeline.simulation.engine.state import declares_state, restore, state_of
from pipeline.simulation.engine.study import Day, Study
from pipeline.simulation.engine.understudies import Understudies
from pipeline.simulation.platform.catalog import ASSUMED_WATCH_SECONDS
from pipeline.simulation.platform.cohort import World
from pipeline.simulation.platform.creator_side import CreatorSide
from pipeline.simulation.platform.information import Signal
from pipeline.simulation.platform.paper import PaperCreatorSide
from pipeline.simulation.platform.viewer_side import ViewerSide
from pipeline.simulation.rankers.protocol import NO_FEEDBACK, Feedback, Observer, Ranker
from pipeline.simulation.rerankers.none import TopK
from pipeline.simulation.rerankers.protocol import Candidates, Reranker, Reserving
from pipeline.simulation.streams import Streams
from pipeline.simulation.viewers.protocol import Action, LivingViewers, Response, ViewerModel
from pipeline.simulation.viewers.titles import Search

# Part of every run's id. Raise it with any change that alters a result, or old runs are reused.
ENGINE_VERSION = 1


@dataclass(frozen=True)
class Agents:
    creator: CreatorPolicy
    viewer: ViewerModel
    ranker: Ranker
    reranker: Reranker
    information: Signal


@dataclass(frozen=True)
class Fork:
    """From `step` on, a run has other components or profiles."""

    step: int
    change: Callable[[Agents], Agents]
    profiles: Mapping[str, Profile]


@dataclass(frozen=True)
class Experiment:
    """What a run may have besides its agents."""

    journal: Journal = field(default_factory=Journal)
    study: Study = field(default_factory=Study)
    search: Search | None = None
    forks: Sequence[Fork] = ()


class Simulation:
    """Iterate over it to run it, one step at a time."""

    reranks_in_warmup = False

    def __init__(
        self,
        world: World,
        profiles: Mapping[str, Profile],
        agents: Agents,
        seed: int,
        experiment: Experiment | None = None,
    ) -> None:
        self._world, self._agents, self._seed = world, agents, seed
        self._experiment = experiment or Experiment()
        self._creator_side, self._viewer_side = self._open_creator_side(profiles), ViewerSide(world)
        self._recent = deque([NO_FEEDBACK], world.rules.feedback_window)
        self.steps_done = 0

    def __iter__(self) -> Iterator[Step]:
        """The steps that are left."""
        while self.steps_done < self._world.rules.steps:
            self.steps_done += 1
            yield self._step(Streams(self._seed, self.steps_done))

    @property
    def can_save(self) -> bool:
        return all(map(declares_state, vars(self._agents).values()))

    def save(self) -> dict[str, Any]:
        """Between two steps, all that the next needs, as plain data."""
        return {
            "steps_done": self.steps_done,
            "agents": {role: state_of(agent) for role, agent in vars(self._agents).items()},
            "study": state_of(self._experiment.study),
            "supply": self._creator_side.save(),
            "demand": self._viewer_side.save(),
            "recent": [dict(vars(feedback)) for feedback in self._recent],
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.steps_done = state["steps_done"]
        for step in range(1, self.steps_done + 1):
            self._fork(step)
        for role, agent in vars(self._agents).items():
            restore(agent, state["agents"][role])
        restore(self._experiment.study, state["study"])
        self._creator_side.restore(state["supply"])
        self._viewer_side.restore(state["demand"])
        self._recent.clear()
        self._recent.extend(Feedback(**feedback) for feedback in state["recent"])
        self._experiment.journal.take()  # what components note as they are built is on record

    def _open_creator_side(self, profiles: Mapping[str, Profile]) -> CreatorSide:
        return PaperCreatorSide(self._world, profiles)

    def _retrieve(
        self,
        ranker: Ranker,
        viewers: Ints,
        pool: Ints,
        depth: int,
        streams: Streams,
        reserved: Flags | None,
    ) -> Candidates:
        shown = self._viewer_side.shown(viewers)
        return retrieve(
            ranker, viewers, pool, shown, depth, self._creator_side.catalog, streams, reserved
        )

    def _watch_seconds(self, shown: Impressions) -> Floats:
        return np.full(len(shown.items), ASSUMED_WATCH_SECONDS)

    def _step(self, streams: Streams) -> Step:
        creator_side, study, rules = self._creator_side, self._experiment.study, self._world.rules
        ranker = self._agents.ranker
        self._fork(streams.step)
        agents = self._agents
        is_cold = agents.ranker is not ranker and not isinstance(ranker, Understudies)
        if (streams.step - 1) % rules.retrain_every == 0 or is_cold:
            agents.ranker.fit(
                Feedback.joined(self._recent), creator_side.catalog, streams.stream("fit")
            )
        decisions = creator_side.create(agents.creator, agents.information, streams)
        if premiere := study.begin_step(agents.viewer, streams):
            decisions.append(creator_side.plant(premiere, streams.step))
        viewers = self._viewer_side.active(agents.viewer, streams)
        pool = creator_side.pool(streams.step)
        reranks = self.reranks_in_warmup or streams.step > rules.warmup_steps
        candidates, slates = self._recommend(
            viewers, pool, agents.reranker if reranks else None, streams
        )
        shown = self._visit(viewers, slates, pool, streams)
        shown = replace(shown, seconds=self._watch_seconds(shown))
        self._feed_back(shown, streams.step)
        creator_side.learn(shown)
        viewers_remaining = self._end_visits(viewers, shown, streams)
        study.end_step(agents.viewer, Day(viewers, slates, shown, creator_side.catalog), streams)
        departures = creator_side.end_step(streams.step)
        entries, requests = self._experiment.journal.take()
        return Step(
            number=streams.step,
            uploads=creator_side.take_uploads(),
            decisions=decisions,
            impressions=shown,
            departures=departures,
            cohort_rows=range(len(self._world.creators) * (streams.step == 1)),
            creators_remaining=creator_side.creators_remaining,
            active_viewers=len(viewers),
            pool_size=len(pool),
            slate_relevance=relevance(candidates, slates),
            best_relevance=relevance(candidates, candidates.items[:, : slates.shape[1]]),
            viewers_remaining=viewers_remaining,
            model_requests=requests,
            entries=entries,
            told_steps=creator_side.told_steps,
        )

    def _fork(self, step: int) -> None:
        for fork in self._experiment.forks:
            if fork.step == step:
                self._agents, self._creator_side.profiles = fork.change(self._agents), fork.profiles

    def _feed_back(self, shown: Impressions, step: int) -> None:
        watched, steps = shown.actions == Action.WATCH, np.full(len(shown.items), step)
        seconds = watched * shown.seconds
        self._recent.append(
            Feedback(shown.viewers, shown.items, watched, shown.positions, steps, seconds)
        )
        if isinstance(self._agents.ranker, Observer):
            self._agents.ranker.observe(self._recent[-1], self._creator_side.catalog)

    def _recommend(
        self, viewers: Ints, pool: Ints, reranker: Reranker | None, streams: Streams
    ) -> tuple[Candidates, Ints]:
        size, catalog = self._world.rules.slate_size, self._creator_side.catalog
        if self._creator_side.unlisted:
            pool = pool[~np.isin(pool, self._creator_side.unlisted)]

        def serve(viewers: Ints, ranker: Ranker, reranker: Reranker | None) -> Served:
            reranker = TopK(size) if reranker is None else reranker
            depth = max(min(reranker.depth, len(pool)), size)
            reserved = reranker.reserved(catalog) if isinstance(reranker, Reserving) else None
            best = self._retrieve(ranker, viewers, pool, depth, streams, reserved)
            return best, reranker.rerank(best, catalog, streams)

        if isinstance(ranker := self._agents.ranker, Arms):
            return ranker.serve(viewers, reranker, serve)
        return serve(viewers, ranker, reranker)

    def _visit(self, viewers: Ints, slates: Ints, pool: Ints, streams: Streams) -> Impressions:
        """The first slate, and whatever further pages and searches the viewers ask for."""
        model, catalog = self._agents.viewer, self._creator_side.catalog
        response = Response(slates, "")  # with no viewer active, both are empty
        if len(viewers):
            response = model.respond(viewers, slates, catalog, streams)
        pages = [self._viewer_side.show(viewers, slates, response, streams.step)]
        while response.wishes and isinstance(model, LivingViewers):
            viewers = np.array(sorted(response.wishes))
            slates = self._serve(viewers, [response.wishes[v] for v in viewers], pool, streams)
            response = model.go_on(viewers, slates, catalog, streams)
            pages.append(
                self._viewer_side.show(viewers, slates, response, streams.step, len(pages))
            )
        return Impressions.joined(pages)

    def _serve(
        self, viewers: Ints, queries: Sequence[str | None], pool: Ints, streams: Streams
    ) -> Ints:
        """Next pages are in the ranker's own order: a re-ranker counts on one turn a step."""
        slates = np.full((len(viewers), self._world.rules.slate_size), NO_ITEM)
        paging, creator_side = np.array([query is None for query in queries]), self._creator_side
        if paging.any():
            slates[paging] = self._recommend(viewers[paging], pool, None, streams)[1]
        if search := self._experiment.search:
            asked, shown = (
                [q for q in queries if q is not None],
                self._viewer_side.shown(viewers[~paging]),
            )
            slates[~paging] = search.results(
                asked, pool, creator_side.unlisted, shown, creator_side.catalog
            )
        return slates

    def _end_visits(self, viewers: Ints, shown: Impressions, streams: Streams) -> int | None:
        """Returns the viewers that remain, if any can leave or has left."""
        model, world = self._agents.viewer, self._world
        can_leave = False
        if isinstance(model, LivingViewers):
            can_leave = model.can_leave
            leavers = model.end_step(viewers, shown, self._creator_side.catalog, streams)
            self._viewer_side.depart(leavers)
            for viewer in leavers:
                viewer_id = world.sample.user_ids[viewer]
                self._experiment.journal.note("viewer_departures", viewer_id=viewer_id)
        remaining = len(self._viewer_side.remaining)
        return remaining if can_leave or remaining < len(world.viewers) else None
