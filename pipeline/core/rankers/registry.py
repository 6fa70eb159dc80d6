"""The rankers that a scenario can name."""

from typing import Any

from pipeline.core.rankers.baselines import PopularityRanker, RandomRanker
from pipeline.core.rankers.bpr import PersonalisedRanking
from pipeline.core.rankers.mf import MatrixFactorisation
from pipeline.core.rankers.neural import DcnRanker, DinRanker
from pipeline.core.setup import Component


def _learned(ranker: Any, needs_torch: bool = False, version: int = 1) -> Component:
    return Component(
        lambda options, setup: ranker(options, setup.history, setup.ranker_rng),
        ranker.Options,
        needs_torch=needs_torch,
        version=version,
    )


RANKERS = {
    "random": Component(lambda _, setup: RandomRanker()),
    "pop": Component(lambda _, setup: PopularityRanker(setup.history)),
    "mf": _learned(MatrixFactorisation),
    "bpr": _learned(PersonalisedRanking),
    "din": _learned(DinRanker, needs_torch=True),
    "dcn": _learned(DcnRanker, needs_torch=True),
}
