"""`recagent` viewers, in a crowd of `calibrated` ones."""

from typing import Any

import numpy as np

from pipeline.agents.language import NoAnswer
from pipeline.agents.prompts import recagent as prompts
from pipeline.agents.recagent.browsing import Visit, described, page_form, watches_in, write_queries
from pipeline.agents.recagent.cast import Cast
from pipeline.agents.recagent.options import RecAgentOptions
from pipeline.agents.recagent.talk import Talk
from pipeline.simulation.arrays import Ints
from pipeline.simulation.creators.protocol import FALLBACK, LLM
from pipeline.simulation.engine.events import Impressions
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.setup import Setup
from pipeline.simulation.society.crowd import Crowd
from pipeline.simulation.streams import Streams
from pipeline.simulation.viewers.protocol import Action, Response
from pipeline.simulation.viewers.titles import Titles


class RecAgents(Crowd):
    carries = ("lives", "memories")

    def __init__(self, options: RecAgentOptions, setup: Setup) -> None:
        self.cast = cast = Cast(options, setup)
        super().__init__(options, setup, [cast.members])
        self.talk = Talk(cast, self.contacts, setup, options.introductions)
        self.titles = Titles(setup.world.sample)
        self._pages, self._model, self._journal = options.pages, setup.model, setup.journal
        self._visits: dict[int, Visit] = {}  # of this step
        for viewer, name in cast.names.items():
            self._journal.note(
                "agents",
                agent_id=cast.ids[viewer],
                role="viewer",
                name=name,
                profile=cast.profiles[viewer],
                activity=self.activity[viewer],
            )

    @property
    def memories(self) -> dict[str, Any]:
        return self.cast.save()

    @memories.setter
    def memories(self, state: dict[str, Any]) -> None:
        self.cast.restore(state)

    def respond(self, viewers: Ints, slates: Ints, catalog: Catalog, streams: Streams) -> Response:
        cast = self.cast
        for viewer in viewers[np.isin(viewers, cast.members)].tolist():
            heard, cast.inboxes[viewer] = cast.inboxes[viewer], []
            self._visits[viewer] = Visit(viewer, cast.turn(viewer, streams, "visit"), heard)
        visits = list(self._visits.values())
        cast.memory.observe([(visit.turn, text) for visit in visits for text in visit.heard])
        cast.memory.plans.update([visit.turn for visit in visits])
        return self.go_on(viewers, slates, catalog, streams)

    def go_on(self, viewers: Ints, slates: Ints, catalog: Catalog, streams: Streams) -> Response:
        # The crowd decides for itself, and for an agent whose model gives no valid reply.
        actions = super().respond(viewers, slates, catalog, streams).actions
        deciders = np.where(np.isin(viewers, list(self._visits)), LLM, "calibrated")
        pages = {
            row: (
                self._visits[int(viewers[row])],
                described(slates[row], self.titles, catalog, self.cast.wording),
            )
            for row in np.flatnonzero(deciders == LLM).tolist()
        }
        fallbacks, onward = {}, {}
        for row, answer in self._read(pages).items():
            visit, items = pages[row]
            if isinstance(answer, NoAnswer):
                deciders[row], fallbacks[visit.viewer] = FALLBACK, answer.reason
            else:
                watches = watches_in(answer, len(items))
                actions[row, : len(items)] = np.where(watches, Action.WATCH, Action.SKIP)
                onward[visit.viewer] = answer.get(prompts.ONWARD.name)
        for row, (visit, items) in pages.items():
            self._look_back(visit, items, actions[row, : len(items)])
        searching = [self._visits[v] for v, wish in onward.items() if wish == prompts.SEARCH]
        wishes: dict[int, str | None] = dict(write_queries(searching, self._model))
        wishes |= {viewer: None for viewer, wish in onward.items() if wish == prompts.NEXT_PAGE}
        for viewer, query in wishes.items():
            self._visits[viewer].query = query
        return Response(actions, LLM, fallbacks, deciders, wishes)

    def end_step(
        self, viewers: Ints, shown: Impressions, catalog: Catalog, streams: Streams
    ) -> Ints:
        visits, self._visits = list(self._visits.values()), {}
        done = [(visit.turn, text) for visit in visits for text in visit.observations]
        self.cast.memory.observe(done + self.talk.after(visits, streams))
        self.cast.memory.streams.rest([visit.turn for visit in visits])
        leavers = super().end_step(viewers, shown, catalog, streams)
        self.cast.gone += leavers[np.isin(leavers, self.cast.members)].tolist()
        return leavers

    def _read(
        self, pages: dict[int, tuple[Visit, list[str]]]
    ) -> dict[int, dict[str, str] | NoAnswer]:
        """A visit recalls once, at its first page, so that its prompts share their opening."""
        arriving = [(visit, items) for visit, items in pages.values() if not visit.pages]
        queries = [(visit.turn, " ".join([*visit.heard, *items])) for visit, items in arriving]
        for (visit, _), lines in zip(arriving, self.cast.memory.contexts(queries), strict=True):
            visit.context = lines
        forms = {
            row: page_form(visit, items, is_last=visit.pages + 1 == self._pages)
            for row, (visit, items) in pages.items()
            if items
        }
        return dict(zip(forms, self._model.fill(list(forms.values())), strict=True))

    def _look_back(self, visit: Visit, items: list[str], actions: Ints) -> None:
        is_watched = (actions == Action.WATCH) & ((actions == Action.LEAVE).cumsum() == 0)
        visit.watched += [items[slot] for slot in np.flatnonzero(is_watched)]
        visit.pages += 1
        if visit.query is not None:
            visit.queries.append(visit.query)
            self._journal.note(
                "searches",
                viewer_id=visit.turn.agent_id,
                page=visit.pages,
                query=visit.query,
                results=len(items),
                watches=int(is_watched.sum()),
            )
