"""A visit to the site: pages of items, and searches."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from pipeline.agents.language import Blank, Form, LanguageModel, NoAnswer
from pipeline.agents.memory.turn import Turn
from pipeline.agents.prompts import recagent as prompts
from pipeline.agents.prompts.formats import plain
from pipeline.agents.prompts.wording import Wording
from pipeline.agents.recagent.cast import heard_line
from pipeline.simulation.arrays import NO_ITEM, Ints
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.viewers.titles import Titles


@dataclass
class Visit:
    viewer: int
    turn: Turn
    heard: list[str]  # since the last visit
    context: list[str] = field(default_factory=list)  # what it recalls and plans
    pages: int = 0
    query: str | None = None  # that the next page answers
    queries: list[str] = field(default_factory=list)
    watched: list[str] = field(default_factory=list)

    @property
    def lines(self) -> list[str]:
        wording = self.turn.wording
        day = wording.memory.DAY.format(step=self.turn.step)
        return [*self.context, day, heard_line(self.heard, wording)]

    @property
    def observations(self) -> list[str]:
        """One for each item, so that each can be found, reinforced and forgotten by itself."""
        wording = self.turn.wording
        searched = [wording.recagent.SEARCHED.format(query=f'"{query}"') for query in self.queries]
        watched = [wording.recagent.WATCHED.format(item=item) for item in self.watched]
        return searched + (watched or [wording.recagent.WATCHED_NOTHING])


def described(slate: Ints, titles: Titles, catalog: Catalog, wording: Wording) -> list[str]:
    return [
        wording.recagent.ITEM.format(
            title=f'"{titles.title(i, catalog)}"', genre=titles.genre(i, catalog)
        )
        for i in slate.tolist()
        if i != NO_ITEM
    ]


def page_form(visit: Visit, items: Sequence[str], *, is_last: bool) -> Form:
    wording = visit.turn.wording
    blanks = [
        Blank(
            prompts.BLANK_NAME.format(position=position),
            options=(prompts.WATCH, prompts.SKIP),
            question=item,
            lead=wording.recagent.LEAD,
        )
        for position, item in enumerate(items, 1)
    ]
    source = (
        wording.recagent.RESULTS.format(query=f'"{visit.query}"')
        if visit.query
        else wording.recagent.FEED
    )
    return visit.turn.form(
        "page", [*visit.lines, source], *blanks, *[wording.recagent.ONWARD] * (not is_last)
    )


def watches_in(answer: dict[str, str], count: int) -> list[bool]:
    names = (prompts.BLANK_NAME.format(position=slot + 1) for slot in range(count))
    return [answer[name] == prompts.WATCH for name in names]


def write_queries(visits: Sequence[Visit], model: LanguageModel) -> dict[int, str]:
    forms = [
        visit.turn.form("search", visit.lines, visit.turn.wording.recagent.QUERY)
        for visit in visits
    ]
    return {
        visit.viewer: plain(answer[prompts.QUERY.name], prompts.QUERY_LENGTH)
        for visit, answer in zip(visits, model.fill(forms), strict=True)
        if not isinstance(answer, NoAnswer)
    }
