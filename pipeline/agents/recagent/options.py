"""The options of `recagent` viewers."""

from typing import Literal

from pydantic import Field

from pipeline.agents.memory.options import MemoryOptions
from pipeline.simulation.platform.rules import CohortSize
from pipeline.simulation.society.options import CrowdOptions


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
