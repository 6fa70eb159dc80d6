"""The rankers that a scenario can name."""

from typing import Any

from pipeline.simulation.rankers.baselines import PairedRandomRanker, PopularityRanker, RandomRanker
from pipeline.simulation.rankers.bpr import PersonalisedRanking
from pipeline.simulation.rankers.cold_start import ColdStart
from pipeline.simulation.rankers.content import ContentTastes
from pipeline.simulation.rankers.logged import LoggedRanker
from pipeline.simulation.rankers.mf import MatrixFactorisation
from pipeline.simulation.rankers.neural import DcnRanker, DinRanker
from pipeline.simulation.rankers.options import FactorOptions, MfOptions
from pipeline.simulation.rankers.oracle import OracleRanker
from pipeline.simulation.rankers.protocol import Ranker
from pipeline.simulation.rankers.watch_time import WatchTime
from pipeline.simulation.setup import Component, Setup
from pipeline.world.fitted.world import FittedWorld

_TUNED_MF = {"cold_start": True} | {
    name: FactorOptions.model_fields[name].default
    for name in ("dimensions", "negatives", "regularisation")
}


def _learned(ranker: Any, needs_torch: bool = False, version: int = 1) -> Component:
    return Component(
        lambda options, setup: ranker(options, setup.history, setup.ranker_rng),
        ranker.Options,
        needs_torch=needs_torch,
        version=version,
    )


def _random(_: Any, setup: Setup) -> Ranker:
    return RandomRanker() if setup.world.rules.world == "paper" else PairedRandomRanker(setup.seed)


def _logged(options: LoggedRanker.Options, setup: Setup) -> Ranker:
    assert isinstance(setup.world, FittedWorld)
    return LoggedRanker(options, setup.world.data, setup.seed)


def _mf(options: MfOptions, setup: Setup) -> Ranker:
    if options.cold_start:
        return _with_cold_start(options, setup)
    return _for_objective(
        MatrixFactorisation(options, setup.history, setup.ranker_rng), options, setup
    )


def _content(options: FactorOptions, setup: Setup) -> Ranker:
    return _with_cold_start(options, setup, ContentTastes(setup.history))


def _with_cold_start(
    options: FactorOptions, setup: Setup, content: ContentTastes | None = None
) -> Ranker:
    clicks = ColdStart(
        MatrixFactorisation(options, setup.history, setup.ranker_rng, setup.seed),
        content,
        setup.history,
        exploration=options.exploration,
        oldest=setup.world.rules.max_item_age,
        seed=setup.seed,
    )
    return _for_objective(clicks, options, setup)


def _for_objective(clicks: Ranker, options: FactorOptions, setup: Setup) -> Ranker:
    if options.objective == "clicks":
        return clicks
    return WatchTime(clicks, setup.history.creator_count)


RANKERS = {
    "random": Component(_random, version=2),
    "pop": Component(lambda _, setup: PopularityRanker(setup.history)),
    "mf": Component(_mf, MfOptions, fitted_options=_TUNED_MF, version=2),
    "content": Component(_content, FactorOptions),
    "bpr": _learned(PersonalisedRanking),
    "din": _learned(DinRanker, needs_torch=True),
    "dcn": _learned(DcnRanker, needs_torch=True),
    "logged": Component(_logged, LoggedRanker.Options),
    "oracle": Component(lambda _, setup: OracleRanker(setup.world)),
}
