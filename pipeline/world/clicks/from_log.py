"""Fits clicks per impression, and the length of a watch, to an impression log.

    P(click) = slot factor x logistic(age + creator + item + viewer + viewer's tastes)

The ranker that made the log may have known more than the log shows. What it chose to show in the
log's first days reveals some of that, so exposure then is a covariate of each later click.
"""

from collections.abc import Mapping
from dataclasses import replace

import numba
import numpy as np
from scipy.special import logit

from pipeline.simulation.arrays import Flags, Floats, Ints
from pipeline.world.clicks.effects import CONTENT, Design, Posterior, Tastes, fit_effects, predictor
from pipeline.world.clicks.log_fit import LogFit, Rows, earlier_alike, pair_keys
from pipeline.world.fitted.data import YEAR, RealPlatform
from pipeline.world.fitted.spreads import Spreads

AGE_BANDS = np.array([0, 1, 2, 3, 4, 6, 8, 11, 15, 22, 31, 46, 61, 91, 181])  # their first days
FEWEST_CLICKS = 40  # and as many impressions without one

_EARLY_SHARE = 0.25  # of the log's days
_FEWEST_SHOWN = 3  # impressions, below which the log says nothing of a creator
_RARELY = 0.03  # of an age's share under random ranking; at this it is half unlogged
_FEWEST_WATCHES = 30
_RECENT_DAYS = 45
# A weight of the other sign would reward a quirk of the log, so its term is dropped.
_SIGNS = {"tiring": -1, "after_click": -1, "pair_favour": 1, "item_favour": 1}
_REPEATED_FROM = 0.05  # of impressions; fewer repeats are taken for accidents
_NODES = np.array([0.0, 1.355626, -1.355626, 2.856970, -2.856970])  # Gauss-Hermite, for a normal
_WEIGHTS = np.array([0.533333, 0.222076, 0.222076, 0.011257, 0.011257])


