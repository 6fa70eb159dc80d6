"""The `[automation]` table."""

from pydantic import Field

from pipeline.settings.options import Options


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
