"""The rows of models.world that describe viewers."""

from collections.abc import Iterator

import numpy as np
from scipy.special import expit, logit

from pipeline.simulation.viewers.features import FEATURES
from pipeline.world.clicks.effects import CONTENT, SPREAD_RANGE, Posterior
from pipeline.world.clicks.from_log import age_bands
from pipeline.world.clicks.log_fit import LogFit
from pipeline.world.clicks.odds import ASSUMED_TIRING
from pipeline.world.clicks.watching import ASSUMED_COMPLETION
from pipeline.world.fitted import measures
from pipeline.world.fitted.calibration import VISIT_POWER_RANGE, Calibration
from pipeline.world.fitted.interest import BAND_STARTS, LEAST, assumed_by_age
from pipeline.world.fitted.world import FittedWorld
from pipeline.world.parameters import NO_DATA, Parameter, Source, estimated, plain, setting
from pipeline.world.settings import FittedRules, Targets

_SPREADS = {
    "creator": ("creator_appeal", "among creators with equal views before the log"),
    "item": ("item_appeal", "among one creator's items"),
    "viewer": ("viewer_spread", "among viewers"),
    "genre": ("genre_taste", "of a viewer's taste for a genre"),
    "pair": ("creator_taste", "of a viewer's taste for a creator"),
    CONTENT: ("content_taste", "of a viewer's taste for content"),
}
_TIRING = "Added to the logit of a watch, for each unit of log(1 + its creator's items above it)."
_AFTER_CLICK = "Added to the logit of a watch below a slate's first click."
_ON_A_BOUND = "The fit ended on a bound of its search, so the data does not tell it."


def viewer_parameters(
    world: FittedWorld, rules: FittedRules, targets: Targets, tuned: Calibration
) -> Iterator[Parameter]:
    """Rows that an impression log measured get their intervals later, from models.log_measures."""
    fit, log = world.fit, world.data.log
    if not world.has_logged_click_rate:
        note = "The probability of watching a random new item in the first slot, before any shift."
        yield setting(rules, "click_rate", note, name="first_slot_click_rate")
    if targets.click_rate:
        note = "Added to the logit of a watch, to meet click_rate."
        yield plain("click_shift", fit.click_shift, "target", note)
    elif world.has_logged_click_rate:
        yield plain("click_rate", np.nan, "measured", "")
    else:
        note = "What the first scenario makes of first_slot_click_rate."
        yield plain("click_rate", tuned.simulated["click_rate"] or 0, "assumed", note)
    if targets.top_percent_share:
        note = "The factor on creators' appeal, moved to meet top_percent_share."
        yield plain("creator_scale", fit.creator_scale, "target", note)
    own = {
        "slate_size": "Items offered at a visit.",
        "max_item_age": "Days after which an item is no longer on offer.",
        "position_power": "The probability of a watch goes with the slot to the minus this.",
        "viewer_activity": "The mean probability of a visit in a day.",
    }
    measured = _as_logged(world, log) if log else {}
    for key, note in own.items():
        is_logged = key in measured and not rules.is_set(key)
        yield (
            plain(key, measured[key], "measured", note) if is_logged else setting(rules, key, note)
        )
    yield from _from_a_log(world, log) if log else _from_comments(world, tuned)
    yield from _watching(world, rules)


def _as_logged(world: FittedWorld, log: LogFit) -> dict[str, float]:
    found: dict[str, float] = {"slate_size": log.slate_size, "max_item_age": log.oldest_age}
    if len(factors := log.position_factors) > 1:
        slots = np.log(np.arange(1, len(factors) + 1))
        found["position_power"] = -slots @ np.log(factors / factors[0]) / (slots @ slots)
    return found | ({"viewer_activity": log.visit_shares.mean()} if len(log.visit_shares) else {})