class ClickModel:
    """The terms of every row of a log. It can be fitted to some rows, and predict others."""

    def __init__(self, rows: Rows, data: RealPlatform, has_skips: bool, knows_slots: bool) -> None:
        """Unless a random arm gave the slot factors, their slope is fitted again with the rest."""
        self._has_skips = has_skips
        sample, self._rows, self._data = data.sample, rows, data
        self._creators = creators = sample.item_creators[rows.items]
        viewers, creator_count = int(rows.viewers.max()) + 1, len(sample.creator_ids)
        self._viewer_count = viewers = max(viewers, len(sample.user_ids))
        self._pairs, pairs = np.unique(pair_keys(rows.viewers, creators), return_inverse=True)
        genres = len(sample.genres)
        self._groups = {
            "age": (age_bands(rows.ages), len(AGE_BANDS)),
            "creator": (creators, creator_count),
            "item": (rows.items, len(sample.items)),
            "viewer": (rows.viewers, viewers),
            "genre": (rows.viewers * genres + sample.item_genres[rows.items], viewers * genres),
            "pair": (pairs, len(self._pairs)),
        }
        is_early = rows.days < rows.days.min() + _EARLY_SHARE * (rows.days.max() - rows.days.min())
        self._early_by_viewer = np.bincount(rows.viewers, is_early, viewers).astype(float)
        self._early_by_creator = np.bincount(creators, is_early, creator_count) / max(
            is_early.sum(), 1
        )
        self._early_by_pair = np.log1p(np.bincount(pairs, is_early))
        expected = self._early_by_viewer[rows.viewers] * self._early_by_creator[creators]
        self._favour_of_item = _favour_of_old_items(rows, is_early, data)
        self._standing = _standing_before(int(rows.days.min()), data)
        favours = {
            "pair_favour": self._early_by_pair[pairs] - np.log1p(expected),
            "item_favour": self._favour_of_item[rows.items],
        }
        self._covariates = {
            "constant": np.ones(len(rows)),
            "log_age": np.log1p(rows.ages),
            "length": log_lengths(sample.item_durations, data)[rows.items],
            "standing": self._standing[creators],
            "tiring": np.log1p(earlier_alike(pair_keys(rows.slates, creators))),
            "log_slot": np.log1p(rows.slots.clip(0)) * (not knows_slots),
            "after_click": _follows_a_click(rows) * float(has_skips),
            "seen": (earlier_alike(pair_keys(rows.viewers, rows.items)) > 0).astype(float),
            # An early click raises early exposure too, so those rows have weights of their own.
            **{name: favour * ~is_early for name, favour in favours.items()},
            **{f"early_{name}": favour * is_early for name, favour in favours.items()},
        }

    def fit(
        self, kept: Flags, factors: Floats, start: Mapping[str, Posterior] | None = None
    ) -> dict[str, Posterior]:
        """`factors` are by row."""
        for name, sign in _SIGNS.items():
            if start and sign * start[name].value < 0:
                self._covariates[name][:] = 0
        clicked, factors = self._rows.clicked[kept], factors[kept]
        return fit_effects(
            self._design(kept),
            lambda means, variances: _derivatives(means, variances, factors, clicked),
            float(logit(min(clicked.sum() / factors.sum(), 0.9))),
            start,
        )

    def probabilities(self, effects: Mapping[str, Posterior], kept: Flags) -> Floats:
        """Return those of a click in the first slot."""
        means, variances = predictor(self._design(kept), effects)
        logits = means[:, None] + np.sqrt(variances)[:, None] * _NODES
        probabilities: Floats = 1 / (1 + np.exp(-logits)) @ _WEIGHTS
        return probabilities

    def content_scores(self, effects: Mapping[str, Posterior], kept: Flags) -> Floats:
        tastes, rows = effects[CONTENT].mean.reshape(self._viewer_count, -1), self._rows.where(kept)
        vectors = self._data.sample.item_vectors[rows.items]
        scores: Floats = np.einsum("ij,ij->i", tastes[rows.viewers], vectors)
        return scores

    def summary(self, effects: Mapping[str, Posterior], factors: Floats) -> LogFit:
        """Keep what runs need. `factors` are by slot."""
        rows, sample = self._rows, self._data.sample
        users = len(sample.user_ids)
        pairs = self._pairs[self._pairs >> 32 < users]
        clicks = dict(effects) | {
            "creator": effects["creator"].shifted(effects["standing"].value * self._standing),
            "item": effects["item"].shifted(effects["item_favour"].value * self._favour_of_item),
            "pair": effects["pair"]
            .shifted(effects["pair_favour"].value * self._early_by_pair)
            .first(len(pairs)),
            "viewer": effects["viewer"].first(users),
            "genre": effects["genre"].first(users * len(sample.genres)),
            CONTENT: effects[CONTENT].first(users * sample.item_vectors.shape[1]),
        }
        oldest = int(np.clip(rows.ages.max(), 1, YEAR))
        is_live = self._data.item_days[rows.items] > -oldest
        is_recent = (rows.viewers < users) & (
            is_live | (rows.days > rows.days.max() - _RECENT_DAYS)
        )
        shown = np.bincount(self._creators, minlength=len(sample.creator_ids))
        on_offer = (self._data.last_days >= rows.days.min() - oldest) & (
            self._data.first_days < rows.days.max()
        )
        return LogFit(
            clicks=clicks,
            watches=_fit_watches(rows, self._data, effects["item"]),
            pairs=pairs,
            early_by_viewer=self._early_by_viewer[:users],
            early_by_creator=self._early_by_creator,
            is_unlogged=on_offer & (shown < _FEWEST_SHOWN),
            unlogged_ages=_unlogged_ages(rows.ages, oldest),
            position_factors=factors,
            visit_shares=_visit_shares(rows, users),
            recent=rows.where(is_recent),
            slate_size=_slate_size(rows),
            oldest_age=oldest,
            repeats=_repeats(rows),
            has_skips=self._has_skips,
        )

    def _design(self, kept: Flags) -> Design:
        rows, vectors = self._rows, self._data.sample.item_vectors
        return Design(
            {name: (levels[kept], count) for name, (levels, count) in self._groups.items()},
            {name: values[kept] for name, values in self._covariates.items()},
            Tastes(rows.viewers[kept], rows.items[kept], vectors, self._viewer_count),
        )


def age_bands(ages: Ints) -> Ints:
    return np.searchsorted(AGE_BANDS, ages, side="right") - 1


def log_lengths(durations: Floats, data: RealPlatform) -> Floats:
    """Return the log of each duration over the usual one."""
    lengths: Floats = np.log(np.maximum(durations, 1) / data.usual_duration)
    return lengths


def _unlogged_ages(ages: Ints, oldest: int) -> Floats:
    """An age that is hardly ever shown is shown for a reason, which flatters its click rate."""
    bands = age_bands(np.arange(oldest + 1))
    daily = np.bincount(age_bands(ages), None, len(AGE_BANDS))[bands] / np.bincount(bands)[bands]
    return np.append(1 / (1 + daily / daily.mean() / _RARELY), 1)


def _follows_a_click(rows: Rows) -> Flags:
    first = np.full(rows.slates.max() + 1, np.inf)
    np.minimum.at(first, rows.slates[rows.clicked], rows.slots[rows.clicked])
    follows: Flags = rows.slots > first[rows.slates]
    return follows


def _standing_before(day: int, data: RealPlatform) -> Floats:
    """By creator, from its videos' views before the log. Later views hold the log's own clicks."""
    videos, count = data.videos, len(data.sample.creator_ids)
    is_known = (videos.days < day) & (data.reward_unit == "views")
    logs = np.where(is_known, np.log1p(videos.rewards), np.nan)
    spreads = Spreads.fit(videos.creators, logs)
    return spreads.standings(videos.creators, logs, count)[0] if spreads else np.zeros(count)


