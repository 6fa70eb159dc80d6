"""What the profiles stage writes only for the scenarios that ask: viewers' profiles, and notes."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pipeline.agents.language import LanguageModel, NoAnswer
from pipeline.agents.notes import Record, write_notes
from pipeline.agents.prompts.wording import Wording
from pipeline.agents.recagent.profiles import derive_viewer_profiles, history_of, title_lines
from pipeline.llm.settings import NO_MODEL, LlmSettings
from pipeline.profiles.evidence import profiled_creators
from pipeline.settings.model import Settings
from pipeline.settings.scenario import Scenario
from pipeline.simulation.platform.cohort import World
from pipeline.simulation.platform.sample import Sample
from pipeline.simulation.runs.worlds import Worlds
from pipeline.simulation.society.ties import community

Rows = list[dict[str, Any]]

_RECORD_ITEMS = 20  # the latest


@dataclass
class _Order:
    llm: LlmSettings = field(default_factory=LlmSettings)
    viewers: set[int] = field(default_factory=set)
    noted: dict[tuple[str, str], Record] = field(default_factory=dict)  # by role and id


def played_viewers(scenario: Scenario, world: World) -> list[int]:
    if scenario.viewer != "recagent":
        return []
    return [int(viewer) for viewer in community(world, scenario.viewer_options["agents"])]


def write_extra_profiles(
    settings: Settings,
    worlds: Worlds,
    open_model: Callable[[LlmSettings, int], LanguageModel],
    wording: Wording,
) -> tuple[Rows, Rows]:
    """The rows of profiles.viewers and of profiles.expert_notes.

    `open_model` is also told how many requests there will be.
    """
    viewers, notes, sample = [], [], worlds.sample
    for label, order in _orders(settings, worlds, wording).items():
        model = open_model(order.llm, len(order.viewers) + len(order.noted))
        for profile in derive_viewer_profiles(sample, sorted(order.viewers), model, wording):
            writer = order.llm.model if profile.written_by == "llm" else NO_MODEL
            viewers.append(vars(profile) | {"requested_model": label, "model": writer})
        noted = sorted(order.noted, key=lambda agent: order.noted[agent].seed_name or agent[1])
        records = [order.noted[agent] for agent in noted]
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


def _orders(settings: Settings, worlds: Worlds, wording: Wording) -> dict[str, _Order]:
    orders: dict[str, _Order] = defaultdict(_Order)
    for scenario in settings.scenarios.values():
        if not scenario.reads_extra_profiles or scenario.llm.model == NO_MODEL:
            continue
        order = orders[scenario.llm.label]
        order.llm = scenario.llm
        for world in worlds.each(scenario.simulation, scenario.simulation.seeds):
            viewers = played_viewers(scenario, world)
            order.viewers.update(viewers)
            if scenario.expert_notes:
                creators = profiled_creators(world) if scenario.reads_profiles else []
                records = [
                    ("creator", _record(world.sample, "creator", one, wording)) for one in creators
                ]
                records += [
                    ("viewer", _record(worlds.sample, "viewer", one, wording)) for one in viewers
                ]
                order.noted |= {(role, record.subject): record for role, record in records}
    return orders


def _record(sample: Sample, role: str, agent: int, wording: Wording) -> Record:
    if role == "viewer":
        subject, verb, items = sample.user_ids[agent], "Commented on", history_of(sample, agent)
    else:
        subject, verb = sample.creator_ids[agent], "Made"
        items = np.flatnonzero(sample.item_creators == agent)
    lines = title_lines(sample, items[-_RECORD_ITEMS:], wording)
    seed_name = f"viewer {agent}" if role == "viewer" else None
    return Record(
        subject,
        [f"{verb} {line.removeprefix('- ')}" for line in lines],
        seed_name=seed_name,
        wording=wording,
    )
