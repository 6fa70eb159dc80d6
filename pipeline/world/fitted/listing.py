"""Every parameter of the fitted world, with its source: the rows of models.world."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from pipeline.simulation.viewers.features import FEATURES
from pipeline.world.fitted import measures
from pipeline.world.fitted.facts import Facts
from pipeline.world.fitted.interest import BAND_STARTS, assumed_by_age
from pipeline.world.fitted.response import HALF_LIFE_DAYS
from pipeline.world.fitted.world import FittedWorld
from pipeline.world.parameters import Parameter, Source
from pipeline.world.settings import Range, Targets
from pipeline.world.uploads.model import UploadModel

_Z = 1.96
_NO_DATA = "The data cannot tell, so this is a default."


def list_parameters(
    world: FittedWorld, targets: Targets, real: Facts, simulated: Facts
) -> list[Parameter]:
    """`world` is the first scenario's, and the facts are those of the last round of tuning."""
    return [
        *_responses(world),
        *_targets(targets),
        *_supply(world),
        *_appeal(world, targets, real),
        *_interest(world),
        *_viewers(world, targets, real, simulated),
    ]


def _plain(name: str, value: float, source: Source, note: str) -> Parameter:
    return Parameter(name, float(value), None, None, source, note)


def _around(name: str, value: float, log_error: float, source: Source, note: str) -> Parameter:
    low, high = value * np.exp([-_Z * log_error, _Z * log_error])
    return Parameter(name, value, float(low), float(high), source, note)


def _setting(world: FittedWorld, key: str, note: str, name: str = "") -> Parameter:
    value = getattr(world.rules, key)
    source: Source = "set" if key in world.rules.model_fields_set else "assumed"
    if isinstance(value, Range):
        return Parameter(key, (value.low + value.high) / 2, value.low, value.high, source, note)
    return _plain(name or key, value, source, note)


def _responses(world: FittedWorld) -> Iterator[Parameter]:
    unit = "for each unit of log reward against the status quo. Logs cannot identify it."
    yield _setting(world, "reward_response", f"A newcomer's daily log-odds of an upload, {unit}")
    yield _setting(world, "viewer_response", f"A viewer's daily log-odds of a visit, {unit}")
    yield _setting(
        world, "response_fade", "Upload days after which a creator responds half as much."
    )
    yield _plain("response_half_life", HALF_LIFE_DAYS, "assumed", "Days, of the memory of reward.")
    if found := measures.reward_association(world.data):
        slope, error = found
        note = (
            f"A real newcomer's log-odds of uploading again within {measures.RETURN_DAYS} days, "
            "for each unit of log reward. It is no proof of a response, and runs do not use it."
        )
        low, high = slope - _Z * error, slope + _Z * error
        yield Parameter("reward_association", slope, low, high, "measured", note)


def _targets(targets: Targets) -> Iterator[Parameter]:
    for name, value in targets.model_dump(exclude_none=True).items():
        yield _plain(name, value, "target", "From [targets]. eval.realism says whether it was met.")


def _supply(world: FittedWorld) -> Iterator[Parameter]:
    fit = world.fit
    for parameter in UploadModel.from_dict(fit.uploads).parameters():
        if parameter.parameter == "arrivals_per_day" and fit.arrivals_per_day is not None:
            note = "Moved to meet monthly_new_creators."
            yield _plain(parameter.parameter, fit.arrivals_per_day, "target", note)
        else:
            yield parameter
    if fit.upload_shift:
        note = "Added to the daily log-odds of an upload, to meet monthly_lapse."
        yield _plain("upload_shift", fit.upload_shift, "target", note)


