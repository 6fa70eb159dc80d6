"""What `calibrated` and `recagent` viewers share."""

from typing import Literal

from pydantic import Field

from pipeline.settings.options import Options


class CrowdOptions(Options):
    drift: float = Field(
        0.0,
        ge=0,
        le=1,
        description="The share of a viewer's taste that each watch hands to its genre and creator.",
    )
    influence: float = Field(
        0.0,
        ge=0,
        le=1,
        description="The share that each step hands to what the viewer's contacts watched.",
    )
    contacts: int = Field(
        5,
        ge=0,
        le=100,
        description="Each viewer is tied to this many others, and to all who chose it.",
    )
    new_contacts: int = Field(
        0,
        ge=0,
        le=100,
        description="And to this many strangers, each the least alike in genres of 10 drawn.",
    )
    patience: int = Field(
        0,
        ge=0,
        description="Visits in a row with no watch after which a viewer leaves. 0 is never.",
    )
    activity: Literal["even", "pareto"] = Field(
        default="even", description='`"pareto"` lets heavy commenters visit more often.'
    )
