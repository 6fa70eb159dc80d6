"""The `[impressions]` table."""

from pydantic import Field

from pipeline.settings.options import Options


class ImpressionSettings(Options):
    random_arms: list[str] | None = Field(
        default=None,
        description="The values of `arm` whose slates were in a random order. Unset, those are "
        "names such as `random`, `randomised`, `shuffled` and `uniform`.",
    )
