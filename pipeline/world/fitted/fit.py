"""All that is learnt from the data, as plain numbers. It names no person."""

from typing import Any

from pydantic import BaseModel, ConfigDict

from pipeline.world.fitted.spreads import Spreads
from pipeline.world.fitted.titles import TitleEffect

# Enters the id of every run in the fitted world. Raise it with any change that alters a result.
FITTED_WORLD_VERSION = 1


class Logged(BaseModel):
    """What an impression log measured. Whatever is left out is assumed."""

    model_config = ConfigDict(frozen=True)

    click_rate: float | None = None  # as the metric; the first scenario is moved to it
    position_factors: tuple[float, ...] = ()
    watch_seconds: float | None = None  # the mean of a watch
    viewer_activity: float | None = None  # the mean chance of a visit in a day
    taste_weights: tuple[float, ...] = ()  # for viewers.features.FEATURES, on true negatives


class WorldFit(BaseModel):
    model_config = ConfigDict(frozen=True)

    uploads: dict[str, Any]  # an UploadModel
    taste_weights: tuple[float, ...]
    spreads: Spreads  # of real rewards
    titles: TitleEffect
    logged: Logged = Logged()
    late_error: float  # of the log-odds that a reward comes after day 10

    # The rest are moved until runs of the first scenario agree with the data, or with targets.
    creator_appeal: float  # standard deviations, in the log-odds of a watch
    item_appeal: float
    interest: tuple[float, ...]  # its log, for each band of ages
    visit_power: float = 1  # visits go with this power of a user's real interactions
    click_shift: float = 0
    upload_shift: float = 0
    arrivals_per_day: float | None = None  # in place of the fitted rate
    reward_level: float | None = None  # the mean log reward at which spreads are compared
