"""The re-rankers that a scenario can name."""

from typing import Any

from pipeline.simulation.rerankers.apdr import Apdr
from pipeline.simulation.rerankers.cpfair import CpFair
from pipeline.simulation.rerankers.dpp import Dpp
from pipeline.simulation.rerankers.fairco import FairCo
from pipeline.simulation.rerankers.fairrec import FairRec
from pipeline.simulation.rerankers.mmr import Mmr
from pipeline.simulation.rerankers.new_creator_slots import NewCreatorSlots
from pipeline.simulation.rerankers.none import TopK
from pipeline.simulation.rerankers.pmmf import Pmmf
from pipeline.simulation.rerankers.swap import Swap
from pipeline.simulation.rerankers.tfrom import Tfrom
from pipeline.simulation.setup import Component


def _on_platform(method: Any, version: int = 1) -> Component:
    return Component(
        lambda options, setup: method(options, setup.platform), method.Options, version=version
    )


RERANKERS = {
    "none": Component(lambda _, setup: TopK(setup.platform.slate_size)),
    "mmr": _on_platform(Mmr, version=2),
    "dpp": _on_platform(Dpp, version=2),
    "apdr": _on_platform(Apdr),
    "fairrec": _on_platform(FairRec),
    "fairco": _on_platform(FairCo),
    "tfrom": _on_platform(Tfrom),
    "pmmf": _on_platform(Pmmf),
    "cpfair": _on_platform(CpFair),
    "new_creator_slots": _on_platform(NewCreatorSlots),
    "swap": _on_platform(Swap),
}
