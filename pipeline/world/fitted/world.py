"""One seed's world: its cohort, its newcomers, and its draw of all that is uncertain."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import scipy

from pipeline.simulation.arrays import Floats, Ints
from pipeline.simulation.platform.catalog import ASSUMED_WATCH_SECONDS, Catalog
from pipeline.simulation.platform.cohort import World, first_of
from pipeline.simulation.streams import Streams
from pipeline.simulation.viewers.taste import TasteModel
from pipeline.world.fitted.data import YEAR, RealPlatform
from pipeline.world.fitted.fit import WorldFit
from pipeline.world.fitted.interest import BAND_STARTS
from pipeline.world.settings import FittedRules as Rules
from pipeline.world.settings import Range
from pipeline.world.uploads.model import UploadModel
from pipeline.world.uploads.state import UploadState

NEWCOMER = "new:"  # and a number: the id of a creator who joins
ASSUMED_COMPLETION = 0.5  # of a video's duration


@dataclass(frozen=True)
class Draws:
    reward_response: float
    viewer_response: float
    creator_appeal: float
    item_appeal: float
    title_slope: float
    late_interest: float  # added to the log of interest after day 10
    arrivals_per_day: float


@dataclass(frozen=True)
class FittedWorld(World):
    """`sample` and `creators` end with the newcomers, in the order in which they join."""

    data: RealPlatform
    fit: WorldFit
    seed: int
    draws: Draws
    upload_model: UploadModel
    joining_steps: Ints
    templates: Ints  # for each newcomer, the recent real one whose traits it has

    @classmethod
    def of(cls, data: RealPlatform, fit: WorldFit, rules: Rules, seed: int = 0) -> Self:
        streams, ids = Streams(seed), data.sample.creator_ids
        is_recent = data.last_days > -YEAR
        order = np.lexsort((streams.stream("creator cohort").random(len(ids)), ~is_recent))
        real = first_of(ids, rules.creators, rules.include_creators, "creators", order)
        users = data.sample.user_ids
        order = streams.stream("viewer cohort").permutation(len(users))
        viewers = first_of(users, rules.viewers, rules.include_viewers, "viewers", order)

        model = UploadModel.from_dict(fit.uploads).draw(streams.stream("upload model"))
        draws = _draw(fit, model, rules, streams)
        rate = draws.arrivals_per_day * is_recent[real].sum() / is_recent.sum()
        if fit.arrivals_per_day is None:
            arrivals = streams.stream("arrivals").poisson(rate, rules.steps)
        else:  # evenly, so that a few seeds meet the target
            due = rate * np.arange(rules.steps + 1) + streams.stream("arrivals").random()
            arrivals = np.diff(due.astype(np.int64))
        joining = np.repeat(np.arange(1, rules.steps + 1), arrivals)
        templates = streams.stream("newcomers").choice(data.recent_newcomers, len(joining))
        new_ids = (f"{NEWCOMER}{seed}:{number}" for number in range(1, len(joining) + 1))
        return cls(
            sample=replace(data.sample, creator_ids=(*ids, *new_ids)),
            rules=rules,
            creators=np.append(real, len(ids) + np.arange(len(joining))),
            viewers=viewers,
            rates=data.recent_rates[np.append(real, templates)],
            data=data,
            fit=fit,
            seed=seed,
            draws=draws,
            upload_model=model,
            joining_steps=joining,
            templates=templates,
        )

    def for_seed(self, seed: int) -> Self:
        return self if seed == self.seed else self.of(self.data, self.fit, self.rules, seed)

    @property
    def real_creators(self) -> Ints:
        return self.creators[: len(self.creators) - len(self.templates)]

    def with_newcomers(self, by_real_creator: Any) -> Any:
        return np.append(by_real_creator, by_real_creator[self.templates])

    def real_catalog(self) -> Catalog:
        return replace(super().real_catalog(), steps=self.data.item_days)

    def upload_state(self) -> UploadState:
        """A row for each of `creators`."""
        if self.data.is_dated:
            return UploadState.of(self.data.history, self.real_creators, self.joining_steps)
        return UploadState.steady(self.data.recent_rates[self.real_creators], self.joining_steps)

    def draw_uploads(self, state: UploadState, streams: Streams, shift: Floats) -> Ints:
        uniforms = streams.stream("creator activity").random((2, len(self.creators)))
        shift = shift + self.fit.upload_shift
        return state.draw_uploads(self.upload_model, streams.step, uniforms, shift)

    @cached_property
    def taste(self) -> TasteModel:
        return TasteModel(self.sample, np.array(self.fit.taste_weights), 0.0)

    @cached_property
    def half_interest(self) -> Floats:
        """By band of ages. Half of the fall is in how often an item comes up, half in its pull."""
        interest = np.array(self.fit.interest) + self.draws.late_interest * (BAND_STARTS > 10)
        return np.minimum.accumulate(interest) / 2

    @cached_property
    def visit_probabilities(self) -> Floats:
        counts = np.bincount(self.sample.interaction_users, minlength=len(self.sample.user_ids))
        levels: Floats = np.maximum(counts, 1.0) ** self.fit.visit_power
        mean = self.rules.viewer_activity
        if self.fit.logged.viewer_activity and not self.rules.is_set("viewer_activity"):
            mean = self.fit.logged.viewer_activity
        # No level is below 1, so at a scale of 1 everyone comes every day.
        scale = scipy.optimize.brentq(
            lambda s: np.minimum(s * levels, 1).mean() - mean, 0, 1, xtol=1e-300
        )
        return np.minimum(float(scale) * levels, 1)

    def position_factors(self, slots: int) -> Floats:
        """A log's curve holds for the slots that it has, unless `position_power` is set."""
        factors = np.arange(1.0, slots + 1) ** -self.rules.position_power
        if self.rules.is_set("position_power"):
            return factors
        logged = self.fit.logged.position_factors[:slots] or (1.0,)
        last = len(logged) - 1
        return np.append(logged[:last], factors[last:] * logged[last] / factors[last])

    @cached_property
    def watch_seconds(self) -> Floats:
        """Of one watch, by creator."""
        durations, logged = self.data.durations, self.fit.logged.watch_seconds
        if np.isnan(durations).all():
            return np.full(len(self.sample.creator_ids), logged or ASSUMED_WATCH_SECONDS)
        usual = float(np.nanmean(durations))
        completion = logged / usual if logged and usual else ASSUMED_COMPLETION
        seconds: Floats = self.with_newcomers(np.nan_to_num(durations, nan=usual)) * completion
        return seconds

    def described_cohort(self) -> dict[str, Any]:
        data, real, none = self.data, self.real_creators, np.zeros(len(self.templates), np.int64)
        videos, known = data.videos, ~np.isnan(data.videos.rewards)
        counts = np.bincount(videos.creators, known)[real].tolist()
        sums = np.bincount(videos.creators, np.nan_to_num(videos.rewards))[real].tolist()
        rewards = [total / n if n else None for total, n in zip(sums, counts, strict=True)]
        genres = self.with_newcomers(data.main_genres)[self.creators]
        return super().described_cohort() | {
            "joined_at_step": np.append(np.zeros_like(real), self.joining_steps),
            "tenure_days": np.append(1 - data.first_days[real], none),
            "real_uploads": np.append(np.bincount(videos.creators)[real], none),
            "genre": [self.sample.genres[genre] for genre in genres],
            "real_reward": rewards + [None] * len(none),
        }


def _draw(fit: WorldFit, model: UploadModel, rules: Rules, streams: Streams) -> Draws:
    def within(response: Range | float, purpose: str) -> float:
        if isinstance(response, Range):
            return float(streams.stream(purpose).uniform(response.low, response.high))
        return response

    between, inside, title, late = streams.stream("fitted parameters").standard_normal(4).tolist()
    slope = fit.titles.slope + title * (fit.titles.error or 0)
    arrivals = fit.arrivals_per_day
    return Draws(
        reward_response=within(rules.reward_response, "reward response"),
        viewer_response=within(rules.viewer_response, "viewer response"),
        creator_appeal=fit.creator_appeal * float(np.exp(between * fit.spreads.between_error)),
        item_appeal=fit.item_appeal * float(np.exp(inside * fit.spreads.within_error)),
        title_slope=slope if fit.titles.is_established else 0.0,
        late_interest=late * fit.late_error,
        arrivals_per_day=model.arrivals_per_day if arrivals is None else arrivals,
    )
