"""The `[gates]` table."""

from pydantic import Field

from pipeline.settings.options import Options


class GateSettings(Options):
    max_fallback_share: float = Field(
        default=0.2,
        ge=0,
        le=1,
        description="The share of profiles, or of a run's items, slates or requests, that may get "
        "no valid reply from the LLM.",
    )
