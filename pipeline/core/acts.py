"""Builds a simulation from its acts: the first scenario of a lineage, and each fork of it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise
from typing import Any

from pipeline.core.components import Chosen, assemble, build_each
from pipeline.core.creators.protocol import Profile
from pipeline.core.creators.slow_thinking import profile_line
from pipeline.core.engine import Agents, Experiment, Fork, Simulation
from pipeline.core.setup import Setup
from pipeline.core.society.crowd import Crowd
from pipeline.core.society.options import CrowdOptions
from pipeline.core.state import declares_state, state_of
from pipeline.core.studies.registry import STUDIES
from pipeline.core.titles import Search
from pipeline.core.viewers.calibrated import CalibratedViewer


@dataclass(frozen=True)
class Act:
    step: int  # its first
    chosen: Chosen
    profiles: Mapping[str, Profile]
    viewer_profiles: Mapping[str, str] = field(default_factory=dict)


def stage(
    acts: Sequence[Act],
    setup: Setup,
    classes: Mapping[str, type],
    study: str | None = None,
    study_options: Mapping[str, Any] | None = None,
    recast: Callable[[Agents], Agents] = lambda agents: agents,
) -> Simulation:
    """`recast` may put stand-ins in the place of the first act's agents."""
    first, world = acts[0], setup.world
    agents = assemble(first.chosen, replace(setup, viewer_profiles=first.viewer_profiles), classes)
    _introduce_creators(first, setup)
    forks = [
        Fork(act.step, partial(_change, before, act, setup, classes), act.profiles)
        for before, act in pairwise(acts)
    ]
    experiment = Experiment(setup.journal, forks=forks)
    if first.chosen["viewer"][0] == "recagent":
        search = Search(world.sample, setup.embedder, world.rules.slate_size)
        experiment = replace(experiment, search=search)
    if study:
        entry = STUDIES[study]
        experiment = replace(
            experiment, study=entry.build(entry.options(**study_options or {}), setup)
        )
    return Simulation(world, first.profiles, recast(agents), setup.seed, experiment)


def _change(
    before: Act, act: Act, setup: Setup, classes: Mapping[str, type], agents: Agents
) -> Agents:
    """Creators and viewers keep what they carry. A changed part of the platform starts afresh."""
    changed = {role: new for role, new in act.chosen.items() if new != before.chosen[role]}
    if act.viewer_profiles != before.viewer_profiles:
        changed["viewer"] = act.chosen["viewer"]
    if act.profiles != before.profiles:
        _introduce_creators(act, setup)
    built = build_each(changed, replace(setup, viewer_profiles=act.viewer_profiles), classes)
    if isinstance(built.get("viewer"), CalibratedViewer):  # it would lose tastes that have moved
        built["viewer"] = Crowd(CrowdOptions(), setup)
    for role in built.keys() & {"creator", "viewer"}:
        if declares_state(old := getattr(agents, role)):
            for name, value in state_of(old).items():
                if name in (built[role].carries or ()):
                    setattr(built[role], name, value)
    return replace(agents, **built)


def _introduce_creators(act: Act, setup: Setup) -> None:
    world = setup.world
    if act.chosen["creator"][0] == "creagent":
        for creator_id, rate in zip(world.creator_ids, world.rates, strict=True):
            text = profile_line(act.profiles[creator_id])
            setup.journal.note(
                "agents",
                agent_id=creator_id,
                role="creator",
                name=None,
                profile=text,
                activity=rate,
            )
