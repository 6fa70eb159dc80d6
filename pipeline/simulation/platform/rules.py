"""The constants of a simulation: those of any world, and those of the paper's."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from pipeline.settings.options import Options


def _cohort_size(given: Any) -> Any:
    if given != "all" and not (type(given) is int and given >= 1):
        raise ValueError(f'should be a whole number from 1, or "all", not {given!r}')
    return given


CohortSize = Annotated[int | Literal["all"], BeforeValidator(_cohort_size)]


class Rules(Options):
    """The keys that both worlds take."""

    world: Literal["paper", "fitted"] = Field(
        default="fitted",
        description="`fitted` learns uploads, arrivals and appeal from your data. `paper` follows "
        "CreAgent's fixed rules.",
    )
    steps: int = Field(default=110, ge=1, le=10_000, description="Days to simulate.")
    seeds: int = Field(
        default=3,
        ge=1,
        le=10_000,
        description="Runs of each scenario, from seed 0. An interval needs two.",
    )
    warmup_steps: int = Field(default=10, ge=0, description="First steps, which are not measured.")
    creators: CohortSize = Field(
        default=50, description='The most creators to simulate, or `"all"`.'
    )
    viewers: CohortSize = Field(
        default=1500, description='The most viewers to simulate, or `"all"`.'
    )
    include_creators: list[str] = Field(
        default=[], description="Ids of sampled creators that must be among them."
    )
    include_viewers: list[str] = Field(
        default=[], description="Ids of sampled users that must be among them."
    )

    slate_size: int = Field(
        default=5, ge=1, le=1000, description="Items offered to a viewer at a visit."
    )
    max_item_age: int = Field(
        default=10, ge=0, description="Steps after which an item is no longer recommended."
    )
    retrain_every: int = Field(default=5, ge=1, description="Steps between fits of the ranker.")
    feedback_window: int = Field(
        default=20, ge=1, description="Steps of feedback that each fit sees."
    )

    viewer_activity: float = Field(
        default=0.5, gt=0, le=1, description="A viewer's chance of a visit in a step."
    )
    click_rate: float = Field(
        default=0.2,
        gt=0,
        lt=1,
        description="The chance of watching a random item in the first slot. It is not the metric "
        "`click_rate`, which depends on the ranker.",
    )
    leave_after_skip: float = Field(
        default=0.1, ge=0, le=1, description="The chance that a skip ends the visit."
    )

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if self.steps <= self.warmup_steps:
            raise ValueError(
                f"steps = {self.steps} leaves nothing to measure after warmup_steps = "
                f"{self.warmup_steps}; raise the first or lower the second"
            )
        for role, size, named in (
            ("creators", self.creators, self.include_creators),
            ("viewers", self.viewers, self.include_viewers),
        ):
            if size != "all" and len(set(named)) > size:
                raise ValueError(f"include_{role} names more than {role} = {size}")
        return self

    def deciding(self) -> dict[str, Any]:
        """Return the values that can change a run's result."""
        return self.model_dump(exclude={"seeds"})


class PaperRules(Rules):
    """CreAgent's fixed rules."""

    world: Literal["paper", "fitted"] = "paper"
    opening_items: int = Field(
        default=3, ge=1, description="Each creator's newest real items on offer at the start."
    )
    median_rate: float = Field(
        default=0.25,
        ge=0,
        description="Upload rates are scaled to this median, in items a step. 0 keeps the real "
        "rates.",
    )
    position_decay: float = Field(
        default=0.9, gt=0, le=1, description="The factor on that chance for each slot further down."
    )
    leave_below: float = Field(
        default=0.2,
        ge=0,
        description="A creator leaves at this share of the watches that random ranking would "
        "bring.",
    )
    leave_from_step: int = Field(
        default=15, ge=1, description="The first step at which a creator may leave."
    )
    leave_items: int = Field(
        default=5, ge=1, description="How many of its last items a creator judges by."
    )
    leave_item_age: int = Field(
        default=5, ge=0, description="The steps that an item must have had, to be judged."
    )
