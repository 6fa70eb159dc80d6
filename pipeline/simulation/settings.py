"""The `[simulation]` and `[execution]` tables."""

from pydantic import Field

from pipeline.settings.options import Options
from pipeline.simulation.platform.rules import Rules


class SimulationSettings(Rules):
    seeds: int = Field(
        default=3,
        ge=1,
        le=10_000,
        description="Runs of each scenario, from seed 0. An interval needs two.",
    )


class ExecutionSettings(Options):
    workers: int | None = Field(
        default=None, ge=1, description="Processes that simulate at once. Unset, one for each core."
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