def _from_a_log(world: FittedWorld, log: LogFit) -> Iterator[Parameter]:
    effects = log.clicks
    yield plain("log_impressions", np.nan, "measured", "")
    for effect, (name, of) in _SPREADS.items():
        yield _spread(name, effects[effect], f"The deviation {of}, in the logit of a watch.")
    yield plain("content_auc", np.nan, "measured", "")
    by_age = effects["age"].mean[age_bands(BAND_STARTS)] + effects["log_age"].value * np.log1p(
        BAND_STARTS
    )
    for start, level in zip(BAND_STARTS[1:], by_age[1:] - by_age[0], strict=True):
        if start <= world.rules.max_item_age:
            source: Source = "measured" if start <= log.oldest_age else "assumed"
            note = "The odds of a watch, against an item's first day."
            yield plain(f"interest_from_day_{start}", np.exp(level), source, note)
    for name, note in (("tiring", _TIRING), ("after_click", _AFTER_CLICK)):
        weight = min(effects[name].value, 0)
        yield plain(name, weight, "measured" if weight < -1e-3 else "assumed", note)


def _spread(name: str, effect: Posterior, note: str) -> Parameter:
    if np.isclose(effect.spread, SPREAD_RANGE).any():
        return plain(name, effect.spread, "assumed", f"{note} {_ON_A_BOUND}")
    if effect.spread_error > 0.5:  # it owes more to its prior than to the log
        return plain(name, effect.spread, "assumed", f"{note} The log says little of it.")
    low, high = effect.spread * np.exp(1.96 * effect.spread_error * np.array([-1, 1]))
    return Parameter(name, effect.spread, low, high, "measured", note)


def _from_comments(world: FittedWorld, tuned: Calibration) -> Iterator[Parameter]:
    fit, oldest = world.fit, world.rules.max_item_age
    late, by_age = measures.late_share(world.data, oldest), assumed_by_age(oldest + 1)
    share, error = late or (float(by_age[11:].sum() / by_age.sum()), fit.late_error)
    low, high = expit(logit(share) + 1.96 * error * np.array([-1, 1])).tolist()
    note = f"Of an item's interactions in its first {oldest} days." if late else NO_DATA
    yield Parameter(
        "reward_after_day_10", share, low, high, "measured" if late else "assumed", note
    )
    is_known = measures.has_ages(world.data, oldest)
    for start, before, level in zip(BAND_STARTS[1:], fit.interest, fit.interest[1:], strict=False):
        if start <= oldest:
            note = "Against an item's first day. Moved until runs match reward by age."
            name = f"interest_from_day_{start}"
            yield _tuned(name, np.exp(level), note, is_known, is_inside=LEAST < level < before)
    note = "Visits go with this power of a user's real interactions. Moved until runs match them."
    is_inside = VISIT_POWER_RANGE[0] < fit.visit_power < VISIT_POWER_RANGE[1]
    yield _tuned("visit_power", fit.visit_power, note, bool(tuned.real["viewer_gini"]), is_inside)
    yield plain("tiring", ASSUMED_TIRING, "assumed", _TIRING)
    for name, weight in zip(FEATURES, fit.taste_weights, strict=True):
        if weight:
            yield plain(f"taste_{name}", weight, "measured", "A weight in the logit of a watch.")
    content, note = fit.content, "The weight of a viewer's profile times an item's vector."
    if content.error is None:
        yield plain("content_taste", 0, "assumed", f"{note} {NO_DATA}")
        return
    yield estimated("content_taste", content.weight, content.error, note)
    if content.auc is not None and content.auc_error is not None:
        note = "How well that tells a held-out interaction from its creator's neighbouring items."
        yield estimated("content_auc", content.auc, content.auc_error, note)


def _tuned(name: str, value: float, note: str, is_known: bool, is_inside: bool) -> Parameter:
    if is_known and is_inside:
        return plain(name, value, "measured", note)
    return plain(name, value, "assumed", f"{note} {_ON_A_BOUND if is_known else NO_DATA}")


def _watching(world: FittedWorld, rules: FittedRules) -> Iterator[Parameter]:
    data = world.data
    if not (data.log and data.log.watches):
        note = "A watch of an item of the usual length, which is assumed to last half of it."
        yield plain("watch_seconds", ASSUMED_COMPLETION * data.usual_duration, "assumed", note)
        return
    yield plain("watch_seconds", np.nan, "measured", "")
    if data.has_logged_lengths and rules.watch_length_power is None:
        slope, note = (
            data.log.watches["length"],
            "The share watched goes with length to the minus this.",
        )
        yield estimated("watch_length_power", 1 - slope.value, float(slope.deviation[0]), note)
