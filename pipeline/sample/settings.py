"""The `[sample]` and `[backtest]` tables."""

from datetime import date

from pydantic import Field

from pipeline.settings.options import Options

_HUGE = 2**31 - 1


class SampleSettings(Options):
    min_items_per_creator: int = Field(
        default=5, ge=1, le=_HUGE, description="Creators with fewer videos are dropped."
    )
    items_per_creator: int = Field(
        default=100, ge=1, le=_HUGE, description="How many of a creator's newest videos are kept."
    )
    min_interactions_per_user: int = Field(
        default=10,
        ge=1,
        le=_HUGE,
        description="Users who commented on fewer of those videos are dropped. With an "
        "impression log the default is 2.",
    )
    max_creators: int = Field(
        default=643, ge=1, le=_HUGE, description="The most creators in the sample."
    )
    max_users: int = Field(
        default=1571, ge=1, le=_HUGE, description="The most users in the sample."
    )
    seed: int = Field(
        default=0,
        ge=0,
        le=_HUGE,
        description="Decides who passes those caps, and who is simulated.",
    )
    resample: bool = Field(
        default=True, description="`false` takes the data as it is, with no threshold or cap."
    )

    def in_force(self) -> "SampleSettings":
        """Without resampling, no threshold and no cap binds."""
        if self.resample:
            return self
        floors = dict.fromkeys(["min_items_per_creator", "min_interactions_per_user"], 1)
        caps = dict.fromkeys(["items_per_creator", "max_creators", "max_users"], _HUGE)
        return self.model_copy(update=floors | caps)


class BacktestSettings(Options):
    cutoff: date | None = Field(
        default=None,
        strict=False,
        description="Hides all data from this date on (midnight, UTC), and scores creators on it.",
    )


class ContentSettings(Options):
    model: str | None = Field(
        default=None,
        min_length=1,
        description="An embedding model for videos' titles and tags, named like "
        "`llm.embedding_model` and reached at `llm.embedding_api_base`. Unset, vectors are the "
        "videos' own column `vector`, or else come from TF-IDF.",
    )
