"""The `[demo]` table: the synthetic dataset."""

from typing import Self

from pydantic import Field, model_validator

from pipeline.settings.options import Options


class DemoSettings(Options):
    """Sizes are exact. `comments` includes creators' replies; `users` leaves creators out."""

    seed: int = Field(default=0, ge=0, description="Decides the synthetic data.")
    channels: int = Field(default=130, ge=1, description="How many channels.")
    videos: int = Field(default=6_000, ge=1, description="How many videos.")
    users: int = Field(
        default=30_000, ge=1, description="How many commenters, not counting creators."
    )
    comments: int = Field(
        default=160_000, ge=1, description="How many comments, creators' replies included."
    )
    career_days: int | None = Field(
        default=None,
        ge=1,
        description="With it, channels join all through four years, and upload for this many days "
        "on average. Unset, none ever stops.",
    )

    @model_validator(mode="after")
    def _sizes_fit(self) -> Self:
        if self.videos < self.channels:
            raise ValueError(
                f"videos ({self.videos}) must be at least channels ({self.channels}), "
                "since every channel has a video"
            )
        if self.comments < self.users:
            raise ValueError(
                f"comments ({self.comments}) must be at least users ({self.users}), "
                "since every user has a comment"
            )
        return self
