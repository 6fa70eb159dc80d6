"""The `[simulation]` keys of the fitted world, and the `[targets]` table."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from pipeline.settings.options import Options
from pipeline.simulation.platform.rules import CohortSize, Rules

OLDEST_FITTED_ITEM = 3650
RESPONSES = (
    *("reward_response", "exit_response", "entry_response"),
    *("viewer_response", "churn_response"),
)
# An impression log takes the place of each of these defaults, but not of a value that is set.
FROM_THE_LOG = ("slate_size", "max_item_age", "viewer_activity", "position_power", "click_rate")


class Range(Options):
    low: float = Field(ge=-5, le=5)
    high: float = Field(ge=-5, le=5)


def _number_or_range(given: Any) -> Any:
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


Assumed = Annotated[Range | float, BeforeValidator(_number_or_range)]


def ends(assumed: Range | float) -> tuple[float, float]:
    return (assumed.low, assumed.high) if isinstance(assumed, Range) else (assumed, assumed)


def _with_default(key: str, default: Any, **limits: Any) -> Any:
    return Field(default=default, description=Rules.model_fields[key].description, **limits)


class FittedRules(Rules):
    """A key that takes a range is drawn from it by each seed."""

    steps: int = _with_default("steps", 365, ge=1, le=10_000)
    seeds: int = _with_default("seeds", 8, ge=1, le=10_000)
    warmup_steps: int = Field(
        default=10,
        ge=1,
        description="The burn-in: first steps, under the first scenario's ranker, not measured.",
    )
    creators: CohortSize = _with_default("creators", "all")
    max_item_age: int = _with_default("max_item_age", 180, ge=1, le=OLDEST_FITTED_ITEM)
    viewer_activity: float = _with_default("viewer_activity", 0.3, gt=0, le=1)
    leave_after_skip: float = _with_default("leave_after_skip", 0.0, ge=0, le=1)

    reward_response: Assumed = Field(
        default=Range(low=0.22, high=0.47),  # from benchmark `responses experiment`
        description="The elasticity of a newcomer's daily odds of an upload to its views per "
        "upload. Like the other responses, it is a number or a range from which each seed draws.",
    )
    exit_response: Assumed = Field(
        default=Range(low=0.0, high=0.6),
        description="Minus the elasticity of a newcomer's hazard of leaving for good, likewise.",
    )
    entry_response: Assumed = Field(
        default=Range(low=0.0, high=0.4),
        description="The elasticity of creators' arrivals to newcomers' views per upload.",
    )
    viewer_response: Assumed = Field(
        default=Range(low=0.0, high=0.4),
        description="The elasticity of a viewer's daily odds of a visit to its satisfaction.",
    )
    churn_response: Assumed = Field(
        default=Range(low=0.0, high=0.6),
        description="Minus the elasticity of a viewer's hazard of leaving for good, likewise.",
    )
    response_fade: float = Field(
        default=10, gt=0, description="Days with an upload after which a creator responds by half."
    )
    viewer_turnover: float = Field(
        default=0.05,
        ge=0,
        le=1,
        description="The share of viewers who leave in 30 days today. As many arrive.",
    )
    feed_share: Assumed | None = Field(
        default=None,
        description="Of all views, the share that comes from the ranker's slates today. Unset, it "
        "is 0.2 to 0.8, or with an impression log 0.5 to 1.",
    )
    appeal_share: Assumed = Field(
        default=Range(low=0.2, high=0.8),
        description="With no impression log, the share of the spread of log views that is appeal "
        "and not exposure.",
    )
    watch_length_power: Assumed | None = Field(
        default=None,
        description="The share of an item that is watched goes with its length to the minus this. "
        "Unset, it is fitted to a log's watch times, or else is 0.3 to 0.9.",
    )
    practice: float = Field(
        default=0.1,
        ge=0,
        le=5,
        description="The logit of a watch that a creator gains for each unit of log uploads.",
    )
    follow_probability: float = Field(
        default=0.02, ge=0, le=1, description="The probability that a watch makes a follower."
    )
    follow_pull: float = Field(
        default=0.5, ge=0, le=5, description="The logit of a watch that following adds."
    )
    position_power: float = Field(
        default=0.55,
        ge=0,
        le=10,
        description="The probability of a watch goes with the slot to the minus this.",
    )
    shortlist: int = Field(
        default=400,
        ge=0,
        description="From a large pool, the items that are scored for each viewer. 0 scores all.",
    )

    @model_validator(mode="after")
    def _shares_are_shares(self) -> Self:
        for key in ("feed_share", "appeal_share", "watch_length_power"):
            if (given := getattr(self, key)) is not None:
                low, high = ends(given)
                if low < 0 or high > 1 or (key == "feed_share" and low == 0):
                    least = "above 0" if key == "feed_share" else "at least 0"
                    raise ValueError(f"{key} should be {least} and at most 1")
        return self

    def is_set(self, key: str) -> bool:
        return key in self.model_fields_set

    def deciding(self) -> dict[str, Any]:
        return super().deciding() | {key: None for key in FROM_THE_LOG if not self.is_set(key)}


class Targets(Options):
    """What you know of your own platform. The fitted world is moved to it."""

    click_rate: float | None = Field(
        None,
        gt=0,
        lt=1,
        description="As the metric: watches over impressions, under the first fitted scenario.",
    )
    top_percent_share: float | None = Field(
        None,
        gt=0,
        lt=1,
        description="The share of watches that goes to the top 1% of creators with an item on "
        "offer.",
    )
    monthly_new_creators: float | None = Field(
        None,
        ge=0,
        lt=1,
        description="Creators who join in 30 days, over those who upload in 30 days.",
    )
    monthly_lapse: float | None = Field(
        None,
        ge=0,
        lt=1,
        description="Of the creators who upload in 30 days, the share who do not in the next 30.",
    )
