"""yt-dlp's `.info.json`. Only the fields named here are taken: its URLs hold an IP address."""

from collections.abc import Iterable, Iterator
from typing import Any

from pipeline.ingest.readers.nested import NOT_AN_OBJECT, Row, dig, elements
from pipeline.ingest.rows import NotData, Source

FORMAT = "yt-dlp"
USED = {
    *("_type", "entries", "epoch", "id", "title", "description", "tags", "categories", "duration"),
    *("channel_id", "channel", "uploader", "channel_follower_count", "timestamp", "upload_date"),
    *("view_count", "like_count", "comment_count", "comments", "parent", "text"),
    *("author", "author_id", "author_is_uploader"),
}


def recognises(value: dict[str, Any]) -> bool:
    return "id" in value and (
        bool(value.keys() & {"extractor", "extractor_key", "_type"})
        or ("upload_date" in value and bool(value.keys() & {"categories", "comments", "channel"}))
        or {"categories", "channel_id", "timestamp"} <= value.keys()
    )


def rows(source: Source, values: Iterable[Any]) -> Iterator[Row]:
    is_empty = True
    for row in _rows(values):
        is_empty = False
        yield row
    if is_empty:
        raise NotData("describes a playlist, and holds no video's details.")


def _rows(values: Iterable[Any]) -> Iterator[Row]:
    for info in values:
        if not isinstance(info, dict):
            yield "videos", NOT_AN_OBJECT
        elif info.get("_type") == "playlist":
            yield from _channel(info)
            yield from _rows(entry for entry in elements(info.get("entries")) if entry)
        elif info.get("_type") != "url":  # that is a link to a video, from --flat-playlist
            yield from _channel(info)
            yield "videos", _video(info)
            for comment in elements(info.get("comments")):
                yield "comments", _comment(comment, info)


def _channel(info: dict[str, Any]) -> Iterator[Row]:
    if info.get("channel_id"):
        row = {
            "channel_id": info["channel_id"],
            "title": info.get("channel") or info.get("uploader"),
            "subscriber_count": info.get("channel_follower_count"),
            "fetched_at": info.get("epoch"),
        }
        yield "channels", row


def _video(info: dict[str, Any]) -> dict[str, Any]:
    same = ("channel_id", "title", "description", "tags", "view_count", "like_count")
    return {name: info.get(name) for name in same} | {
        "video_id": info.get("id"),
        "genre": next(iter(elements(info.get("categories"))), None),
        "published_at": info.get("timestamp") or info.get("upload_date"),
        "comment_count": info.get("comment_count"),
        "duration_seconds": info.get("duration"),
        "fetched_at": info.get("epoch"),
    }


def _comment(comment: Any, info: dict[str, Any]) -> dict[str, Any]:
    by_uploader = dig(comment, "author_is_uploader") is True
    return {
        "comment_id": dig(comment, "id"),
        "video_id": info.get("id"),
        "parent_id": dig(comment, "parent"),
        "author_id": (by_uploader and info.get("channel_id")) or dig(comment, "author_id"),
        "author_name": dig(comment, "author"),
        "published_at": dig(comment, "timestamp"),
        "text": dig(comment, "text"),
        "like_count": dig(comment, "like_count"),
        "fetched_at": info.get("epoch"),
        "is_time_approximate": "true",
    }
