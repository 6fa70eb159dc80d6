"""Builds a simulation from its phases: the first scenario of a lineage, and each fork of it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from pipeline.agents.creators.slow_thinking import profile_line
from pipeline.agents.recagent.studies.registry import STUDIES
from pipeline.simulation.components import Chosen, assemble, build_each
from pipeline.simulation.creators.protocol import NO_PROFILE, Profile
from pipeline.simulation.engine.arms import Arms, treated_viewers
from pipeline.simulation.engine.simulation import Agents, Experiment, Fork, Simulation
from pipeline.simulation.engine.state import declares_state, state_of
from pipeline.simulation.setup import Setup
from pipeline.simulation.society.crowd import Crowd
from pipeline.simulation.society.options import CrowdOptions
from pipeline.simulation.viewers.calibrated import CalibratedViewer
from pipeline.simulation.viewers.titles import Search
from pipeline.world.fitted.simulation import FittedSimulation
from pipeline.world.fitted.status_quo import StatusQuo
from pipeline.world.fitted.world import FittedWorld


@dataclass(frozen=True)
class Phase:
    step: int  # its first
    chosen: Chosen
    profiles: Mapping[str, Profile]
    viewer_profiles: Mapping[str, str] = field(default_factory=dict)
    treatment: Chosen = field(default_factory=dict)  # a ranker and a re-ranker on an A/B test
    rollout: float = 0.0  # the share of viewers that they serve


def build_simulation(
    phases: Sequence[Phase],
    setup: Setup,
    classes: Mapping[str, type],
    study: str | None = None,
    study_options: Mapping[str, Any] | None = None,
    substitute: Callable[[Agents], Agents] = lambda agents: agents,
    status_quo: StatusQuo | None = None,
) -> Simulation:
    """`substitute` may put stand-ins in the place of the first phase's agents.

    In the fitted world, a run with no `status_quo` is today's platform itself.
    """
    if status_quo:
        phases = _warmed_up(phases, status_quo.chosen["ranker"], setup.world.rules.warmup_steps)
    first, world = phases[0], setup.world
    agents = assemble(first.chosen, replace(setup, viewer_profiles=first.viewer_profiles), classes)
    _introduce_creators(first, setup)
    forks = [
        Fork(phase.step, partial(_change, before, phase, setup, classes), phase.profiles)
        for before, phase in pairwise(phases)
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
    arguments = (world, first.profiles, substitute(agents), setup.seed, experiment)
    if not isinstance(world, FittedWorld):
        return Simulation(*arguments)
    pilot = partial(status_quo.pilot, world, setup, classes) if status_quo else None
    return FittedSimulation(*arguments, status_quo=pilot)


def _warmed_up(
    phases: Sequence[Phase], ranker: tuple[str, Mapping[str, Any]], steps: int
) -> list[Phase]:
    """Today's ranker serves the warm-up, and the run's own takes over with its feedback."""
    early = [phase for phase in phases if phase.step <= steps]
    later = [phase for phase in phases if phase.step > steps]
    if early and not (later and later[0].step == steps + 1):
        later.insert(0, replace(early[-1], step=steps + 1))
    return [*(replace(p, chosen={**p.chosen, "ranker": ranker}) for p in early), *later]


def _change(
    before: Phase, phase: Phase, setup: Setup, classes: Mapping[str, type], agents: Agents
) -> Agents:
    """Creators and viewers keep what they carry. A changed part of the platform starts afresh."""
    changed = {role: new for role, new in phase.chosen.items() if new != before.chosen[role]}
    if phase.viewer_profiles != before.viewer_profiles:
        changed["viewer"] = phase.chosen["viewer"]
    if phase.profiles != before.profiles:
        _introduce_creators(phase, setup)
    built = build_each(changed, replace(setup, viewer_profiles=phase.viewer_profiles), classes)
    if isinstance(built.get("viewer"), CalibratedViewer):  # it would lose tastes that have moved
        built["viewer"] = Crowd(CrowdOptions(), setup)
    for role in built.keys() & {"creator", "viewer"}:
        if declares_state(old := getattr(agents, role)):
            for name, value in state_of(old).items():
                if name in (built[role].carries or ()):
                    setattr(built[role], name, value)
    agents = replace(agents, **built)
    if phase.treatment:
        return replace(agents, ranker=_arms(phase, setup, classes, agents, "ranker" in built))
    return agents


def _arms(
    phase: Phase, setup: Setup, classes: Mapping[str, type], agents: Agents, is_control_new: bool
) -> Arms:
    world = setup.world
    is_treated = treated_viewers(world, setup.seed, phase.rollout)
    own = dict(phase.treatment)
    if own["ranker"] == phase.chosen["ranker"]:
        del own["ranker"]
    arm = replace(world, viewers=np.flatnonzero(is_treated))
    built = build_each(own, replace(setup, world=arm), classes)

    def is_due(step: int) -> bool:
        is_regular = (step - 1) % world.rules.retrain_every == 0
        return is_regular or (is_control_new and step == phase.step)

    treatment = built.get("ranker", agents.ranker)
    return Arms(agents.ranker, treatment, built["reranker"], is_treated, is_due)


def _introduce_creators(phase: Phase, setup: Setup) -> None:
    world = setup.world
    if phase.chosen["creator"][0] == "creagent":
        for creator_id, rate in zip(world.creator_ids, world.rates, strict=True):
            text = profile_line(phase.profiles.get(creator_id, NO_PROFILE))
            setup.journal.note(
                "agents",
                agent_id=creator_id,
                role="creator",
                name=None,
                profile=text,
                activity=rate,
            )
