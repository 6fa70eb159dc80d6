"""The constants of a simulation."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from pipeline.settings.options import Options


def _cohort_size(given: Any) -> Any:
    if given != "all" and not (type(given) is int and given >= 1):
        raise ValueError(f'should be a whole number from 1, or "all", not {given!r}')
    return given


CohortSize = Annotated[int | Literal["all"], BeforeValidator(_cohort_size)]


class Range(Options):
    low: float = Field(ge=-5, le=5)
    high: float = Field(ge=-5, le=5)


def _response(given: Any) -> Any:
    if isinstance(given, Range):
        return given
    ends = list(given.values()) if isinstance(given, dict) else [given]
    is_shaped = not isinstance(given, dict) or given.keys() == {"low", "high"}
    if not (is_shaped and all(type(end) in (int, float) and -5 <= end <= 5 for end in ends)):
        raise ValueError(
            f"should be a number from -5 to 5, or two as {{ low = 0.0, high = 0.3 }}, not {given!r}"
        )
    if isinstance(given, dict) and given["low"] > given["high"]:
        raise ValueError(f"low = {given['low']} is above high = {given['high']}")
    return given


Response = Annotated[Range | float, BeforeValidator(_response)]

OLDEST_FITTED_ITEM = 3650
# What the fitted world puts in place of the paper's constants, where they are not set.
FITTED_DEFAULTS: dict[str, Any] = {
    "creators": "all",
    "max_item_age": 180,
    "viewer_activity": 0.3,
    "leave_after_skip": 0.0,
}
FITTED_ONLY = ("reward_response", "viewer_response", "response_fade", "position_power", "shortlist")
PAPER_ONLY = (
    *("opening_items", "median_rate", "position_decay"),
    *("leave_below", "leave_from_step", "leave_items", "leave_item_age"),
)


class Rules(Options):
    world: Literal["paper", "fitted"] = Field(
        default="paper",
        description="`fitted` learns uploads, arrivals and appeal from your data. `paper` follows "
        "CreAgent's fixed rules.",
    )
    steps: int = Field(default=110, ge=1, le=10_000, description="Days to simulate.")
    warmup_steps: int = Field(
        default=10, ge=0, description="First steps, which have no re-ranker and are not measured."
    )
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
    opening_items: int = Field(
        default=3, ge=1, description="Each creator's newest real items on offer at the start."
    )
    retrain_every: int = Field(default=5, ge=1, description="Steps between fits of the ranker.")
    feedback_window: int = Field(
        default=20, ge=1, description="Steps of feedback that each fit sees."
    )

    median_rate: float = Field(
        default=0.25,
        ge=0,
        description="Upload rates are scaled to this median, in items a step. 0 keeps the real "
        "rates.",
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
    position_decay: float = Field(
        default=0.9, gt=0, le=1, description="The factor on that chance for each slot further down."
    )
    leave_after_skip: float = Field(
        default=0.1, ge=0, le=1, description="The chance that a skip ends the visit."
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

    reward_response: Response = Field(
        default=Range(low=0.0, high=0.3),
        description="The shift in a newcomer's daily log-odds of an upload, for each unit of log "
        "reward against the baseline. A number, or a range from which each seed draws.",
    )
    viewer_response: Response = Field(
        default=Range(low=0.0, high=0.3), description="The same, for a viewer's next visit."
    )
    response_fade: float = Field(
        default=10, gt=0, description="Days with an upload after which a creator responds by half."
    )
    position_power: float = Field(
        default=0.55,
        ge=0,
        le=10,
        description="The chance of a watch goes with the slot to the minus this. Unless it is "
        "set, an impression log's curve takes its place.",
    )
    shortlist: int = Field(
        default=400,
        ge=0,
        description="From a large pool, the items that are scored for each viewer. 0 scores all.",
    )

    @model_validator(mode="after")
    def _take_the_worlds_defaults(self) -> Self:
        if self.world == "fitted":
            # Not as set keys, which a scenario in the other world would inherit.
            for key in FITTED_DEFAULTS.keys() - self.model_fields_set:
                object.__setattr__(self, key, FITTED_DEFAULTS[key])
            if not 1 <= self.max_item_age <= OLDEST_FITTED_ITEM:
                raise ValueError(f"max_item_age is from 1 to {OLDEST_FITTED_ITEM} in this world")
        return self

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
