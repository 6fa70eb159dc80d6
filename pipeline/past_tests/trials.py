"""Simulates one arm of a test, from the end of the burn-in, and measures it as the metrics do."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from pipeline.simulation.components import Chosen
from pipeline.simulation.engine.events import Step
from pipeline.simulation.engine.phases import Phase
from pipeline.simulation.rerankers.tilted import Tilt
from pipeline.world.fitted.bench import Bench
from pipeline.world.fitted.data import MONTH
from pipeline.world.fitted.simulation import FittedSimulation
from pipeline.world.fitted.world import FittedWorld

Measures = dict[str, float]

_TINY = 1e-9  # so that a measure always has a log


def tilted_slates(
    bench: Bench, world: FittedWorld, chosen: Chosen, today: Chosen, tilt: Tilt | None, days: int
) -> Measures:
    run = bench.simulation(world, [Phase(1, chosen, {}, tilt=tilt)], today)
    watches = seconds = to_new = 0.0
    exposures = np.zeros(len(world.sample.creator_ids))
    has_items = np.zeros(len(exposures), bool)
    for step in _test_days(bench, run, world, days):
        catalog = run.creator_side.catalog
        creators = catalog.creators[step.impressions.items]
        watches += step.census.expected_watches or 0
        seconds += step.census.watch_seconds or 0
        to_new += world.is_new(step.number)[creators].sum()
        exposures += np.bincount(creators, minlength=len(exposures))
        has_items[catalog.creators[run.creator_side.live()]] = True
    shown, ranked = max(exposures.sum(), 1), np.sort(exposures[has_items])
    gini = ranked @ (2 * np.arange(len(ranked)) + 1 - len(ranked)) / shown / max(len(ranked), 1)
    return {
        "user_welfare": watches + _TINY,
        "click_rate": watches / shown + _TINY,
        "watch_time": seconds + _TINY,
        "small_creator_exposure": (exposures[world.is_small].sum() + 1) / shown,
        "new_creator_exposure": (to_new + 1) / shown,
        "exposure_gini": gini + _TINY,
    }


def boosted_creators(
    bench: Bench, world: FittedWorld, chosen: Chosen, group: str, boost: float, days: int
) -> Measures:
    """Multiply the views of a group of the active creators. Counts are expected ones."""
    run = bench.simulation(world, [Phase(1, chosen, {})])
    steps, side = _test_days(bench, run, world, days), run.creator_side
    is_treated = side.active.copy()
    if group == "small":
        is_treated &= world.is_small[world.creators]
    elif group == "new":
        is_treated &= side.tenure_days < MONTH
    run.creators.boosts = np.where(is_treated, boost, 1.0)
    uploads = retained = _TINY
    is_silent = is_treated.copy()
    for day, _ in enumerate(steps, start=1):
        uploads += side.probabilities[is_treated].sum()
        if day > days - MONTH:
            retained += side.probabilities[is_silent].sum()
            is_silent &= ~side.uploaded_today
    staying = ("active_creators", "creator_retention", "new_creator_survival")
    return {"uploads": uploads} | dict.fromkeys(staying, retained)


def boosted_viewers(
    bench: Bench, world: FittedWorld, chosen: Chosen, boost: float, days: int
) -> Measures:
    """Multiply the satisfaction of every visit."""
    run = bench.simulation(world, [Phase(1, chosen, {})])
    steps, side = _test_days(bench, run, world, days), run.viewer_side
    run.viewers.boost = boost
    visits = sum(side.expected_visitors for _ in steps)
    return {"active_viewers": visits, "viewer_retention": side.presence[side.remaining].sum()}


def _test_days(
    bench: Bench, run: FittedSimulation, world: FittedWorld, days: int
) -> Iterator[Step]:
    """Run the burn-in at once, and return the steps after it."""

    def steps(count: int) -> Iterator[Step]:
        for step in islice(run, count):
            bench.after_step()
            yield step

    for _ in steps(world.rules.warmup_steps):
        pass
    return steps(days)
