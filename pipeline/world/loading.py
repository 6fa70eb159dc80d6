"""Reads every channel and video into the form that the fitted world takes."""

from dataclasses import replace
from datetime import date
from io import BytesIO

import numpy as np
import pandas as pd

from pipeline.project_files import read_sql
from pipeline.sample.vectors import load_content
from pipeline.simulation.arrays import Floats, Ints
from pipeline.simulation.creators.protocol import OwnItem
from pipeline.simulation.platform.sample import Sample
from pipeline.storage.database import Connection, records, scalar
from pipeline.world.clicks.log_fit import LogFit
from pipeline.world.fitted.data import YEAR, RealPlatform, Videos
from pipeline.world.settings import OLDEST_FITTED_ITEM
from pipeline.world.uploads.history import closing_day

ASSUMED_RATE = 0.25  # uploads a day, of a creator whose videos have no dates and who has no rate
_AGE_PARTS = 20


def load_with_log(
    connection: Connection, cutoff: date | None, items_per_creator: int
) -> tuple[RealPlatform, list[str]]:
    """Load the platform, and if an impression log was fitted, its viewers and that fit."""
    if not records(connection, "from models.log_measures where parameter = 'log_impressions'"):
        return load_platform(connection, cutoff, items_per_creator)
    data, titles = load_platform(connection, cutoff, items_per_creator, "private.log_viewers")
    saved = np.load(BytesIO(scalar(connection, "select arrays from private.log_fit")))
    return replace(data, log=LogFit.from_arrays(saved)), titles


def load_platform(
    connection: Connection,
    cutoff: date | None,
    items_per_creator: int,
    viewers: str = "small_youtube.users",
) -> tuple[RealPlatform, list[str]]:
    """With the title of every video. Creators remember their newest items, and the last year's."""

    def query(name: str, **more: object) -> pd.DataFrame:
        shared = f"with interactions as not materialized ({read_sql('world/interactions')})"
        text = f"{shared} from ({read_sql(f'world/{name}')})"
        return connection.execute(text, {"cutoff": cutoff, **more}).df()

    videos = query("videos")
    creators, creator_ids = pd.factorize(videos["channel_id"])
    is_dated = bool(videos["day"].notna().mean() >= 0.5)
    rates = videos.groupby(creators)["creation_rate"].first().fillna(ASSUMED_RATE).to_numpy(float)
    days = _real_days(videos, cutoff) if is_dated else _even_days(videos, rates[creators])
    unit = next((name for name in ("views", "collected") if videos[name].gt(0).any()), None)
    rewards = videos[unit].to_numpy(float, na_value=np.nan) if unit else np.full(len(days), np.nan)

    kept = np.flatnonzero((videos["recency_rank"] <= items_per_creator) | (days > -YEAR))
    items, genres = videos.iloc[kept], tuple(sorted(set(videos["genre"])))
    pairs = query("pairs", viewers=viewers)
    paired_items = pd.Index(items["video_id"]).get_indexer(pd.Index(pairs["video_id"]))
    users = records(connection, f"select user_id from {viewers} order by draw_order")
    sample = Sample(
        genres=genres,
        creator_ids=tuple(creator_ids),
        items_per_day=rates,
        user_ids=tuple(user["user_id"] for user in users),
        items=(own := _own_items(items)),
        item_creators=creators[kept].astype(np.int64),
        item_genres=pd.Index(genres).get_indexer(pd.Index(items["genre"])).astype(np.int64),
        interaction_users=pairs["user"].to_numpy(np.int64)[paired_items >= 0],
        interaction_items=paired_items[paired_items >= 0].astype(np.int64),
        content=load_content(connection, own),
        known_durations=items["seconds"].to_numpy(float, na_value=np.nan),
    )
    ages, by_age = (
        query("ages", oldest=OLDEST_FITTED_ITEM),
        np.zeros((_AGE_PARTS, OLDEST_FITTED_ITEM + 1)),
    )
    by_age[ages["part"].to_numpy(int), ages["age"].to_numpy(int)] = ages["rate"]
    platform = RealPlatform(
        sample=sample,
        videos=Videos(creators.astype(np.int64), days, rewards),
        item_videos=kept,
        is_dated=is_dated,
        reward_unit={"views": "views", "collected": "collected interactions", None: ""}[unit],
        by_age=by_age,
        partial=np.unique(creators[videos["is_history_partial"].to_numpy(bool)]).astype(np.int64),
    )
    return platform, videos["title"].tolist()


def _real_days(videos: pd.DataFrame, cutoff: date | None) -> Ints:
    """The few videos with no date count as the oldest, and stray late ones as the newest."""
    days = videos["day"].fillna(videos["day"].min()).to_numpy(np.int64)
    last: int = (cutoff - date(1970, 1, 1)).days - 1 if cutoff else closing_day(days)
    return np.asarray(np.minimum(days - last, 0), np.int64)


def _even_days(videos: pd.DataFrame, rates: Floats) -> Ints:
    ago = (videos["recency_rank"].to_numpy() - 0.5) / np.maximum(rates, 1 / YEAR)
    return -np.asarray(ago, np.int64)


def _own_items(items: pd.DataFrame) -> tuple[OwnItem, ...]:
    tags = [tuple(own) if isinstance(own, list | np.ndarray) else () for own in items["tags"]]
    texts = (
        items[name].fillna("").tolist() for name in ("video_id", "genre", "title", "description")
    )
    return tuple(map(OwnItem, *texts, tags))
