"""A loopback stand-in for the YouTube Data API v3, built from Google's reference.

    with YouTubeServer() as server:
        CollectSettings(channels=server.handles, api_base=server.url)  # with server.key

By default: 4 channels of 8 videos in 4 genres, with 15 comments a video from 24 users, each of
whom comments on at least 10 videos. One reply a video is its creator's.
"""

import base64
import json
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from typing import Any, Self
from urllib.parse import parse_qsl, urlsplit

Json = dict[str, Any]
Query = dict[str, str]

SHOWN_REPLIES = 5  # a thread carries only some of its replies
_METHODS = {  # parts, filters, largest page
    "channels": ({"id", "snippet", "statistics", "contentDetails"}, {"id", "forHandle"}, 50),
    "playlistItems": ({"id", "contentDetails"}, {"playlistId"}, 50),
    "videos": ({"id", "snippet", "statistics", "contentDetails"}, {"id"}, 50),
    "commentThreads": ({"id", "snippet", "replies"}, {"videoId"}, 100),
    "comments": ({"id", "snippet"}, {"parentId"}, 100),
}


class Refusal(Exception):
    """An error in Google's envelope. With status 0 the connection is dropped instead."""

    def __init__(
        self, status: int, reason: str, message: str = "No.", detail: str = "", wait_s: int = 0
    ) -> None:
        self.status, self.wait_s = status, wait_s
        error = {"code": status, "message": message, "errors": [{"reason": reason}]}
        self.body = {"error": error | ({"details": [{"reason": detail}]} if detail else {})}


@dataclass
class Comment:
    id: str
    author: str
    text: str
    published_at: str
    updated_at: str
    replies: list["Comment"] = field(default_factory=list)


@dataclass
class Video:
    id: str
    channel_id: str
    title: str
    category_id: int
    published_at: str
    views: int = 1_000
    comments_off: bool = False
    private: bool = False
    pinned: Comment | None = None
    threads: list[Comment] = field(default_factory=list)  # oldest first

    def comments(self) -> list[Comment]:
        return [comment for top in self.threads for comment in (top, *top.replies)]


@dataclass
class Channel:
    id: str
    handle: str
    subscribers: int = 5_000
    videos: list[Video] = field(default_factory=list)  # oldest first


