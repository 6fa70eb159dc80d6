"""The options of `recagent` viewers."""

from typing import Literal

from pydantic import Field

from pipeline.core.memory.options import MemoryOptions
from pipeline.core.society.options import CrowdOptions
from pipeline.core.world.rules import CohortSize


class RecAgentOptions(CrowdOptions, MemoryOptions):
    agents: CohortSize = Field(
        default="all", description="How many viewers the LLM plays. The rest are `calibrated`."
    )
    activity: Literal["even", "pareto"] = Field(
        default="pareto", description='`"pareto"` lets heavy commenters visit more often.'
    )
    pages: int = Field(3, ge=1, le=20, description="The most slates in a visit, searches included.")
    inbox_size: int = Field(
        3, ge=1, le=20, description="Unread messages kept. Later ones crowd out earlier ones."
    )
    introductions: bool = Field(
        default=True, description="A viewer may chat with a contact's contact, which makes a tie."
    )
