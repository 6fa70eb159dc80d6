"""The creators that have a profile: the sample's, and any other that a language model will play."""

from collections import Counter

import numpy as np

from pipeline.profiles.deriving import CreatorEvidence
from pipeline.sample.loading import load_evidence
from pipeline.settings.model import Settings
from pipeline.simulation.platform.cohort import World
from pipeline.simulation.runs.worlds import Worlds
from pipeline.storage.database import Connection
from pipeline.world.fitted.data import YEAR, RealPlatform
from pipeline.world.fitted.world import FittedWorld

_RECENT_ITEMS = 5


def profiled_creators(world: World) -> list[int]:
    """Not newcomers, who have no record, nor those silent for a year, who would seldom be asked."""
    creators = world.creators
    if isinstance(world, FittedWorld):
        creators = world.real_creators
        is_named = np.isin(
            np.array(world.sample.creator_ids)[creators], world.rules.include_creators
        )
        creators = creators[(world.data.last_days[creators] > -YEAR) | is_named]
    return [int(creator) for creator in creators]


def all_evidence(
    connection: Connection, settings: Settings, worlds: Worlds
) -> list[CreatorEvidence]:
    evidence = load_evidence(connection)
    if not worlds.fitted:
        return evidence
    played = {
        creator
        for scenario in settings.scenarios.values()
        if scenario.is_fitted and scenario.reads_profiles
        for world in worlds.each(scenario.simulation, scenario.simulation.seeds)
        for creator in profiled_creators(world)
    }
    data, sampled = worlds.fitted.data, set(worlds.sample.creator_ids)
    others = [
        creator for creator in sorted(played) if data.sample.creator_ids[creator] not in sampled
    ]
    return evidence + [_from_videos(data, creator) for creator in others]


def _from_videos(data: RealPlatform, creator: int) -> CreatorEvidence:
    own = np.flatnonzero(data.sample.item_creators == creator)
    items = [data.sample.items[item] for item in own[::-1]]
    views = data.videos.rewards[data.item_videos[own]]
    has_views = data.reward_unit == "views" and not np.isnan(views).all()
    genres = Counter(item.genre for item in items).most_common()
    return CreatorEvidence(
        creator_id=data.sample.creator_ids[creator],
        subscribers=None,
        mean_views=float(np.nanmean(views)) if has_views else None,
        items_per_day=float(data.recent_rates[creator]),
        genre_shares=tuple((genre, count / len(items)) for genre, count in genres),
        recent_items=tuple(items[:_RECENT_ITEMS]),
        recent_replies=(),
    )
