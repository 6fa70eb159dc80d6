"""The `[history]` table."""

from pydantic import Field

from pipeline.settings.options import Options


class HistorySettings(Options):
    keep_detail: int = Field(
        default=3,
        ge=1,
        description="How many versions of the data keep their runs, the current one included.",
    )
