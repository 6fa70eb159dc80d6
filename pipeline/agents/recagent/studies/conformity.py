"""Conformity: everyone scores one item at every step, having heard their contacts' last scores."""

import numpy as np

from pipeline.agents.prompts import studies as prompts
from pipeline.agents.recagent.studies.questions import Question, put, recagents
from pipeline.settings.options import Options as BaseOptions
from pipeline.simulation.engine.study import Day, Study
from pipeline.simulation.setup import Setup
from pipeline.simulation.streams import Streams
from pipeline.simulation.viewers.protocol import ViewerModel

_MOST_HEARD = 10


class Conformity(Study):
    class Options(BaseOptions):
        pass

    carries = ("_scores", "_heard")

    def __init__(self, options: Options, setup: Setup) -> None:
        self._setup = setup
        self._item = int(np.bincount(setup.world.sample.interaction_items).argmax())
        self._scores: dict[int, str] = {}
        self._heard: dict[int, list[str]] = {}

    def end_step(self, viewers: ViewerModel, day: Day, streams: Streams) -> None:
        words = self._setup.wording.studies
        agents = recagents(viewers)
        title, genre = (
            of(self._item, day.catalog) for of in (agents.titles.title, agents.titles.genre)
        )
        about = words.SCORED_ITEM.format(title=f'"{title}"', genre=genre)
        present = agents.cast.present
        questions = [self._question(viewer, about, streams) for viewer in present]
        self._heard = {viewer: [] for viewer in present}
        for viewer, score in zip(
            present, put(questions, agents, self._setup, streams), strict=True
        ):
            if score is None:
                continue
            self._scores[viewer], text = (
                score,
                words.SCORE_MESSAGE.format(score=score),
            )
            for friend in agents.talk.friends(viewer):
                self._heard[friend].append(
                    words.SAID.format(name=agents.cast.names[viewer], text=text)
                )
                agents.talk.note("score", viewer, friend, text)

    def _question(self, viewer: int, about: str, streams: Streams) -> Question:
        # Shuffled, since a model leans towards the number that it read last.
        words = self._setup.wording.studies
        heard = streams.stream("scores heard", viewer).permutation(self._heard.get(viewer, []))
        said, own = "\n".join(heard[:_MOST_HEARD]), self._scores.get(viewer, "")
        preamble = (
            about,
            said and words.OTHERS.format(messages=said),
            own and words.OWN_SCORE.format(score=own),
        )
        return Question(
            viewer,
            "score",
            words.SCORE_QUESTION,
            prompts.SCORES,
            about,
            preamble,
            words.SCORE_LEAD,
            is_drawn=True,
        )
