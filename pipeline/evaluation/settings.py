"""The `[decision]` and `[evaluation]` tables."""

from math import isfinite
from typing import Literal

from pydantic import Field, field_validator

from pipeline.settings.options import Options


class DecisionSettings(Options):
    primary: str = Field(
        default="user_welfare",
        description="The metric that a candidate must be shown to improve: a built-in one, or the "
        "NAME of your metrics/NAME.sql.",
    )
    guardrails: dict[str, float] | None = Field(
        default=None,
        description="For each metric, the worst relative change allowed: -0.02 lets it fall by 2%, "
        "and 0.05 lets it rise by 5%. It is between -1 and 1, on the metric's worse side. Unset, "
        "they are active_creators = -0.02 and exposure_gini = 0.05. {} sets none.",
    )
    period: Literal["end", "all"] = Field(
        default="end",
        description="What a verdict rests on: `end` is the last quarter of the run, and `all` is "
        "every step after the warm-up.",
    )

    @field_validator("guardrails")
    @classmethod
    def _margins_are_shares(cls, margins: dict[str, float] | None) -> dict[str, float] | None:
        for name, margin in (margins or {}).items():
            if not isfinite(margin):
                raise ValueError(f"{name} = {margin} is no margin; leave it out to set no limit")
            if abs(margin) >= 1:
                hint = f", so for {abs(margin):g}% write {margin / 100:g}" * (abs(margin) < 100)
                raise ValueError(
                    f"{name} = {margin:g} would let it {'rise' if margin > 0 else 'fall'} by "
                    f"{abs(margin):.0%}; a margin is a share between -1 and 1{hint}"
                )
        return margins

    @property
    def named(self) -> list[str]:
        return [self.primary, *(self.guardrails or {})]

    def margins(self, *, is_fitted: bool) -> dict[str, float]:
        if self.guardrails is not None:
            return self.guardrails
        creators = "active_creators" if is_fitted else "creator_retention"
        defaults = {creators: -0.02, "exposure_gini": 0.05}
        return {name: margin for name, margin in defaults.items() if name != self.primary}

    @property
    def defaults_note(self) -> str:
        unset = ["primary metric"] * ("primary" not in self.model_fields_set)
        unset += ["guardrails"] * (self.guardrails is None)
        return f"This uses the default {' and '.join(unset)}." if unset else ""


class EvaluationSettings(Options):
    entropy_bin_bits: float = Field(
        default=0.25, gt=0, description="The width of a bin in `diversity_js`."
    )
    llm_viewers: int = Field(
        default=200,
        ge=0,
        description="Users on which `llm` viewers are tested, at about 9 calls each. 0 skips it.",
    )