class YouTubeServer:
    key = "test-key-for-the-loopback-server"

    def __init__(self, channels: int = 4) -> None:
        self.channels: list[Channel] = []
        self.largest_page = 100  # maxResults is only an upper bound
        self.quota = 10_000
        self.requests: list[tuple[str, Query]] = []
        self.before: Callable[[str, Query], None] = lambda method, query: None  # may refuse
        self.token_epoch = 0  # raise it to expire every page token
        self._serial = count(1)
        for c in range(channels):
            channel = self.add_channel(f"@maker{c}")
            for v in range(8):
                video = self.add_video(channel, (24, 20, 10, 27)[(c + (v % 4 == 3)) % 4])
                for u in range(14):
                    top = self.add_comment(video, user=(6 * c + 3 * v + u) % 24)
                self.add_comment(video, parent=top).author = channel.id

    def __enter__(self) -> Self:
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _handler(self))
        self.url = f"http://127.0.0.1:{self._http.server_port}/youtube/v3"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._http.shutdown()
        self._http.server_close()

    @property
    def handles(self) -> list[str]:
        return [channel.handle for channel in self.channels]

    def public_videos(self) -> list[Video]:
        return [video for each in self.channels for video in each.videos if not video.private]

    def comment_ids(self) -> list[str]:
        """Every comment and reply that can be fetched, sorted."""
        videos = [video for video in self.public_videos() if not video.comments_off]
        return sorted(comment.id for video in videos for comment in video.comments())

    def now(self) -> str:
        """A clock that moves an hour whenever it is read."""
        moment = datetime(2024, 1, 1, tzinfo=UTC) + timedelta(hours=next(self._serial))
        return moment.strftime("%Y-%m-%dT%H:%M:%SZ")

    def add_channel(self, handle: str) -> Channel:
        self.channels.append(Channel(f"UCmaker{next(self._serial):017}", handle))
        return self.channels[-1]

    def add_video(self, channel: Channel, category_id: int = 24) -> Video:
        n = next(self._serial)
        channel.videos.append(Video(f"v{n:010}", channel.id, f"Take {n}", category_id, self.now()))
        return channel.videos[-1]

    def add_comment(self, video: Video, user: int = 0, parent: Comment | None = None) -> Comment:
        n, now = next(self._serial), self.now()
        name = f"{parent.id}.r{n}" if parent else f"Ug{n:08}"
        comment = Comment(name, f"UCcommenter{user:013}", f"Remark {n} <3 & café", now, now)
        (parent.replies if parent else video.threads).append(comment)
        return comment

    def answer(self, method: str, query: Query, key: str | None) -> Json:
        self.requests.append((method, query))
        if key is None:
            raise Refusal(403, "forbidden", "Method doesn't allow unregistered callers.")
        if key != self.key:
            raise Refusal(400, "badRequest", "API key not valid.", "API_KEY_INVALID")
        if self.quota < 1:
            raise Refusal(403, "quotaExceeded")
        self.quota -= 1  # invalid requests cost a unit too
        self.before(method, query)
        parts = _validate(method, query)
        items = getattr(self, f"_{method}")(query)
        body = {"kind": f"youtube#{method[:-1]}ListResponse", **self._page(method, query, items)}
        body["items"] = [
            {"kind": f"youtube#{method[:-1]}", "id": item["id"]}
            | {part: item[part] for part in parts if part in item}
            for item in body["items"]
        ]
        if method == "channels" and not items:
            del body["items"]
        return body

    def _page(self, method: str, query: Query, items: list[Json]) -> Json:
        if method == "videos":  # its ids are not paged, though those of channels are
            return {"items": items}
        size, start = int(query.get("maxResults", 20 if "comment" in method else 5)), 0
        size = min(size, self.largest_page)
        prefix = f"{self.token_epoch}:"
        tokens = [base64.urlsafe_b64encode((prefix + i["id"]).encode()).decode() for i in items]
        if "pageToken" in query:
            if query["pageToken"] not in tokens:
                raise Refusal(400, "invalidPageToken")
            start = tokens.index(query["pageToken"])
        more = {"nextPageToken": tokens[start + size]} if start + size < len(items) else {}
        return {"items": items[start : start + size], **more}

    def _channels(self, query: Query) -> list[Json]:
        handle = "@" + query.get("forHandle", "").lstrip("@").lower()
        return [
            {
                "id": channel.id,
                "snippet": {
                    "title": channel.handle[1:].title(),
                    "customUrl": channel.handle,
                    "publishedAt": "2015-01-01T00:00:00Z",
                },
                "statistics": {
                    "subscriberCount": str(channel.subscribers),
                    "videoCount": str(sum(not video.private for video in channel.videos)),
                },
                "contentDetails": {"relatedPlaylists": {"uploads": "UU" + channel.id[2:]}},
            }
            for channel in self.channels
            if channel.id in query.get("id", "").split(",") or channel.handle == handle
        ]

    def _playlistItems(self, query: Query) -> list[Json]:
        for channel in self.channels:
            if "UU" + channel.id[2:] == query["playlistId"] and channel.videos:
                newest_first = reversed(channel.videos)
                return [
                    {"id": f"p{v.id}", "contentDetails": {"videoId": v.id}} for v in newest_first
                ]
        raise Refusal(404, "playlistNotFound")

    def _videos(self, query: Query) -> list[Json]:
        public = {video.id: video for video in self.public_videos()}
        return [
            {
                "id": video.id,
                "snippet": {
                    "channelId": video.channel_id,
                    "publishedAt": video.published_at,
                    "title": video.title,
                    "description": f"All about {video.title}.",
                    "tags": ["test"],
                    "categoryId": str(video.category_id),
                },
                "contentDetails": {"duration": "PT4M13S"},
                "statistics": {"viewCount": str(video.views), "likeCount": "10"}
                | ({} if video.comments_off else {"commentCount": str(len(video.comments()))}),
            }
            for video in map(public.get, query["id"].split(","))
            if video
        ]

    def _commentThreads(self, query: Query) -> list[Json]:
        video = next((v for v in self.public_videos() if v.id == query["videoId"]), None)
        if video is None:
            raise Refusal(404, "videoNotFound")
        if video.comments_off:
            raise Refusal(403, "commentsDisabled")
        threads = []
        newest_first = video.threads[::-1]
        for top in sorted(newest_first, key=lambda each: each is not video.pinned):
            shown = [_comment(video, reply, top) for reply in top.replies[:SHOWN_REPLIES]]
            snippet = {
                "channelId": video.channel_id,
                "videoId": video.id,
                "topLevelComment": _comment(video, top),
                "totalReplyCount": len(top.replies),
            }
            replies = {"replies": {"comments": shown}} if shown else {}
            threads.append({"id": top.id, "snippet": snippet, **replies})
        return threads

    def _comments(self, query: Query) -> list[Json]:
        for video in self.public_videos():
            for top in video.threads:
                if top.id == query["parentId"]:
                    return [_comment(video, reply, top) for reply in top.replies]
        raise Refusal(404, "commentNotFound")


def _validate(method: str, query: Query) -> list[str]:
    known_parts, filters, largest = _METHODS[method]
    parts = query.get("part", "").split(",")
    if "part" not in query or not filters & set(query):
        raise Refusal(400, "missingRequiredParameter")
    if not set(parts) <= known_parts:
        raise Refusal(400, "unknownPart")
    if len(filters & set(query)) > 1 or (
        method == "videos" and {"maxResults", "pageToken"} & set(query)
    ):
        raise Refusal(400, "incompatibleParameters")
    if len(query.get("id", "").split(",")) > 50:
        raise Refusal(400, "invalidFilters")
    if not 1 <= int(query.get("maxResults", 1)) <= largest:
        raise Refusal(400, "invalidParameter")
    return parts


def _comment(video: Video, comment: Comment, parent: Comment | None = None) -> Json:
    snippet = {
        "channelId": video.channel_id,
        "authorDisplayName": f"@person{comment.author[-4:]}",
        "authorChannelId": {"value": comment.author},
        "textDisplay": escape(comment.text),
        "textOriginal": comment.text,
        "likeCount": 1,
        "publishedAt": comment.published_at,
        "updatedAt": comment.updated_at,
    } | ({"parentId": parent.id} if parent else {})
    return {"kind": "youtube#comment", "id": comment.id, "snippet": snippet}


def _handler(server: YouTubeServer) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            url = urlsplit(self.path)
            method, query = url.path.removeprefix("/youtube/v3/"), dict(parse_qsl(url.query))
            if method not in _METHODS:
                return self.send_error(404)
            status, wait_s = 200, 0
            try:
                body = server.answer(
                    method, query, self.headers["X-Goog-Api-Key"] or query.get("key")
                )
            except Refusal as refusal:
                status, body, wait_s = refusal.status, refusal.body, refusal.wait_s
            if status:
                self.send_response(status)
                self.send_header("Content-Type", "application/json; charset=UTF-8")
                if wait_s:
                    self.send_header("Retry-After", str(wait_s))
                self.end_headers()
                self.wfile.write(json.dumps(body).encode())

        def log_message(self, format: str, *args: Any) -> None:
            pass

    return Handler
