"""The files that a platform's team would have."""

import numpy as np

from tests.twin.world import HISTORY_DAYS

GENRE_NAMES = ["Music", "Gaming", "Education", "Sports", "Comedy", "Travel", "Science", "Pets"]
HOUR, DAY = 3600, 86400


def write_videos(path, world, days):
    items, rng = world.items, np.random.default_rng([world.spec.seed, 1])
    count = len(world.titles)
    watched = np.concatenate([shown.item[shown.clicked] for shown in days])
    _write(
        path,
        video_id=_ids("v", np.arange(count)),
        channel_id=_ids("c", items["creator"]),
        genre=np.take(GENRE_NAMES, items["genre"]),
        published_at=_times(items["day"] * DAY + rng.integers(6 * HOUR, size=count)),
        title=world.titles,
        tags=["|".join(title.lower().split()[:2]) for title in world.titles],
        duration_seconds=items["duration"].astype(int),
        view_count=np.bincount(watched, minlength=count),
        fetched_at=_times(np.full(count, HISTORY_DAYS * DAY - 1)),
    )


def write_log(path, world, days):
    rng = np.random.default_rng([world.spec.seed, 2])
    log = _logged(world, days, rng)
    shares = rng.beta(4 * log["share"], 4 * (1 - log["share"]))
    seconds = np.maximum(shares * world.items["duration"][log["item"]], 0.1).round(1)
    _write(
        path,
        viewer_id=_ids("u", log["viewer"]),
        video_id=_ids("v", log["item"]),
        shown_at=_times(log["time"]),
        position=log["position"],
        slate_id=_ids("s", log["slate"]),
        clicked=log["clicked"].astype(int),
        watch_seconds=np.where(log["clicked"], seconds, 0),
    )


def write_comments(path, world, days):
    """Some of the clicks: more of a talkative viewer's, and more of a popular video's."""
    rng = np.random.default_rng([world.spec.seed, 3])
    log = _logged(world, days, rng)
    viewers, items, times = (log[name][log["clicked"]] for name in ("viewer", "item", "time"))
    urge = np.bincount(items)[items] ** 0.3 * rng.lognormal(0, 0.6, len(world.seen))[viewers]
    kept = rng.random(len(items)) < world.spec.comment_share * urge / urge.mean()
    _write(
        path,
        comment_id=_ids("k", np.flatnonzero(kept)),
        video_id=_ids("v", items[kept]),
        author_id=_ids("u", viewers[kept]),
        published_at=_times(times[kept] + rng.integers(HOUR, size=kept.sum())),
    )


def _logged(world, days, rng):
    days, viewer_count = days[-world.spec.log_days :], len(world.seen)
    log = {name: np.concatenate([vars(shown)[name] for shown in days]) for name in vars(days[0])}
    day = np.arange(HISTORY_DAYS - len(days), HISTORY_DAYS).repeat([len(d.item) for d in days])
    log["slate"] = day * viewer_count + log["viewer"]
    clock = rng.integers(6 * HOUR, 23 * HOUR, HISTORY_DAYS * viewer_count)
    return log | {"time": day * DAY + clock[log["slate"]]}


def _ids(prefix, numbers):
    return [f"{prefix}{number:06}" for number in numbers.tolist()]


def _times(seconds):
    return np.datetime_as_string(np.datetime64("2024-01-01T00:00:00") + seconds, timezone="UTC")


def _write(path, **columns):
    rows = zip(*(map(str, np.asarray(values).tolist()) for values in columns.values()), strict=True)
    path.write_text("\n".join(map(",".join, [columns, *rows])) + "\n")
