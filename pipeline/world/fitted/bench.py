"""Short runs that are made to fit something, and are not kept."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from pipeline.simulation.components import Chosen
from pipeline.simulation.engine.phases import Phase, build_simulation
from pipeline.simulation.setup import Setup
from pipeline.world.fitted.simulation import FittedSimulation
from pipeline.world.fitted.world import FittedWorld


@dataclass(frozen=True)
class Bench:
    setup_for: Callable[[FittedWorld], Setup] = lambda world: Setup(world, world.seed)
    classes: Mapping[str, type] = field(default_factory=dict)  # the user's
    after_step: Callable[[], None] = lambda: None

    def simulation(
        self, world: FittedWorld, phases: Sequence[Phase], today: Chosen | None = None
    ) -> FittedSimulation:
        built = build_simulation(phases, self.setup_for(world), self.classes, today=today)
        assert isinstance(built, FittedSimulation)
        return built
