"""What is read straight from the data, before anything is simulated."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic_core import to_jsonable_python
from scipy.special import expit

from pipeline.errors import InputError
from pipeline.simulation.arrays import Floats
from pipeline.simulation.creators.choice import fit_genre_choice, real_observations
from pipeline.simulation.viewers.features import FEATURES
from pipeline.simulation.viewers.taste import TasteModel, fit_logistic
from pipeline.world.clicks.from_comments import ContentTaste
from pipeline.world.fitted.data import MONTH, RealPlatform
from pipeline.world.fitted.fit import WorldFit
from pipeline.world.fitted.interest import assumed_by_age, first_guess
from pipeline.world.fitted.spreads import Spreads
from pipeline.world.fitted.titles import TitleEffect
from pipeline.world.uploads.model import UploadModel

RETURN_DAYS = 180
# These say how popular a creator is, which appeal now does; and they count uncollected as unseen.
_NOT_TASTE = ("popularity", "output", "breadth_by_popularity", "mainstream_by_popularity")
_ASSUMED_LATE_ERROR = 0.5
_FEWEST_NEWCOMERS = 50
_FIRST_DAYS = 11
_MOST_CHOICES = 3000


def measure(data: RealPlatform, titles: Sequence[str], max_age: int) -> WorldFit:
    """`titles` are those of `data.videos`."""
    late = late_share(data, max_age)
    return WorldFit(
        uploads=UploadModel.fit(data.history).as_dict(),
        genre_choice=_genre_choice(data),
        taste_weights=_taste_weights(data),
        content=ContentTaste() if data.log else ContentTaste.fit(data.sample),
        spreads=reward_spreads(data) or Spreads(),
        titles=TitleEffect.fit(data.videos, titles),
        late_error=late[1] if late else _ASSUMED_LATE_ERROR,
        interest=first_guess(reward_by_age(data, max_age)),
    )


def _genre_choice(data: RealPlatform) -> dict[str, Any]:
    found = real_observations(data.sample, data.videos.rewards[data.item_videos])
    some = found[:: 1 + len(found) // _MOST_CHOICES]
    return to_jsonable_python(fit_genre_choice(some)) if some else {}


def _taste_weights(data: RealPlatform) -> tuple[float, ...]:
    try:
        weights = TasteModel.fit(data.sample).weights
    except InputError:
        if not data.log:  # with one, they are needed only for tastes that move
            raise
        weights = np.zeros(len(FEATURES))
    return tuple(np.where(np.isin(FEATURES, _NOT_TASTE), 0, weights).tolist())


def reward_spreads(data: RealPlatform) -> Spreads | None:
    return Spreads.fit(data.videos.creators, np.log1p(data.videos.rewards))


def has_ages(data: RealPlatform, max_age: int) -> bool:
    """Whether some items' first days were seen, which all later interest is measured against."""
    return bool(data.by_age[:, : min(max_age + 1, _FIRST_DAYS)].any())


def reward_by_age(data: RealPlatform, max_age: int) -> Floats:
    if not has_ages(data, max_age):
        return assumed_by_age(max_age + 1)
    by_age: Floats = data.by_age.sum(axis=0)[: max_age + 1]
    return by_age


def late_share(data: RealPlatform, max_age: int) -> tuple[float, float] | None:
    """Of reward after day 10, and the error of its log-odds, by a jackknife over sets of videos."""
    early, late = (part.sum(1) for part in np.hsplit(data.by_age[:, : max_age + 1], [_FIRST_DAYS]))
    if np.count_nonzero(late) < 2 or np.count_nonzero(early) < 2:
        return None
    without_each = np.log((late.sum() - late) / (early.sum() - early))
    share = late.sum() / (early.sum() + late.sum())
    return float(share), float(without_each.std() * np.sqrt(len(late) - 1))


def reward_association(data: RealPlatform) -> tuple[float, float] | None:
    """The log-odds that a newcomer uploads again, for each unit of its first item's log reward."""
    videos, first_days = data.videos, data.first_days
    firsts = np.flatnonzero(np.diff(videos.creators, prepend=-1))
    waited = videos.days - first_days[videos.creators]
    returned = np.bincount(videos.creators, (waited > 0) & (waited <= RETURN_DAYS)) > 0
    is_seen = (first_days <= -RETURN_DAYS) & (first_days > 3 * MONTH - data.span_days)
    is_seen &= data.has_whole_history & ~np.isnan(videos.rewards[firsts])
    logs, returned = np.log1p(videos.rewards[firsts][is_seen]), returned[is_seen]
    if len(logs) < _FEWEST_NEWCOMERS or not np.ptp(logs) or not 0 < returned.mean() < 1:
        return None
    [slope], intercept = fit_logistic(logs[:, None], returned)
    probabilities = expit(slope * logs + intercept)
    weights = probabilities * (1 - probabilities)
    information = (weights * (logs - np.average(logs, weights=weights)) ** 2).sum()
    return float(slope), float(information**-0.5)
