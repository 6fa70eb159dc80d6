"""YouTube Data API v3: responses, or the resources in them."""

from collections.abc import Iterable, Iterator
from typing import Any

from pipeline.ingest.readers.nested import Row, dig, elements
from pipeline.ingest.rows import NOT_ON_A_VIDEO, Kind, NotData, Source
from pipeline.ingest.values.markup import from_html

FORMAT = "youtube api"
USED = {
    *("kind", "items", "fetchedAt", "id", "snippet", "statistics", "contentDetails", "duration"),
    *("topLevelComment", "replies", "comments", "videoId", "parentId", "channelId", "categoryId"),
    *("authorChannelId", "value", "authorDisplayName", "textOriginal", "textDisplay"),
    *("publishedAt", "updatedAt", "title", "description", "tags", "viewCount", "likeCount"),
    *("commentCount", "subscriberCount", "hiddenSubscriberCount", "videoCount"),
    *("etag", "pageInfo", "nextPageToken", "prevPageToken"),  # the envelope, which is no column
}


def recognises(value: dict[str, Any]) -> bool:
    if any(key.startswith(("snippet.", "snippet_")) for key in value):  # flattened to a table
        return False
    return (
        str(value.get("kind")).startswith("youtube#")
        or isinstance(value.get("snippet"), dict)
        or any(isinstance(dig(item, "snippet"), dict) for item in elements(value.get("items"))[:1])
    )


def rows(source: Source, values: Iterable[Any]) -> Iterator[Row]:
    unused: set[str] = set()
    last: Kind | None = None
    broken = 0
    for resource, fetched_at in _resources(values, None):
        name = _resource_name(resource)
        if name is None:
            broken += 1
        elif name not in _READERS:
            unused.add(name)
        else:
            for last, row in _READERS[name](resource):
                yield last, row | {"fetched_at": fetched_at}
    yield from [(last or "comments", {"fault": "not an API resource"})] * broken
    names = ", ".join(sorted(unused))
    if last is None and not broken:
        if unused == {"videoCategory"}:
            raise NotData("lists YouTube's categories, whose names are built in.")
        raise NotData(f"holds API resources that are not used: {names}." if unused else "is empty.")
    if unused:
        source.notes.add(f"API resources that are not used: {names}.")


def _resources(values: Iterable[Any], fetched_at: Any) -> Iterator[tuple[Any, Any]]:
    for value in values:
        time = dig(value, "fetchedAt") or fetched_at
        if isinstance(value, list):
            yield from _resources(value, time)
        elif dig(value, "items") is not None or str(dig(value, "kind")).endswith("ListResponse"):
            yield from _resources(elements(value.get("items")), time)
        else:
            yield value, time


def _resource_name(resource: Any) -> str | None:
    kind, snippet = dig(resource, "kind"), dig(resource, "snippet")
    if isinstance(kind, str):
        return kind.removeprefix("youtube#")
    # The `fields` parameter can leave the kind out.
    marks = {
        "topLevelComment": "commentThread",
        "textOriginal": "comment",
        "textDisplay": "comment",
        "assignable": "videoCategory",
        "resourceId": "playlistItem",
        "categoryId": "video",
        "channelId": "searchResult",
        "title": "channel",
    }
    return next((name for key, name in marks.items() if dig(snippet, key) is not None), None)


def _thread(thread: dict[str, Any]) -> Iterator[Row]:
    top = dig(thread, "snippet", "topLevelComment")
    video_id = dig(thread, "snippet", "videoId") or dig(top, "snippet", "videoId")
    top_id = dig(top, "id") or thread.get("id")
    shared = {"video_id": video_id, "fault": None if video_id or not top else NOT_ON_A_VIDEO}
    yield "comments", _comment_row(top) | shared | {"comment_id": top_id}
    replies = thread.get("replies")
    for reply in replies if isinstance(replies, list) else elements(dig(replies, "comments")):
        yield "comments", _comment_row(reply) | shared | {"parent_id": top_id}


def _comment(comment: dict[str, Any]) -> Iterator[Row]:
    yield "comments", _comment_row(comment)


def _comment_row(comment: Any) -> dict[str, Any]:
    snippet = dig(comment, "snippet")
    snippet = snippet if isinstance(snippet, dict) else {}
    author = snippet.get("authorChannelId")
    return {
        "comment_id": dig(comment, "id"),
        "video_id": snippet.get("videoId"),
        "parent_id": snippet.get("parentId"),
        "author_id": author.get("value") if isinstance(author, dict) else author,
        "author_name": snippet.get("authorDisplayName"),
        "published_at": snippet.get("publishedAt"),
        "updated_at": snippet.get("updatedAt"),
        "text": snippet.get("textOriginal") or _plain_text(snippet.get("textDisplay")),
        "like_count": snippet.get("likeCount"),
    }


def _plain_text(markup: Any) -> Any:
    return from_html(markup) if isinstance(markup, str) else markup


def _video(video: dict[str, Any]) -> Iterator[Row]:
    row = {
        "video_id": video.get("id"),
        "channel_id": dig(video, "snippet", "channelId"),
        "title": dig(video, "snippet", "title"),
        "description": dig(video, "snippet", "description"),
        "tags": dig(video, "snippet", "tags"),
        "category_id": dig(video, "snippet", "categoryId"),
        "published_at": dig(video, "snippet", "publishedAt"),
        "view_count": dig(video, "statistics", "viewCount"),
        "like_count": dig(video, "statistics", "likeCount"),
        "comment_count": dig(video, "statistics", "commentCount"),
        "duration_seconds": dig(video, "contentDetails", "duration"),
    }
    yield "videos", row


def _channel(channel: dict[str, Any]) -> Iterator[Row]:
    hidden = dig(channel, "statistics", "hiddenSubscriberCount") is True
    row = {
        "channel_id": channel.get("id"),
        "title": dig(channel, "snippet", "title"),
        "subscriber_count": None if hidden else dig(channel, "statistics", "subscriberCount"),
        "created_at": dig(channel, "snippet", "publishedAt"),
        "video_count": dig(channel, "statistics", "videoCount"),
    }
    yield "channels", row


_READERS = {"commentThread": _thread, "comment": _comment, "video": _video, "channel": _channel}
