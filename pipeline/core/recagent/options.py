"""The options of `recagent` viewers. docs/recagent.md explains each."""

from typing import Literal

from pydantic import Field

from pipeline.core.memory.options import MemoryOptions
from pipeline.core.society.options import CrowdOptions
from pipeline.core.world.rules import CohortSize


class RecAgentOptions(CrowdOptions, MemoryOptions):
    agents: CohortSize = "all"  # the rest of the cohort is `calibrated`
    activity: Literal["even", "pareto"] = "pareto"
    pages: int = Field(3, ge=1, le=20)
    inbox_size: int = Field(3, ge=1, le=20)
    introductions: bool = True
