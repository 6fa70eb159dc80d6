"""Today's platform: what a scenario in the fitted world takes over from, and is judged against."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from pipeline.errors import RunError
from pipeline.simulation.components import Chosen, assemble
from pipeline.simulation.creators.protocol import Profile
from pipeline.simulation.engine.journal import Journal
from pipeline.simulation.platform.rules import Rules
from pipeline.simulation.setup import Setup
from pipeline.world.fitted.response import Levels
from pipeline.world.fitted.simulation import FittedSimulation
from pipeline.world.fitted.world import FittedWorld


@dataclass(frozen=True)
class StatusQuo:
    chosen: Chosen  # none of which asks a language model
    rules: Rules  # with the cohort and the length of the run that it is for
    profiles: Mapping[str, Profile] = field(default_factory=dict)
    # Of each step, once known. Runs that have the same pilot may be handed one list.
    levels: list[Levels] = field(default_factory=list, compare=False)

    def simulation(
        self, world: FittedWorld, setup: Setup, classes: Mapping[str, type]
    ) -> FittedSimulation:
        if world.rules != self.rules:
            world = FittedWorld.of(world.data, world.fit, self.rules, world.seed)
        agents = assemble(self.chosen, replace(setup, world=world, journal=Journal()), classes)
        return FittedSimulation(world, self.profiles, agents, setup.seed)

    def pilot(
        self, world: FittedWorld, setup: Setup, classes: Mapping[str, type]
    ) -> Sequence[Levels]:
        """How everyone fares under it, on the same seed."""
        if not self.levels:
            try:
                simulation = self.simulation(world, setup, classes)
                self.levels[:] = [simulation.levels for _ in simulation]
            except RunError as error:
                raise RunError(f"The pilot run of its baseline failed: {error}") from error
        return self.levels