def _appeal(world: FittedWorld, targets: Targets, real: Facts) -> Iterator[Parameter]:
    fit, spreads, unit = world.fit, world.fit.spreads, world.data.reward_unit
    is_measured = measures.reward_spreads(world.data) is not None
    for kind, owner, among, value, appeal, error in (
        (
            "between",
            "creator",
            "creators",
            spreads.between,
            fit.creator_appeal,
            spreads.between_error,
        ),
        (
            "within",
            "item",
            "one creator's items",
            spreads.within,
            fit.item_appeal,
            spreads.within_error,
        ),
    ):
        fact = f"reward_spread_{kind}"
        note = f"The standard deviation of log {unit} among {among}." if is_measured else _NO_DATA
        spread = _around(fact, value, error, "measured" if is_measured else "assumed", note)
        yield spread
        source: Source = "measured" if real[fact] else "assumed"
        note = f"The standard deviation among {among}, in the log-odds of a watch."
        if owner == "creator" and targets.top_percent_share:
            source, note = "target", f"{note} Moved to meet top_percent_share."
        else:
            note += f" Moved until runs match {fact}." if real[fact] else f" {_NO_DATA}"
        yield _around(f"{owner}_appeal", appeal, error, source, note)

    titles = fit.titles
    if titles.error is None:
        yield _plain("title_slope", 0, "assumed", "Too few titles with rewards: titles do nothing.")
        return
    low, high = titles.slope - _Z * titles.error, titles.slope + _Z * titles.error
    note = f"Later videos' log reward on what their titles predict (r = {titles.correlation:.2f})."
    held_out = Parameter("title_slope", titles.slope, low, high, "measured", note)
    unused = replace(held_out, value=0.0, note=f"{note} Not established, so titles do nothing.")
    yield held_out if titles.is_established else unused


def _interest(world: FittedWorld) -> Iterator[Parameter]:
    max_age = world.rules.max_item_age
    late, by_age = measures.late_share(world.data, max_age), assumed_by_age(max_age + 1)
    share, error = late or (float(by_age[11:].sum() / by_age.sum()), world.fit.late_error)
    low, high = expit(logit(share) + _Z * error * np.array([-1, 1])).tolist()
    note = f"Of an item's interactions in its first {max_age} days." if late else _NO_DATA
    yield Parameter(
        "reward_after_day_10", share, low, high, "measured" if late else "assumed", note
    )
    source: Source = "measured" if world.data.by_age.any() else "assumed"
    for start, level in zip(BAND_STARTS[1:], world.fit.interest[1:], strict=True):
        note = "Against an item's first day. Moved until runs match reward by age."
        if start <= max_age:
            yield _plain(f"interest_from_day_{start}", np.exp(level), source, note)


def _viewers(
    world: FittedWorld, targets: Targets, real: Facts, simulated: Facts
) -> Iterator[Parameter]:
    fit, logged = world.fit, world.fit.logged
    note = "The chance of watching a random new item in the first slot, before any shift."
    yield _setting(world, "click_rate", note, name="first_slot_click_rate")
    if aim := targets.click_rate or logged.click_rate:
        source: Source = "target" if targets.click_rate else "measured"
        note = "Added to the log-odds of a watch, to meet click_rate."
        yield _plain("click_shift", fit.click_shift, source, note)
        if not targets.click_rate:
            yield _plain("click_rate", aim, source, "Clicks over impressions, in the log.")
    else:
        note = "What the first scenario makes of first_slot_click_rate."
        yield _plain("click_rate", simulated["click_rate"] or 0, "assumed", note)

    position = _setting(world, "position_power", "The chance of a watch goes with slot ^ -this.")
    if len(logged.position_factors) > 1 and position.source != "set":
        slots = np.log(np.arange(1, len(logged.position_factors) + 1))
        power = -slots @ np.log(np.maximum(logged.position_factors, 1e-6)) / (slots @ slots)
        note = "The power of the slot that is nearest to models.position_effect, which runs use."
        position = _plain("position_power", power, "measured", note)
    yield position
    yield _setting(world, "leave_after_skip", "The chance that a skip ends a visit.")

    activity = _setting(world, "viewer_activity", "The mean chance of a visit in a day.")
    if logged.viewer_activity and activity.source != "set":
        activity = replace(activity, value=logged.viewer_activity, source="measured")
    yield activity
    note = "Visits go with this power of a user's real interactions. Moved until runs match them."
    yield _plain(
        "visit_power", fit.visit_power, "measured" if real["viewer_gini"] else "assumed", note
    )

    seconds = world.watch_seconds[: len(world.data.durations)].mean()
    note = "The mean of a watch."
    if not logged.watch_seconds and not np.isnan(world.data.durations).all():
        note += " Durations are real; that half of one is watched is assumed."
    source = "measured" if logged.watch_seconds else "assumed"
    yield _plain("watch_seconds", logged.watch_seconds or seconds, source, note)
    for name, weight in zip(FEATURES, fit.taste_weights, strict=True):
        if weight:
            yield _plain(
                f"taste_{name}", weight, "measured", "A weight in the log-odds of a watch."
            )
