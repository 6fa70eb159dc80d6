"""The small tables of the settings file. docs/settings.md explains each key."""

from datetime import date
from typing import Literal

from pydantic import Field

from pipeline.core.options import Options
from pipeline.core.world.rules import Rules

_HUGE = 2**31 - 1


class SampleSettings(Options):
    min_items_per_creator: int = Field(default=5, ge=1, le=_HUGE)
    items_per_creator: int = Field(default=100, ge=1, le=_HUGE)
    min_interactions_per_user: int = Field(default=10, ge=1, le=_HUGE)
    max_creators: int = Field(default=643, ge=1, le=_HUGE)
    max_users: int = Field(default=1571, ge=1, le=_HUGE)
    seed: int = Field(default=0, ge=0, le=_HUGE)
    resample: bool = True

    def in_force(self) -> "SampleSettings":
        """Without resampling, no threshold and no cap binds."""
        if self.resample:
            return self
        floors = dict.fromkeys(["min_items_per_creator", "min_interactions_per_user"], 1)
        caps = dict.fromkeys(["items_per_creator", "max_creators", "max_users"], _HUGE)
        return self.model_copy(update=floors | caps)


class ProfileSettings(Options):
    scope: Literal["all", "needed"] = "all"


class SimulationSettings(Rules):
    seeds: int = Field(default=3, ge=1, le=10_000)


class ExecutionSettings(Options):
    workers: int | None = Field(default=None, ge=1)  # None takes every core
    dask_scheduler: str | None = Field(default=None, min_length=1)
    checkpoint_seconds: float = Field(default=30, ge=0)


class EvaluationSettings(Options):
    entropy_bin_bits: float = Field(default=0.25, gt=0)
    llm_viewers: int = Field(default=200, ge=0)


class BacktestSettings(Options):
    cutoff: date | None = Field(default=None, strict=False)  # a TOML date, or one in quotes


class DistillationSettings(Options):
    fit_seeds: int = Field(default=1, ge=1)
    min_agreement: float = Field(default=0.6, ge=0, le=1)


class GateSettings(Options):
    max_fallback_share: float = Field(default=0.2, ge=0, le=1)


class HistorySettings(Options):
    keep_detail: int = Field(default=3, ge=1)


class AutomationSettings(Options):
    cron: str | None = None
    quiet_seconds: int = Field(default=60, ge=1)
    marker: str | None = Field(default=None, min_length=1)
    stale_after_hours: float = Field(default=168, gt=0, le=1e6)
