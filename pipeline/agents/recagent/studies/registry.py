"""The studies that a scenario can name. All but the first need `recagent` viewers."""

from pipeline.agents.recagent.studies.cocoon import Cocoon
from pipeline.agents.recagent.studies.conformity import Conformity
from pipeline.agents.recagent.studies.diffusion import Diffusion
from pipeline.agents.recagent.studies.next_items import NextItems
from pipeline.agents.recagent.studies.recall import Recall
from pipeline.simulation.setup import Component

STUDIES = {
    "cocoon": Component(Cocoon, Cocoon.Options),
    "conformity": Component(Conformity, Conformity.Options, needs_llm=True),
    "diffusion": Component(Diffusion, Diffusion.Options, needs_llm=True),
    "memory_ablation": Component(Recall, Recall.Options, needs_llm=True),
    "next_items": Component(NextItems, NextItems.Options, needs_llm=True),
}
