"""The studies that a scenario can name. All but the first need `recagent` viewers."""

from pipeline.core.setup import Component
from pipeline.core.studies.cocoon import Cocoon
from pipeline.core.studies.conformity import Conformity
from pipeline.core.studies.diffusion import Diffusion
from pipeline.core.studies.next_items import NextItems
from pipeline.core.studies.recall import Recall

STUDIES = {
    "cocoon": Component(Cocoon, Cocoon.Options),
    "conformity": Component(Conformity, Conformity.Options, needs_llm=True),
    "diffusion": Component(Diffusion, Diffusion.Options, needs_llm=True),
    "memory_ablation": Component(Recall, Recall.Options, needs_llm=True),
    "next_items": Component(NextItems, NextItems.Options, needs_llm=True),
}
