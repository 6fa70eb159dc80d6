"""Every parameter of the fitted world, with its source: the rows of models.world."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pipeline.world.clicks.listing import viewer_parameters
from pipeline.world.fitted import measures
from pipeline.world.fitted.calibration import Calibration
from pipeline.world.fitted.draws import ranges
from pipeline.world.fitted.world import FittedWorld
from pipeline.world.parameters import NO_DATA, Parameter, Source, estimated, plain, setting
from pipeline.world.responses.reference import HALF_LIFE_DAYS
from pipeline.world.settings import FittedRules, Targets
from pipeline.world.uploads.leaving import LEAVING_SHARE
from pipeline.world.uploads.model import UploadModel

_RANGES = {
    "reward_response": "The elasticity of a newcomer's odds of an upload to its views. The default "
    "is set from the experiment of Hu et al.",
    "exit_response": "Minus the elasticity of a newcomer's hazard of leaving to its views.",
    "entry_response": "The elasticity of arrivals to newcomers' views.",
    "viewer_response": "The elasticity of a viewer's odds of a visit to its satisfaction.",
    "churn_response": "Minus the elasticity of a viewer's hazard of leaving to its satisfaction.",
    "feed_share": "Of all views, the share that comes from the ranker's slates.",
    "appeal_share": "Of the spread of log reward, the share that is appeal and not exposure.",
    "unlogged_penalty": "Taken from the logit of a click on what the log could have shown and "
    "never did.",
    "watch_length_power": "The share watched goes with an item's length to the minus this.",
}
_SETTINGS = {
    "response_fade": "Upload days after which a creator responds half as much.",
    "viewer_turnover": "The share of viewers who leave in 30 days today, and of those who arrive.",
    "practice": "The logit of a watch that a creator gains for each unit of log uploads.",
    "follow_probability": "The probability that a watch makes a follower.",
    "follow_pull": "The logit of a watch that following adds.",
    "leave_after_skip": "The probability that a skip ends a visit.",
}


def list_parameters(
    world: FittedWorld, rules: FittedRules, targets: Targets, tuned: Calibration
) -> list[Parameter]:
    """`world` is the first scenario's, and `rules` are as its settings give them."""
    note = "From [targets]. eval.realism says whether it was met."
    aims = targets.model_dump(exclude_none=True)
    return [
        *_responses(world, rules),
        *(plain(name, value, "target", note) for name, value in aims.items()),
        *_uploads(world),
        *_rewards(world),
        *viewer_parameters(world, rules, targets, tuned),
    ]


def _responses(world: FittedWorld, rules: FittedRules) -> Iterator[Parameter]:
    for name, (low, high) in ranges(world.data, world.fit, rules).items():
        source: Source = "set" if rules.is_set(name) else "assumed"
        note = _RANGES[name]
        if name in world.fit.tested:
            source, note = "tested", f"{note.partition('. ')[0].rstrip('.')}. From [past_tests]."
        span = Parameter(name, (low + high) / 2, low, high, source, note)
        yield span if low < high else replace(span, low=None, high=None)
    yield from (setting(rules, name, note) for name, note in _SETTINGS.items())
    yield plain("response_half_life", HALF_LIFE_DAYS, "assumed", "Days, of the memory of reward.")
    note = "Of the creators whom the forecast has silent for a year, those who have left for good."
    yield plain("leaving_share", LEAVING_SHARE, "assumed", note)
    if found := measures.reward_association(world.data):
        note = (
            f"A real newcomer's logit of uploading again within {measures.RETURN_DAYS} days, for "
            "each unit of log reward. It is no proof of a response, and runs do not use it."
        )
        yield estimated("reward_association", *found, note)


def _uploads(world: FittedWorld) -> Iterator[Parameter]:
    fit = world.fit
    for parameter in UploadModel.from_dict(fit.uploads).parameters():
        if parameter.parameter == "arrivals_per_day" and fit.arrivals_per_day is not None:
            note = "Moved to meet monthly_new_creators."
            yield plain(parameter.parameter, fit.arrivals_per_day, "target", note)
        else:
            yield parameter
    if fit.upload_shift:
        note = "Added to the daily logit of an upload, to meet monthly_lapse."
        yield plain("upload_shift", fit.upload_shift, "target", note)


def _rewards(world: FittedWorld) -> Iterator[Parameter]:
    spreads, titles = world.fit.spreads, world.fit.titles
    is_fitted = measures.reward_spreads(world.data) is not None
    for kind, among, value, error in (
        ("between", "creators", spreads.between, spreads.between_error),
        ("within", "one creator's items", spreads.within, spreads.within_error),
    ):
        name, note = (
            f"reward_spread_{kind}",
            f"The deviation of log {world.data.reward_unit} among {among}.",
        )
        if is_fitted and not spreads.is_on_a_bound(value):
            factor = np.exp(1.96 * error)
            yield Parameter(name, value, value / factor, value * factor, "measured", note)
        else:
            yield plain(name, value, "assumed", NO_DATA)
    if titles.error is None:
        yield plain("title_slope", 0, "assumed", "Too few titles with rewards: titles do nothing.")
        return
    note = f"Later videos' log reward on what their titles predict (r = {titles.correlation:.2f})."
    held_out = estimated("title_slope", titles.slope, titles.error, note)
    unused = replace(held_out, value=0.0, note=f"{note} Not established, so titles do nothing.")
    yield held_out if titles.is_established else unused
