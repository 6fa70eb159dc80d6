"""The `[supply]` table."""

from datetime import date
from typing import Annotated

from pydantic import Field

from pipeline.settings.options import Options


class SupplySettings(Options):
    horizon_days: int = Field(
        default=180, ge=1, le=1095, description="How many days ahead uploads are forecast."
    )
    rolling_cutoffs: int = Field(
        default=4,
        ge=0,
        le=50,
        description="How many past dates the forecast is tested from. They are a horizon apart, "
        "or 30 days if that is more, and end a horizon before the data does.",
    )
    cutoffs: list[Annotated[date, Field(strict=False)]] = Field(
        default_factory=list,
        max_length=50,
        description="Dates to test from in place of those. Each is the first day that is hidden.",
    )
