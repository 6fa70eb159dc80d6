"""The small tables of the settings file."""

from datetime import date
from typing import Literal

from pydantic import Field

from pipeline.core.options import Options
from pipeline.core.world.rules import Rules

_HUGE = 2**31 - 1


class SampleSettings(Options):
    min_items_per_creator: int = Field(
        default=5, ge=1, le=_HUGE, description="Creators with fewer videos are dropped."
    )
    items_per_creator: int = Field(
        default=100, ge=1, le=_HUGE, description="How many of a creator's newest videos are kept."
    )
    min_interactions_per_user: int = Field(
        default=10,
        ge=1,
        le=_HUGE,
        description="Users who commented on fewer of those videos are dropped.",
    )
    max_creators: int = Field(
        default=643, ge=1, le=_HUGE, description="The most creators in the sample."
    )
    max_users: int = Field(
        default=1571, ge=1, le=_HUGE, description="The most users in the sample."
    )
    seed: int = Field(
        default=0,
        ge=0,
        le=_HUGE,
        description="Decides who passes those caps, and who is simulated.",
    )
    resample: bool = Field(
        default=True, description="`false` takes the data as it is, with no threshold or cap."
    )

    def in_force(self) -> "SampleSettings":
        """Without resampling, no threshold and no cap binds."""
        if self.resample:
            return self
        floors = dict.fromkeys(["min_items_per_creator", "min_interactions_per_user"], 1)
        caps = dict.fromkeys(["items_per_creator", "max_creators", "max_users"], _HUGE)
        return self.model_copy(update=floors | caps)


class ProfileSettings(Options):
    scope: Literal["all", "needed"] = Field(
        default="all",
        description='`"needed"` asks the LLM only about creators that an LLM scenario simulates. '
        "The rest get statistics.",
    )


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


class EvaluationSettings(Options):
    entropy_bin_bits: float = Field(
        default=0.25, gt=0, description="The width of a bin in `diversity_js`."
    )
    llm_viewers: int = Field(
        default=200,
        ge=0,
        description="Users on which `llm` viewers are tested, at about 9 calls each. 0 skips it.",
    )


class BacktestSettings(Options):
    cutoff: date | None = Field(
        default=None,
        strict=False,
        description="Hides all data from this date on (midnight, UTC), and scores creators on it.",
    )


class DistillationSettings(Options):
    fit_seeds: int = Field(
        default=1, ge=1, description="How many of the teacher's first seeds are fitted."
    )
    min_agreement: float = Field(
        default=0.6,
        ge=0,
        le=1,
        description="The least held-out agreement with the teacher that passes.",
    )


class GateSettings(Options):
    max_fallback_share: float = Field(
        default=0.2,
        ge=0,
        le=1,
        description="The share of profiles, or of a run's items, slates or requests, that may get "
        "no valid reply from the LLM.",
    )


class HistorySettings(Options):
    keep_detail: int = Field(
        default=3,
        ge=1,
        description="How many versions of the data keep their runs, the current one included.",
    )


class AutomationSettings(Options):
    cron: str | None = Field(
        default=None, description='When to collect and refresh, in UTC, such as `"0 3 * * *"`.'
    )
    quiet_seconds: int = Field(
        default=60,
        ge=1,
        description="A delivery is complete when no file has changed for this long.",
    )
    marker: str | None = Field(
        default=None,
        min_length=1,
        description='Or when this file in `raw/`, such as `"DONE"`, is newer than all the data.',
    )
    stale_after_hours: float = Field(
        default=168, gt=0, le=1e6, description="The age at which the warehouse counts as stale."
    )
