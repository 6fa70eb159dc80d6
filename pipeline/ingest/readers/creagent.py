"""CreAgent's Small_YouTube: `users.json` and `providers.json`. They hold lists and no times."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any

from pipeline.ingest.column_settings import ColumnSettings
from pipeline.ingest.readers.headers import find_header
from pipeline.ingest.readers.nested import NOT_AN_OBJECT, Row, dig, elements
from pipeline.ingest.rows import Source

USERS, PROVIDERS = "creagent users", "creagent providers"
USED = {"user_name", "history", "channel_name", "creation_frequency", "history_items"}
USED |= {"id", "title", "description", "genre", "tags"}

NEEDS_PROVIDERS = (
    "is CreAgent's users.json, whose videos are in providers.json, and that file is missing. "
    "The authors publish it on Google Drive, linked from data/youtube/README.md in "
    "https://github.com/shawnye2000/CreAgent. Put it in raw/ too."
)
_NO_TIMES = "It has no times: list order stands in, and analyses that need dates cannot use it."


def is_user(value: dict[str, Any]) -> bool:
    return {"user_name", "history"} <= value.keys()


def is_provider(value: dict[str, Any]) -> bool:
    return {"channel_name", "history_items"} <= value.keys()


def is_profiles(value: dict[str, Any], columns: ColumnSettings) -> bool:
    if not all(isinstance(text, str) for text in value.values()):
        return False
    is_prose = 2 * sum(" " in text for text in value.values()) > len(value)
    return is_prose and find_header([list(value)], columns)[0] < max(1, min(2, len(value) // 2))


def user_rows(source: Source, users: Iterable[Any]) -> Iterator[Row]:
    source.notes.add(_NO_TIMES)
    seen: Counter[str] = Counter()
    positions = count(1)
    for user in users:
        if not isinstance(user, dict):
            yield "comments", NOT_AN_OBJECT
        name = _distinct(dig(user, "user_name"), seen)
        for video_id in elements(dig(user, "history")):
            row = {"author_id": name, "video_id": video_id, "list_position": str(next(positions))}
            yield "comments", row


def provider_rows(source: Source, providers: Iterable[Any]) -> Iterator[Row]:
    source.notes.add(_NO_TIMES)
    seen: Counter[str] = Counter()
    positions = count(1)
    for provider in providers:
        title, rate = dig(provider, "channel_name"), dig(provider, "creation_frequency")
        channel_id = _distinct(title, seen)
        yield "channels", {"channel_id": channel_id, "title": title, "creation_rate": rate}
        for item in elements(dig(provider, "history_items")):
            row = {name: dig(item, name) for name in ("title", "description", "genre", "tags")}
            row |= {"video_id": dig(item, "id"), "channel_id": channel_id}
            yield "videos", row | {"list_position": str(next(positions))}


def _distinct(name: Any, seen: Counter[str]) -> str | None:
    """Names serve as ids, and two entries with one name are still two people."""
    if not name:
        return None
    seen[str(name)] += 1
    return str(name) if seen[str(name)] == 1 else f"{name} ({seen[str(name)]})"