def _favour_of_old_items(rows: Rows, is_early: Flags, data: RealPlatform) -> Floats:
    """By item older than the log, its log of early impressions, against others of its age."""
    ages = rows.days.min() - data.item_days
    is_old = (ages > 0) & (ages <= rows.ages.max())
    logs, bands = np.log1p(np.bincount(rows.items, is_early, len(ages))), age_bands(ages.clip(0))
    usual = np.bincount(bands, logs * is_old) / np.maximum(np.bincount(bands, is_old), 1)
    favour: Floats = (logs - usual[bands]) * is_old
    return favour


def _fit_watches(rows: Rows, data: RealPlatform, pull: Posterior) -> dict[str, Posterior]:
    """Model the mean of a watch's seconds, by gamma quasi-likelihood with a log link."""
    rows, sample = rows.where(rows.seconds > 0), data.sample
    if len(rows) < _FEWEST_WATCHES:
        return {}
    users = len(sample.user_ids)
    design = Design(
        {
            "creator": (sample.item_creators[rows.items], len(sample.creator_ids)),
            "item": (rows.items, len(sample.items)),
            "viewer": (rows.viewers, max(int(rows.viewers.max()) + 1, users)),
        },
        {
            "constant": np.ones(len(rows)),
            "length": log_lengths(sample.item_durations, data)[rows.items],
            "pull": pull.mean[rows.items],  # negative where there is clickbait
        },
    )
    seconds = np.minimum(rows.seconds, np.quantile(rows.seconds, 0.999))

    def likelihood(means: Floats, variances: Floats) -> tuple[Floats, Floats]:
        excess = seconds * np.exp(-means) - 1
        dispersion = np.clip(np.mean(excess**2 + variances), 0.01, 4)
        return excess / dispersion, np.full(len(rows), 1 / dispersion)

    effects = fit_effects(design, likelihood, float(np.log(seconds.mean())), exact=("length",))
    means, variances = predictor(design, effects)
    lack = np.log(seconds.sum() / np.exp(means + variances / 2).sum())
    return effects | {
        "constant": replace(effects["constant"], mean=effects["constant"].mean + lack),
        "viewer": effects["viewer"].first(users),
    }


def _visit_shares(rows: Rows, users: int) -> Floats:
    days = np.unique(rows.days)
    if len(days) < 2:
        return np.zeros(0)
    visits = np.unique(pair_keys(rows.viewers, rows.days - days[0])) >> 32
    shares = np.bincount(visits, minlength=users)[:users] / len(days)
    # Shrunk toward the mean by as much of their variance as the days' own noise explains.
    noise = (shares * (1 - shares)).mean() / (len(days) - 1)
    shrunk: Floats = shares + (shares.mean() - shares) * min(noise / (shares.var() + 1e-12), 1)
    return shrunk


def _slate_size(rows: Rows) -> int:
    """Return the usual number of a slate's rows, or its slots where each row has its own time."""
    size = np.median(np.unique(rows.slates, return_counts=True)[1])
    if size == 1 and rows.slots.max() < 0:
        visits = pair_keys(rows.viewers, rows.days - rows.days.min())
        size = np.median(np.unique(visits, return_counts=True)[1])
    elif size == 1:
        size = len(rows) / max((rows.slots == 0).sum(), 1)
    return int(np.clip(round(float(size)), 1, 1000))


def _repeats(rows: Rows) -> str:
    """Tell which items the platform shows a viewer again on a later day."""
    keys = pair_keys(rows.viewers, rows.items)
    order = np.argsort(keys, kind="stable")
    comes_again = (np.diff(keys[order]) == 0) & (np.diff(rows.days[order]) > 0)
    if comes_again.mean() < _REPEATED_FROM:
        return "none"
    after_click = comes_again[rows.clicked[order][:-1]]
    return "all" if len(after_click) and after_click.mean() >= _REPEATED_FROM else "skipped"


@numba.njit(cache=True, fastmath=True)  # type: ignore[untyped-decorator]
def _derivatives(
    means: Floats, variances: Floats, factors: Floats, clicked: Flags
) -> tuple[Floats, Floats]:
    gradient, information = np.zeros(len(means)), np.zeros(len(means))
    for row in range(len(means)):
        deviation = np.sqrt(variances[row])
        for node in range(len(_NODES)):
            liking = 1 / (1 + np.exp(-min(max(means[row] + deviation * _NODES[node], -30.0), 15.0)))
            probability = factors[row] * liking
            weight = _WEIGHTS[node] * (1 - liking) / (1 - probability)
            gradient[row] += weight * (clicked[row] - probability)
            information[row] += weight * probability * (1 - liking)
    return gradient, information
