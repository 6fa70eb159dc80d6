"""The information cocoon: do slates narrow as the recommender learns?"""

import numpy as np

from pipeline.agents.recagent.agents import RecAgents
from pipeline.settings.options import Options as BaseOptions
from pipeline.simulation.arrays import NO_ITEM
from pipeline.simulation.engine.study import Day, Study
from pipeline.simulation.setup import Setup
from pipeline.simulation.streams import Streams
from pipeline.simulation.viewers.protocol import ViewerModel


class Cocoon(Study):
    """Notes whole slates, since impressions stop where a viewer left."""

    class Options(BaseOptions):
        pass

    def __init__(self, options: Options, setup: Setup) -> None:
        self._sample, self._journal = setup.world.sample, setup.journal

    def end_step(self, viewers: ViewerModel, day: Day, streams: Streams) -> None:
        names = np.array(self._sample.genres, object)
        is_subject = (day.slates != NO_ITEM).any(axis=1)
        if isinstance(viewers, RecAgents):
            is_subject &= np.isin(day.viewers, viewers.cast.members)
        slates = day.slates[is_subject]
        rows = zip(
            day.viewers[is_subject].tolist(),
            names[day.catalog.genres[slates]].tolist(),
            (slates != NO_ITEM).sum(axis=1).tolist(),
            strict=True,
        )
        for viewer, genres, size in rows:
            self._journal.note(
                "slates", viewer_id=self._sample.user_ids[viewer], genres=genres[:size]
            )
