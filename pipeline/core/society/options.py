"""What `calibrated` and `recagent` viewers share. docs/viewers.md explains each."""

from typing import Literal

from pydantic import Field

from pipeline.core.options import Options


class CrowdOptions(Options):
    drift: float = Field(0.0, ge=0, le=1)
    influence: float = Field(0.0, ge=0, le=1)
    contacts: int = Field(5, ge=0, le=100)
    new_contacts: int = Field(0, ge=0, le=100)
    patience: int = Field(0, ge=0)  # 0: nobody leaves
    activity: Literal["even", "pareto"] = "even"
