"""Moves the fitted world until runs of today's platform agree with the data, or with targets.

Each round is one run on a seed of its own, after which every knob moves toward its fact by a step
that shrinks. Scenarios use other seeds, so eval.realism is not scored on the runs that tuned it.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import scipy
from scipy.special import logit

from pipeline.simulation.platform.rules import Rules
from pipeline.simulation.setup import Setup
from pipeline.simulation.streams import Streams
from pipeline.world.fitted.data import YEAR, RealPlatform
from pipeline.world.fitted.facts import Facts, facts_of, really_observed, supply_facts
from pipeline.world.fitted.fit import WorldFit
from pipeline.world.fitted.interest import by_band, falling
from pipeline.world.fitted.measures import reward_by_age
from pipeline.world.fitted.status_quo import StatusQuo
from pipeline.world.fitted.tally import Tally
from pipeline.world.fitted.world import FittedWorld
from pipeline.world.settings import Targets

_FIRST_SEED = 1_000_000
_GAINS = (1.0, 1.0, 1.0, 0.8, 0.6, 0.45, 0.3, 0.2)
_GAINS_FOR_TARGETS = (1.0, 1.0, 1.0, 0.8, 0.8, 0.6, 0.5, 0.4, 0.3, 0.25, 0.2, 0.15)
_MOST_STEPS, _MOST_VIEWERS, _MOST_UPLOADS, _FEWEST = 120, 2000, 80, 100
_SUPPLY_SEEDS = 6
_MOST_UPLOAD_SHIFT = 4.0
# The floor keeps items unequal even where the ranker's own lottery explains all the real spread.
_APPEAL_RANGE = (0.2, 3.0)


@dataclass(frozen=True)
class Calibration:
    fit: WorldFit
    real: Facts  # as the last round saw them
    simulated: Facts


def calibrate(
    data: RealPlatform,
    fit: WorldFit,
    today: StatusQuo,
    targets: Targets,
    setup_for: Callable[[FittedWorld], Setup],
    classes: Mapping[str, type],
    after_step: Callable[[], None] = lambda: None,
) -> Calibration:
    today = replace(today, rules=_affordable(today.rules, data))
    fit = _meet_supply_targets(data, fit, today.rules, targets)
    has_aims = targets.click_rate or targets.top_percent_share or fit.logged.click_rate
    for turn, gain in enumerate(_GAINS_FOR_TARGETS if has_aims else _GAINS):
        world = FittedWorld.of(data, _without_doubt(fit), today.rules, _FIRST_SEED + turn)
        simulation = today.simulation(world, setup_for(world), classes)
        for _ in simulation:
            after_step()
        seen, tally = really_observed(world), simulation.tally
        level = min(filter(None, [seen.reward_level, tally.observed().reward_level]), default=None)
        real, simulated = facts_of(seen, level), tally.facts(level)
        moved = _moved(fit, real, simulated, targets, gain)
        interest = _moved_interest(world, tally, gain)
        fit = fit.model_copy(update=moved | {"interest": interest, "reward_level": level})
    return Calibration(fit, real, simulated)


def _affordable(rules: Rules, data: RealPlatform) -> Rules:
    """A large platform is tuned on a part of it, with about as many uploads for each viewer."""
    steps = min(rules.steps, _MOST_STEPS)
    less: dict[str, int] = {"steps": steps, "warmup_steps": min(rules.warmup_steps, steps // 2)}
    users, active = len(data.sample.user_ids), int((data.last_days > -YEAR).sum())
    viewers = users if rules.viewers == "all" else min(rules.viewers, users)
    creators = active if rules.creators == "all" else min(rules.creators, active)
    uploads = data.recent_rates.sum() * creators / active
    share = min(_MOST_VIEWERS / viewers, _MOST_UPLOADS / uploads if uploads else 1)
    if share < 1:
        less["creators"] = max(round(creators * share), min(creators, _FEWEST))
        less["viewers"] = max(round(viewers * share), min(viewers, _FEWEST))
    return rules.model_copy(update=less | {"include_creators": [], "include_viewers": []})


def _without_doubt(fit: WorldFit) -> WorldFit:
    spreads = replace(fit.spreads, between_error=0, within_error=0)
    return fit.model_copy(update={"spreads": spreads, "late_error": 0.0})


def _moved(
    fit: WorldFit, real: Facts, simulated: Facts, targets: Targets, gain: float
) -> dict[str, object]:
    def scaled(value: float, fact: str, limits: tuple[float, float]) -> float:
        wanted, found = real[fact], simulated[fact]
        if not (wanted and found):
            return value
        return float(np.clip(value * np.clip(wanted / found, 0.5, 2) ** (2 * gain), *limits))

    def lack(wanted: float | None, fact: str) -> float:
        """In log-odds."""
        if wanted is None or (found := simulated[fact]) is None:
            return 0.0
        return gain * float(np.clip(logit(wanted) - logit(found), -2, 2))

    creator_appeal = scaled(fit.creator_appeal, "reward_spread_between", _APPEAL_RANGE)
    if targets.top_percent_share:
        factor = np.exp(lack(targets.top_percent_share, "top_percent_share"))
        creator_appeal = float(np.clip(fit.creator_appeal * factor, 0.01, 6))
    return {
        "creator_appeal": creator_appeal,
        "item_appeal": scaled(fit.item_appeal, "reward_spread_within", _APPEAL_RANGE),
        "visit_power": scaled(fit.visit_power, "viewer_gini", (0.1, 4)),
        "click_shift": fit.click_shift
        + 1.2 * lack(targets.click_rate or fit.logged.click_rate, "click_rate"),
    }


def _moved_interest(world: FittedWorld, tally: Tally, gain: float) -> tuple[float, ...]:
    found = by_band(tally.observed().by_age)
    wanted = by_band(reward_by_age(world.data, world.rules.max_item_age))
    lack = np.log((wanted / wanted.sum() * found.sum() + 1) / (found + 1))
    return falling(np.array(world.fit.interest) + 0.7 * gain * lack.clip(-2, 2))


def _meet_supply_targets(
    data: RealPlatform, fit: WorldFit, rules: Rules, targets: Targets
) -> WorldFit:
    """These take no viewer, so they are solved on uploads alone, with the same draws each time."""
    joining, lapse = targets.monthly_new_creators, targets.monthly_lapse

    def mean(fact: str, **knobs: float) -> float:
        tried = fit.model_copy(update=knobs)
        worlds = (FittedWorld.of(data, tried, rules, _FIRST_SEED + n) for n in range(_SUPPLY_SEEDS))
        return float(np.mean([_uploads_alone(world)[fact] or 0 for world in worlds]))

    for _ in range(2 if joining is not None and lapse is not None else 1):  # each moves the other
        if joining is not None:
            rate = fit.arrivals_per_day or joining * max((data.last_days > -30).sum(), 1) / 30
            for _ in range(3 if joining else 0):
                found = mean("monthly_new_creators", arrivals_per_day=rate)
                rate *= min(joining / found, 4) if found else 1
            fit = fit.model_copy(update={"arrivals_per_day": float(rate)})
        if lapse is not None:
            shift = _nearest(lambda s: lapse - mean("monthly_lapse", upload_shift=s))
            fit = fit.model_copy(update={"upload_shift": shift})
    return fit


def _nearest(rising: Callable[[float], float]) -> float:
    """Its root, or the nearer end of the range."""
    most = _MOST_UPLOAD_SHIFT
    if rising(-most) >= 0:
        return -most
    return (
        most if rising(most) <= 0 else float(scipy.optimize.brentq(rising, -most, most, xtol=0.02))
    )


def _uploads_alone(world: FittedWorld) -> Facts:
    state, real, steps = world.upload_state(), world.data.videos, world.rules.steps
    kept = np.isin(real.creators, world.real_creators)
    creators, days = [real.creators[kept]], [real.days[kept]]
    for step in range(1, steps + 1):
        videos = world.draw_uploads(state, Streams(world.seed, step), np.zeros(len(world.creators)))
        creators.append(np.repeat(world.creators, videos))
        days.append(np.full(videos.sum(), step))
    return supply_facts(np.concatenate(creators), np.concatenate(days) - steps, steps, 2 * steps)
