"""The memory ablation's quiz, at the last step: what did you watch?"""

from collections.abc import Iterator

import numpy as np
from pydantic import Field

from pipeline.agents.prompts import studies as prompts
from pipeline.agents.recagent.profiles import history_of
from pipeline.agents.recagent.studies.questions import Question, put, recagents
from pipeline.settings.options import Options as BaseOptions
from pipeline.simulation.engine.study import Day, Study
from pipeline.simulation.setup import Setup
from pipeline.simulation.streams import Streams
from pipeline.simulation.viewers.protocol import Action, ViewerModel


class Recall(Study):
    """A `recall` question lists one title that the viewer watched. A `foil` lists none."""

    class Options(BaseOptions):
        questions: int = Field(
            5, ge=1, le=100, description="Questions of each kind, for each agent."
        )
        titles: int = Field(
            3, ge=1, le=10, description='Titles in a question, besides "none of these".'
        )

    carries = ("_watched",)

    def __init__(self, options: Options, setup: Setup) -> None:
        self._options, self._setup = options, setup
        self._watched: dict[int, list[int]] = {}

    def end_step(self, viewers: ViewerModel, day: Day, streams: Streams) -> None:
        agents, shown, sample = recagents(viewers), day.shown, self._setup.world.sample
        for viewer in agents.cast.present:
            own = shown.items[(shown.viewers == viewer) & (shown.actions == Action.WATCH)]
            self._watched.setdefault(viewer, []).extend(own.tolist())
        if streams.step < self._setup.world.rules.steps:
            return
        titles = [agents.titles.title(item, day.catalog) for item in range(len(day.catalog))]
        # From the same creators, so that a title's style gives nothing away.
        alike = np.flatnonzero(np.isin(day.catalog.creators, self._setup.world.creators))
        questions: list[Question] = []
        for viewer in agents.cast.present:
            watched = {titles[item] for item in self._watched[viewer]}
            real = {titles[item] for item in history_of(sample, viewer)}
            others = {titles[item] for item in alike} - watched - real - {prompts.NONE_OF_THEM}
            draws = streams.stream("quiz", viewer)
            questions += self._quiz(viewer, sorted(watched), sorted(others), draws)
        put(questions, agents, self._setup, streams)

    def _quiz(
        self, viewer: int, watched: list[str], others: list[str], rng: np.random.Generator
    ) -> Iterator[Question]:
        count, size = self._options.questions, self._options.titles
        truths: list[str | None] = [watched[i] for i in rng.permutation(len(watched))[:count]]
        for truth in [*truths, *[None] * count] if len(others) >= size else ():
            titles = [others[index] for index in rng.choice(len(others), size, replace=False)]
            if truth:
                titles[rng.integers(size)] = truth
            yield Question(
                viewer,
                "recall" if truth else "foil",
                self._setup.wording.studies.WHICH_WATCHED,
                (*titles, prompts.NONE_OF_THEM),
                cue=" ".join(titles),
                truth=truth or prompts.NONE_OF_THEM,
                evidence=truth,
            )
