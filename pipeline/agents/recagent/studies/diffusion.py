"""Diffusion: a few viewers learn of a premiere that the recommender will never show."""

from pydantic import Field

from pipeline.agents.prompts import studies as prompts
from pipeline.agents.prompts.formats import TITLE_LENGTH, plain
from pipeline.agents.recagent.studies.questions import Question, put, recagents
from pipeline.settings.options import Options as BaseOptions
from pipeline.simulation.creators.protocol import Creation
from pipeline.simulation.engine.study import Day, Study
from pipeline.simulation.setup import Setup
from pipeline.simulation.streams import Streams
from pipeline.simulation.viewers.protocol import ViewerModel

PLANTED = "planted"


class Diffusion(Study):
    class Options(BaseOptions):
        title: str = Field(
            "Zephyra",
            pattern=r"^\w[\w ]{2,38}\w$",
            description="The premiere's title. A mention counts as knowing of it, so choose a word"
            " that nothing else holds.",
        )
        premiere_step: int = Field(8, ge=1, description="When it appears, under the first creator.")
        told: int = Field(
            1, ge=1, description="Agents that learn of it at step 1, and wish to tell friends."
        )

    def __init__(self, options: Options, setup: Setup) -> None:
        self._options, self._setup = options, setup
        self._title = plain(options.title, TITLE_LENGTH)

    def begin_step(self, viewers: ViewerModel, streams: Streams) -> Creation | None:
        cast, options, world = recagents(viewers).cast, self._options, self._setup.world
        if streams.step == 1:
            news = self._setup.wording.studies.PREMIERE.format(
                title=self._title, step=options.premiere_step
            )
            for viewer in streams.stream("told").permutation(cast.members)[: options.told].tolist():
                cast.memory.plant(cast.turn(viewer, streams, "told"), news)
                self._setup.journal.note(
                    "messages",
                    sender_id=None,
                    recipient_id=cast.ids[viewer],
                    kind=PLANTED,
                    text=news,
                )
                if not cast.memory.streams.held(cast.ids[viewer]):  # it has no memory to plant in
                    cast.deliver(viewer, news)
        if streams.step != options.premiere_step:
            return None
        genres = world.sample.item_genres[world.sample.item_creators == world.creators[0]]
        return Creation(world.sample.genres[genres[-1]], self._title, PLANTED, PLANTED)

    def end_step(self, viewers: ViewerModel, day: Day, streams: Streams) -> None:
        agents, text = (
            recagents(viewers),
            self._setup.wording.studies.KNOWS.format(title=self._title),
        )
        questions = [
            Question(viewer, "knows", text, (prompts.YES, prompts.NO), text, evidence=self._title)
            for viewer in agents.cast.present
        ]
        put(questions, agents, self._setup, streams)
