"""From a simulated run to training examples: each decision, with what its item later earned."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from pipeline.agents.creators.creagent import CreAgent, unwritten
from pipeline.agents.creators.slow_thinking import Pick, SlowThinking
from pipeline.agents.language import LanguageModel
from pipeline.agents.memory.feedback import utility
from pipeline.agents.prompts.wording import OURS, Wording
from pipeline.simulation.creators.protocol import Creation, CreatorView, OwnItem
from pipeline.simulation.engine.events import Step, Upload
from pipeline.simulation.viewers.protocol import Action


@dataclass(frozen=True)
class Experience:
    creator: int
    picks: tuple[Pick, ...]  # the choices that the model was asked
    utility: float  # over the item's life, or as much of it as the run held


class Recorder:
    """A `creagent` policy for one run that thinks slowly, notes its picks, and writes nothing."""

    def __init__(
        self, options: CreAgent.Options, model: LanguageModel, wording: Wording = OURS
    ) -> None:
        self._exposure_weight = options.exposure_weight
        self._thinking = SlowThinking(options.exposure_weight, model, wording)
        self._picks: list[tuple[Pick, ...]] = []

    def create(self, views: Sequence[CreatorView]) -> list[Creation]:
        thoughts = self._thinking.decide(views)
        self._picks.extend(thought.picks for thought in thoughts)
        return list(map(unwritten, views, thoughts))

    def experiences(self, steps: Iterable[Step]) -> list[Experience]:
        """`steps` is the run whose creators this is. A decision that fell back is left out."""
        made: list[Upload] = []
        exposures: dict[int, list[int]] = defaultdict(list)
        watches: dict[int, list[int]] = defaultdict(list)
        for step in steps:
            by_id = {upload.content.item_id: upload for upload in step.uploads}
            made.extend(by_id[decision.item_id] for decision in step.decisions)
            items, actions = step.impressions.items, step.impressions.actions
            shown = Counter(items.tolist())
            watched = Counter(items[actions == Action.WATCH].tolist())
            for item in (each.item for each in made if len(watches[each.item]) < step.told_steps):
                exposures[item].append(shown[item])
                watches[item].append(watched[item])
        return [
            Experience(
                upload.creator, picks, self._earned(exposures[upload.item], watches[upload.item])
            )
            for upload, picks in zip(made, self._picks, strict=True)
            if picks
        ]

    def _earned(self, exposures: Sequence[int], watches: Sequence[int]) -> float:
        item = OwnItem("", "", "", exposures=tuple(exposures), watches=tuple(watches))
        return utility(item, self._exposure_weight) or 0.0


def advantages(experiences: Sequence[Experience]) -> list[float]:
    """Each utility as a z-score among its creator's, so that a large creator counts no more."""
    utilities = np.array([experience.utility for experience in experiences])
    creators = np.array([experience.creator for experience in experiences])
    scores = np.zeros(len(experiences))
    for creator in np.unique(creators):
        own = utilities[creators == creator]
        if np.ptp(own):
            scores[creators == creator] = (own - own.mean()) / own.std()
    return [float(score) for score in scores]
