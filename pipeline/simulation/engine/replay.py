"""Rebuilds what the agents of a logged run knew when they decided."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pipeline.agents.viewers.distilled import ViewerLog
from pipeline.simulation.arrays import Flags, Ints
from pipeline.simulation.creators.choice import Observation
from pipeline.simulation.creators.protocol import LLM, Creation, CreatorView
from pipeline.simulation.engine.events import Impressions
from pipeline.simulation.platform.cohort import World
from pipeline.simulation.platform.information import NoSignal
from pipeline.simulation.platform.paper import PaperCreatorSide
from pipeline.simulation.streams import Streams
from pipeline.world.fitted.creator_side import FittedCreatorSide
from pipeline.world.fitted.world import FittedWorld


@dataclass(frozen=True)
class RunLog:
    creations: Mapping[int, Sequence[tuple[str, Creation]]]  # by step, each with its creator's id
    steps: Ints  # this and the rest: by impression
    viewers: Ints
    positions: Ints
    items: Ints
    actions: Ints
    by_llm: Flags


def replay(world: World, seed: int, log: RunLog) -> tuple[list[Observation], ViewerLog]:
    """The decisions that a language model made; fallbacks teach nothing about it."""
    supply = (
        FittedCreatorSide(world, {})
        if isinstance(world, FittedWorld)
        else PaperCreatorSide(world, {})
    )
    numbers = {id_: number for number, id_ in enumerate(world.sample.creator_ids)}
    creators = _LoggedCreators(log)
    columns = (log.viewers, log.positions, log.items, log.actions)
    for step in range(1, world.rules.steps + 1):
        uploaders = [numbers[id_] for id_, _ in log.creations.get(step, ())]
        supply.make(uploaders, creators, NoSignal(), Streams(seed, step))
        supply.pool(step)
        viewers, positions, items, actions = (column[log.steps == step] for column in columns)
        supply.learn(Impressions(viewers, positions, items, actions, LLM, {}))
    viewers, positions, items, actions = (column[log.by_llm] for column in columns)
    return creators.observations, ViewerLog(viewers, items, positions, actions, supply.catalog)


class _LoggedCreators:
    def __init__(self, log: RunLog) -> None:
        self._creations = (made for step in log.creations.values() for _, made in step)
        self.observations: list[Observation] = []

    def create(self, views: Sequence[CreatorView]) -> list[Creation]:
        made = [next(self._creations) for _ in views]
        self.observations += [
            Observation(
                view.creator_id, view.genres, view.items, creation.genre, creation.expected_pace
            )
            for view, creation in zip(views, made, strict=True)
            if creation.decided_by == LLM
        ]
        return made
