"""The rankers that a scenario can name."""

from typing import Any

from pipeline.simulation.rankers.baselines import PopularityRanker, RandomRanker
from pipeline.simulation.rankers.bpr import PersonalisedRanking
from pipeline.simulation.rankers.cold_start import ColdStart
from pipeline.simulation.rankers.mf import MatrixFactorisation
from pipeline.simulation.rankers.neural import DcnRanker, DinRanker
from pipeline.simulation.rankers.oracle import OracleRanker
from pipeline.simulation.rankers.protocol import Ranker
from pipeline.simulation.setup import Component, Setup

# From tests/benchmarks/tune_mf.py: the cheapest whose held-out AUC is within 0.002 of the best.
_TUNED_MF = {"cold_start": True, "dimensions": 16, "negatives": 1, "regularisation": 0.003}


def _learned(ranker: Any, needs_torch: bool = False, version: int = 1) -> Component:
    return Component(
        lambda options, setup: ranker(options, setup.history, setup.ranker_rng),
        ranker.Options,
        needs_torch=needs_torch,
        version=version,
    )


def _mf(options: MatrixFactorisation.Options, setup: Setup) -> Ranker:
    factors = MatrixFactorisation(options, setup.history, setup.ranker_rng)
    return ColdStart(factors, setup.history, options.exploration) if options.cold_start else factors


RANKERS = {
    "random": Component(lambda _, setup: RandomRanker()),
    "pop": Component(lambda _, setup: PopularityRanker(setup.history)),
    "mf": Component(_mf, MatrixFactorisation.Options, fitted_options=_TUNED_MF),
    "bpr": _learned(PersonalisedRanking),
    "din": _learned(DinRanker, needs_torch=True),
    "dcn": _learned(DcnRanker, needs_torch=True),
    "oracle": Component(lambda _, setup: OracleRanker(setup.world)),
}
