"""The `[simulation]` and `[execution]` tables."""

from typing import Any, Literal

from pydantic import Field

from pipeline.settings.options import Options
from pipeline.simulation.platform.rules import PaperRules, Rules
from pipeline.world.settings import FittedRules

WORLDS: dict[str, type[Rules]] = {"fitted": FittedRules, "paper": PaperRules}


class SimulationSettings(FittedRules, PaperRules):
    """The file's own table, which may hold keys for scenarios in either world."""

    world: Literal["paper", "fitted"] = Field(
        default="fitted", description=Rules.model_fields["world"].description
    )
    # The paper's world allows 0 for these.
    warmup_steps: int = Field(
        default=10, ge=0, description=Rules.model_fields["warmup_steps"].description
    )
    max_item_age: int = Field(
        default=180, ge=0, description=Rules.model_fields["max_item_age"].description
    )


def rules_of(table: dict[str, Any]) -> Rules:
    """Validate a scenario's keys as those of its own world, and leave out the other world's."""
    own = WORLDS.get(str(table.get("world")), FittedRules)
    others = SimulationSettings.model_fields.keys() - own.model_fields.keys()
    return own.model_validate({key: value for key, value in table.items() if key not in others})


class ExecutionSettings(Options):
    workers: int | None = Field(
        default=None,
        ge=1,
        description="Processes that simulate at once. Unset, as cores and memory allow.",
    )
    dask_scheduler: str | None = Field(
        default=None,
        min_length=1,
        description="A Dask scheduler's address, to simulate on its workers.",
    )
    checkpoint_seconds: float = Field(
        default=30, ge=0, description="How often a run saves its state."
    )
    max_step_seconds: float = Field(
        default=1800,
        gt=0,
        description="A run with a plug-in fails after this long with no step or LLM reply.",
    )
