"""What a user's own component is given and returns. These names are a supported interface."""

from pipeline.core.arrays import NO_ITEM
from pipeline.core.creators.lent_model import Llm
from pipeline.core.creators.protocol import Briefing, Creation, CreatorView, OwnItem
from pipeline.core.luck import Luck
from pipeline.core.rankers.protocol import Feedback, History
from pipeline.core.rerankers.protocol import Candidates
from pipeline.core.setup import Platform
from pipeline.core.viewers.protocol import Action
from pipeline.core.world.catalog import Catalog
from pipeline.core.world.information import PlatformFacts

__all__ = [
    "NO_ITEM",
    "Action",
    "Briefing",
    "Candidates",
    "Catalog",
    "Creation",
    "CreatorView",
    "Feedback",
    "History",
    "Llm",
    "Luck",
    "OwnItem",
    "Platform",
    "PlatformFacts",
]
