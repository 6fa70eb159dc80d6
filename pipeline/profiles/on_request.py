"""What the profiles stage writes only for the scenarios that ask: viewers' profiles, and notes."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pipeline.core.individuals.notes import Record, write_notes
from pipeline.core.language import LanguageModel, NoAnswer
from pipeline.core.recagent.profiles import derive_viewer_profiles, history_of, title_lines
from pipeline.core.society.ties import community
from pipeline.core.world.cohort import Sample, World
from pipeline.settings.llm import NO_MODEL, LlmSettings
from pipeline.settings.model import Settings
from pipeline.settings.scenario import Scenario

Rows = list[dict[str, Any]]

_RECORD_ITEMS = 20  # the latest


@dataclass
class _Order:
    llm: LlmSettings = field(default_factory=LlmSettings)
    viewers: set[int] = field(default_factory=set)
    noted: set[tuple[str, int]] = field(default_factory=set)  # by role


def played_viewers(scenario: Scenario, world: World) -> list[int]:
    if scenario.viewer != "recagent":
        return []
    return [int(viewer) for viewer in community(world, scenario.viewer_options["agents"])]


def write_extra_profiles(
    settings: Settings, sample: Sample, open_model: Callable[[LlmSettings, int], LanguageModel]
) -> tuple[Rows, Rows]:
    """The rows of profiles.viewers and of profiles.expert_notes.

    `open_model` is also told how many requests there will be.
    """
    viewers, notes = [], []
    for label, order in _orders(settings, sample).items():
        model = open_model(order.llm, len(order.viewers) + len(order.noted))
        for profile in derive_viewer_profiles(sample, sorted(order.viewers), model):
            writer = order.llm.model if profile.written_by == "llm" else NO_MODEL
            viewers.append(vars(profile) | {"requested_model": label, "model": writer})
        noted = sorted(order.noted)
        records = [_record(sample, *agent) for agent in noted]
        for (role, _), record, reply in zip(
            noted, records, write_notes(records, model), strict=True
        ):
            known: dict[str, Any] = {
                "requested_model": label,
                "role": role,
                "agent_id": record.subject,
            }
            if isinstance(reply, NoAnswer):
                notes.append(
                    known | {"expert": None, "note": None, "fallback_reason": reply.reason}
                )
            else:
                notes += [
                    known | {"expert": expert, "note": note, "fallback_reason": None}
                    for expert, note in reply.items()
                ]
    return viewers, notes


def _orders(settings: Settings, sample: Sample) -> dict[str, _Order]:
    orders: dict[str, _Order] = defaultdict(_Order)
    for scenario in settings.scenarios.values():
        if not scenario.reads_extra_profiles or scenario.llm.model == NO_MODEL:
            continue
        world, order = World.draw(sample, scenario.simulation), orders[scenario.llm.label]
        order.llm, viewers = scenario.llm, played_viewers(scenario, world)
        order.viewers.update(viewers)
        if scenario.expert_notes:
            creators = world.creators.tolist() if scenario.reads_profiles else []
            order.noted.update(("viewer", viewer) for viewer in viewers)
            order.noted.update(("creator", creator) for creator in creators)
    return orders


def _record(sample: Sample, role: str, agent: int) -> Record:
    if role == "viewer":
        subject, verb, items = sample.user_ids[agent], "Commented on", history_of(sample, agent)
    else:
        subject, verb = sample.creator_ids[agent], "Made"
        items = np.flatnonzero(sample.item_creators == agent)
    lines = title_lines(sample, items[-_RECORD_ITEMS:])
    return Record(subject, [f"{verb} {line.removeprefix('- ')}" for line in lines])
