"""Facts that are counted alike on the real platform and on a simulated one."""

from dataclasses import dataclass

import numpy as np
import scipy

from pipeline.simulation.arrays import Floats, Ints
from pipeline.simulation.streams import Streams
from pipeline.world.fitted.data import MONTH, Videos
from pipeline.world.fitted.spreads import Spreads
from pipeline.world.fitted.world import FittedWorld

Facts = dict[str, float | None]

_DAYS_TO_EARN = 10  # younger items are left out of the facts on reward
_FEWEST = 20
_WINDOWS = 4


@dataclass(frozen=True)
class Observed:
    """A platform over the `days` that end on day 0."""

    days: int
    known_days: int  # how far back its uploads are known
    videos: Videos
    by_viewer: Floats  # rewards given
    by_age: Floats  # rewards, by the item's age in days

    @property
    def rewarded(self) -> tuple[Ints, Floats]:
        """The creator and reward of each item of those days."""
        videos, newest = self.videos, -min(_DAYS_TO_EARN, self.days // 3)
        kept = (videos.days > -self.days) & (videos.days <= newest) & ~np.isnan(videos.rewards)
        return videos.creators[kept], videos.rewards[kept]

    @property
    def reward_level(self) -> float | None:
        _, rewards = self.rewarded
        return float(np.log1p(rewards).mean()) if len(rewards) >= _FEWEST else None


def real_windows(world: FittedWorld) -> list[Observed]:
    """Return the cohort over the data's last few stretches of a run's length, the latest first."""
    data, rules = world.data, world.rules
    counts = np.bincount(data.sample.interaction_users, minlength=len(data.sample.user_ids))
    in_cohort, windows = np.isin(data.videos.creators, world.real_creators), []
    for number in range(int(np.clip(data.span_days // rules.steps - 1, 1, _WINDOWS))):
        back = number * rules.steps
        kept = in_cohort & (data.videos.days <= -back)
        creators, days, rewards = (column[kept] for column in vars(data.videos).values())
        windows.append(
            Observed(
                days=rules.steps,
                known_days=data.span_days - back,
                videos=Videos(creators, days + back, rewards),
                by_viewer=counts[world.viewers].astype(float),
                by_age=data.by_age.sum(axis=0)[: rules.max_item_age + 1],
            )
        )
    return windows


def facts_of(seen: Observed, reward_level: float | None) -> Facts:
    creators, rewards = seen.rewarded
    thinned = _thinned(rewards, reward_level)
    spreads = Spreads.fit(creators, np.log1p(thinned))
    totals = np.bincount(creators, rewards)[np.unique(creators)].astype(float)
    ever = float(seen.by_age.sum())
    return supply_facts(seen.videos.creators, seen.videos.days, seen.days, seen.known_days) | {
        "reward_spread_within": spreads.within if spreads else None,
        "reward_spread_between": spreads.between if spreads else None,
        "creator_gini": _gini(totals) if len(rewards) >= _FEWEST else None,
        "unrewarded_share": float((thinned == 0).mean()) if len(rewards) >= _FEWEST else None,
        "viewer_gini": _gini(seen.by_viewer),
        "reward_by_day_1": _ratio(seen.by_age[:2].sum(), ever),
        "reward_after_day_10": _ratio(seen.by_age[11:].sum(), ever),
    }


def supply_facts(creators: Ints, days: Ints, window: int, known_days: int) -> Facts:
    """Over the `window` days that end on day 0."""

    def uploaders(first: int, length: int) -> Ints:
        return np.unique(creators[(days >= first) & (days < first + length)])

    start = 1 - window
    now, before = uploaders(start, window), uploaders(start - window, window)
    newcomers = len(np.setdiff1d(now, creators[days < start]))
    starts = range(start, 2 - MONTH, MONTH // 3)
    months = [(uploaders(first - MONTH, MONTH), uploaders(first, MONTH)) for first in starts]
    monthly = sum(len(month) for _, month in months)
    lapsed = sum(len(np.setdiff1d(earlier, month)) for earlier, month in months)
    with_a_past = {
        "creators_still_active": _ratio(len(np.intersect1d(before, now)), len(before)),
        "newcomers_per_day": newcomers / window,
        "monthly_new_creators": _ratio(newcomers / window * MONTH * len(months), monthly),
        "monthly_lapse": _ratio(lapsed, sum(len(earlier) for earlier, _ in months)),
    }
    return {
        "uploads_per_day": float((days >= start).sum() / window) if known_days >= window else None,
        **(with_a_past if known_days >= 2 * window else dict.fromkeys(with_a_past)),
    }


def top_percent_share(totals: Floats) -> float | None:
    """Where a hundredth of the creators is no whole number, the last of them counts in part."""
    shares = np.append(0, np.sort(totals)[::-1].cumsum())
    return _ratio(np.interp(len(totals) / 100, np.arange(len(shares)), shares), shares[-1])


def _thinned(rewards: Floats, level: float | None) -> Floats:
    """A small audience cannot spread as millions of views do, so both are cut to one level."""
    if not level or not len(rewards) or np.log1p(rewards).mean() <= level:
        return rewards
    log_share = scipy.optimize.brentq(
        lambda s: np.log1p(rewards * np.exp(s)).mean() - level, -60, 0
    )
    kept = Streams(0).stream("thinning").binomial(rewards.astype(np.int64), np.exp(log_share))
    return np.asarray(kept, float)


def _gini(values: Floats) -> float | None:
    ranks = 2 * np.arange(len(values)) - len(values) + 1
    return _ratio((np.sort(values) * ranks).sum(), len(values) * values.sum())


def _ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None
