"""One seed's world: its cohort, its newcomers, and its draw of all that is uncertain."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import scipy

from pipeline.simulation.arrays import Flags, Floats, Ints
from pipeline.simulation.platform.catalog import Catalog
from pipeline.simulation.platform.cohort import World, first_of
from pipeline.simulation.streams import Streams
from pipeline.simulation.viewers.taste import TasteModel
from pipeline.world.fitted.data import MONTH, YEAR, RealPlatform
from pipeline.world.fitted.draws import Draws, draw
from pipeline.world.fitted.fit import WorldFit
from pipeline.world.fitted.interest import BAND_STARTS
from pipeline.world.settings import FittedRules
from pipeline.world.uploads.model import UploadModel
from pipeline.world.uploads.state import UploadState

NEWCOMER = "new:"  # and a number: the id of a creator who joins


@dataclass(frozen=True)
class FittedWorld(World):
    """`sample` and `creators` end with those who may join, twice as many as do today."""

    rules: FittedRules
    data: RealPlatform
    fit: WorldFit
    seed: int
    draws: Draws
    upload_model: UploadModel
    joining_steps: Ints  # this and the next two: for each of those who may join
    reluctances: Floats  # it joins if arrivals are above this many times today's
    templates: Ints  # the recent real newcomer whose traits it has

    @classmethod
    def of(cls, data: RealPlatform, fit: WorldFit, rules: FittedRules, seed: int = 0) -> Self:
        streams, ids, rules = Streams(seed), data.sample.creator_ids, as_logged(rules, data)
        is_recent = data.last_days > -YEAR
        order = np.lexsort((streams.stream("creator cohort").random(len(ids)), ~is_recent))
        real = first_of(ids, rules.creators, rules.include_creators, "creators", order)
        users = data.sample.user_ids
        order = streams.stream("viewer cohort").permutation(len(users))
        viewers = first_of(users, rules.viewers, rules.include_viewers, "viewers", order)

        model = UploadModel.from_dict(fit.uploads).draw(streams.stream("upload model"))
        draws = draw(data, fit, model, rules, seed)
        rate = draws.arrivals_per_day * is_recent[real].sum() / max(is_recent.sum(), 1)
        joining, reluctances = _arrivals(rate, rules.steps, streams)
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
            reluctances=reluctances,
            templates=templates,
        )

    def for_seed(self, seed: int) -> Self:
        return self if seed == self.seed else self.of(self.data, self.fit, self.rules, seed)

    @property
    def real_creators(self) -> Ints:
        return self.creators[: len(self.creators) - len(self.templates)]

    @property
    def creator_count(self) -> int:
        return len(self.real_creators) + int((self.reluctances < 1).sum())

    @property
    def genre_choice(self) -> dict[str, Any]:
        return self.fit.genre_choice

    @property
    def repeats(self) -> str:
        return self.data.log.repeats if self.data.log else super().repeats

    @property
    def remembered_steps(self) -> int:
        return self.rules.max_item_age + 1 if self.data.log else super().remembered_steps

    @property
    def has_logged_click_rate(self) -> bool:
        return bool(
            self.data.log and self.data.log.has_skips and not self.rules.is_set("click_rate")
        )

    def with_newcomers(self, by_real_creator: Any) -> Any:
        return np.append(by_real_creator, by_real_creator[self.templates])

    @cached_property
    def is_small(self) -> Flags:
        """By creator, as in the metric small_creator_exposure."""
        videos, real = self.data.videos, self.real_creators
        known = np.bincount(videos.creators, ~np.isnan(videos.rewards))
        means = np.bincount(videos.creators, np.nan_to_num(videos.rewards)) / np.maximum(known, 1)
        rewards = (means * np.bincount(videos.creators))[real]
        top = np.argsort(-rewards, kind="stable")[: -(-len(real) // 5)]
        return ~np.isin(np.arange(len(self.sample.creator_ids)), real[top[rewards[top] > 0]])

    def is_new(self, step: int) -> Flags:
        """By creator, as in the metric new_creator_exposure."""
        return step < np.append(self.data.first_days, self.joining_steps) + MONTH

    def real_catalog(self) -> Catalog:
        return self.data.catalog

    def upload_state(self) -> UploadState:
        """Return a row for each of `creators`, with arrivals as they are today."""
        joining = np.where(self.reluctances < 1, self.joining_steps, 0)
        if self.data.is_dated:
            return UploadState.of(self.data.history, self.real_creators, joining)
        return UploadState.steady(self.data.recent_rates[self.real_creators], joining)

    def upload_uniforms(self, streams: Streams) -> Floats:
        return streams.stream("creator activity").random((len(self.creators), 2)).T

    @cached_property
    def taste(self) -> TasteModel:
        return TasteModel(self.sample, np.array(self.fit.taste_weights), 0.0)

    @cached_property
    def half_interest(self) -> Floats:
        """By band of ages. Without a log, half of the fall is in how often an item is on offer."""
        interest = np.array(self.fit.interest) + self.draws.late_interest * (BAND_STARTS > 10)
        return np.minimum.accumulate(interest) / 2 * (not self.data.log)

    @cached_property
    def visit_probabilities(self) -> Floats:
        if (log := self.data.log) and len(log.visit_shares):
            levels = np.maximum(log.visit_shares, 1e-3)
            if not self.rules.is_set("viewer_activity"):
                return levels
        else:
            counts = np.bincount(self.sample.interaction_users, None, len(self.sample.user_ids))
            levels = np.maximum(counts, 1.0) ** self.fit.visit_power
        levels, mean = levels / levels.min(), self.rules.viewer_activity
        # No level is below 1, so at a scale of 1 everyone comes every day.
        scale = scipy.optimize.brentq(
            lambda s: np.minimum(s * levels, 1).mean() - mean, 0, 1, xtol=1e-300
        )
        chances: Floats = np.minimum(scale * levels, 1)
        return chances

    def position_factors(self, slots: int) -> Floats:
        """A log's curve holds for the slots that it has, unless `position_power` is set."""
        factors = np.arange(1.0, slots + 1) ** -self.rules.position_power
        if not self.data.log or self.rules.is_set("position_power"):
            return factors
        logged = self.data.log.position_factors[:slots]
        last = len(logged) - 1
        return np.append(logged[:last], factors[last:] * logged[last] / factors[last])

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


def as_logged(rules: FittedRules, data: RealPlatform) -> FittedRules:
    """Take the slate's size and the pool's depth from the log, unless they are set."""
    if not data.log:
        return rules
    logged = {"slate_size": data.log.slate_size, "max_item_age": data.log.oldest_age}
    return rules.model_copy(update={k: v for k, v in logged.items() if not rules.is_set(k)})


def _arrivals(rate: float, steps: int, streams: Streams) -> tuple[Ints, Floats]:
    """Space them evenly, and their reluctances too, since their luck would only add noise."""
    time, place = streams.stream("arrivals").random(2)
    due = (2 * rate * np.arange(steps + 1) + time).astype(np.int64)
    joining = np.repeat(np.arange(1, steps + 1), np.diff(due))
    return joining, (place + np.arange(len(joining)) * (5**0.5 - 1) / 2) % 1 * 2
