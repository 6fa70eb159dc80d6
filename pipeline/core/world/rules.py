"""The constants of a simulation. docs/settings.md explains each."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from pipeline.core.options import Options


def _cohort_size(given: Any) -> Any:
    if given != "all" and not (type(given) is int and given >= 1):
        raise ValueError(f'should be a whole number from 1, or "all", not {given!r}')
    return given


CohortSize = Annotated[int | Literal["all"], BeforeValidator(_cohort_size)]


class Rules(Options):
    steps: int = Field(default=110, ge=1)
    warmup_steps: int = Field(default=10, ge=0)
    creators: CohortSize = 50
    viewers: CohortSize = 1500
    include_creators: list[str] = []  # noqa: RUF012 (pydantic copies defaults)
    include_viewers: list[str] = []  # noqa: RUF012

    slate_size: int = Field(default=5, ge=1)
    max_item_age: int = Field(default=10, ge=0)
    opening_items: int = Field(default=3, ge=1)
    retrain_every: int = Field(default=5, ge=1)
    feedback_window: int = Field(default=20, ge=1)

    median_rate: float = Field(default=0.25, ge=0)  # 0 leaves the real rates unscaled
    viewer_activity: float = Field(default=0.5, gt=0, le=1)
    click_rate: float = Field(default=0.2, gt=0, lt=1)
    position_decay: float = Field(default=0.9, gt=0, le=1)
    leave_after_skip: float = Field(default=0.1, ge=0, le=1)

    leave_below: float = Field(default=0.2, ge=0)
    leave_from_step: int = Field(default=15, ge=1)
    leave_items: int = Field(default=5, ge=1)
    leave_item_age: int = Field(default=5, ge=0)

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
