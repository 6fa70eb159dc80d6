"""What the suites share."""

from collections.abc import Mapping
from typing import Any, ClassVar

from pipeline.conformance.worlds import small_world
from pipeline.simulation.components import build, guarded
from pipeline.simulation.platform.cohort import World
from pipeline.simulation.setup import Setup


class Suite:
    """Set `component` in a subclass whose name starts with Test, and pytest runs the suite."""

    role: ClassVar[str]
    component: ClassVar[str | type]  # your class, or the name of a built-in one
    options: ClassVar[Mapping[str, Any]] = {}

    def build(self, world: World | None = None, seed: int = 0, **options: Any) -> Any:
        setup = Setup(world or small_world(), seed)
        return build(self.role, self.component, {**self.options, **options}, setup)

    def build_guarded(self) -> Any:
        """As a run holds it: a user's class is checked at each call."""
        if isinstance(self.component, str):
            return self.build()
        name, setup = self.component.__name__, Setup(small_world(), 0)
        return guarded(self.role, self.component, name, self.options, setup)
