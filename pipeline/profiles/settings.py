"""The `[profiles]` table."""

from typing import Literal

from pydantic import Field

from pipeline.settings.options import Options


class ProfileSettings(Options):
    scope: Literal["all", "needed"] = Field(
        default="all",
        description='`"needed"` asks the LLM only about creators that an LLM scenario simulates. '
        "The rest get statistics.",
    )
