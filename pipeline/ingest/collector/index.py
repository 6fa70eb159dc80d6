"""The collector's private record of what it holds and how far it has got.

It holds no comment's author or text. All of it can be lost at no cost but quota.
"""

import hashlib
import json
import sqlite3
from pathlib import Path
from typing import Any, Literal

from pipeline.ingest.collector.api import Resource
from pipeline.ingest.collector.tasks import Agenda
from pipeline.ingest.exclusions import NOBODY, Exclusions
from pipeline.ingest.readers.nested import dig

Change = Literal["new", "edited", "same"]

FILE_NAME = "index-v1.sqlite"

_SCHEMA = """
create table if not exists files (name text primary key, size integer not null);
create table if not exists names (name text primary key, channel_id text not null);
create table if not exists agenda (one integer primary key, json text not null);
create table if not exists resources (
    id text primary key,
    owner text,           -- a comment's video, or a video's channel
    parent text,          -- a reply's thread
    version blob not null,
    checked_count integer -- YouTube's count of comments or replies when they were last all read
) without rowid;
create index if not exists by_owner on resources (owner, parent);
"""
_VERSIONED = ("updatedAt", "publishedAt", "title", "description", "tags", "categoryId", "likeCount")


class Index:
    """Changes last only once `commit` is called."""

    def __init__(self, folder: Path, forgotten: Exclusions = NOBODY) -> None:
        self.forgotten = forgotten
        path = folder / FILE_NAME
        try:
            self._open(path)
        except sqlite3.OperationalError:
            raise  # a full disk or a lack of rights, not damage
        except sqlite3.DatabaseError:
            self._db.close()
            path.unlink()
            self._open(path)

    def _open(self, path: Path) -> None:
        self._db = sqlite3.connect(path)
        self._db.executescript(_SCHEMA)

    def close(self) -> None:
        self._db.close()

    def commit(self, agenda: Agenda) -> None:
        self._db.execute("replace into agenda values (1, ?)", [agenda.model_dump_json()])
        self._db.commit()

    def agenda(self) -> Agenda:
        return Agenda.model_validate_json(self._value("select json from agenda") or "{}")

    def forget_progress(self) -> None:
        for table in ("files", "agenda", "resources"):
            self._db.execute(f"delete from {table}")

    def erase(self, channel_id: str) -> None:
        """Leave no trace of a channel, its videos or the comments on them."""
        self._db.execute("pragma secure_delete = on")
        videos = "select id from resources where owner = ?1"
        self._db.execute(
            f"delete from resources where ?1 in (id, owner) or owner in ({videos})", [channel_id]
        )
        self._db.execute("delete from names where channel_id = ?", [channel_id])
        self.commit(Agenda())  # the next pass is planned anew, and skips what is held
        self._db.execute("vacuum")

    def files(self) -> dict[str, int]:
        return dict(self._db.execute("select name, size from files"))

    def add_file(self, path: Path) -> None:
        self._db.execute("replace into files values (?, ?)", [path.name, path.stat().st_size])

    def channel_id(self, name: str) -> str | None:
        """The id behind a name in the settings, if that channel was ever found."""
        found: str | None = self._value("select channel_id from names where name = ?", name)
        return found

    def add_name(self, name: str, channel_id: str) -> None:
        self._db.execute("replace into names values (?, ?)", [name, channel_id])

    def compare(self, resource: Resource) -> Change:
        version = self._value("select version from resources where id = ?", resource["id"])
        return "new" if version is None else "same" if version == _version(resource) else "edited"

    def add(self, resource: Resource) -> None:
        snippet = resource["snippet"]
        owner = snippet.get("videoId") or snippet.get("channelId")
        if self.forgotten.holds("video", owner) or self.forgotten.holds(
            "creator", owner or resource["id"]
        ):
            return
        self._db.execute(
            "insert into resources values (?, ?, ?, ?, null)"
            " on conflict (id) do update set version = excluded.version",
            [resource["id"], owner, snippet.get("parentId"), _version(resource)],
        )

    def video_ids(self, channel_id: str) -> list[str]:
        rows = self._db.execute(
            "select id from resources where owner = ? order by id", [channel_id]
        )
        return [video_id for (video_id,) in rows]

    def comments_held(self, video_id: str) -> int:
        return int(self._value("select count(*) from resources where owner = ?", video_id))

    def replies_held(self, video_id: str, thread_id: str) -> int:
        query = "select count(*) from resources where owner = ? and parent = ?"
        return int(self._value(query, video_id, thread_id))

    def checked_count(self, resource_id: str) -> int | None:
        query = "select checked_count from resources where id = ?"
        count: int | None = self._value(query, resource_id)
        return count

    def mark_checked(self, resource_id: str, count: int | None) -> None:
        self._db.execute(
            "update resources set checked_count = ? where id = ?", [count, resource_id]
        )

    def _value(self, query: str, *parameters: str) -> Any:
        row = self._db.execute(query, parameters).fetchone()
        return row[0] if row else None


def _version(resource: Resource) -> bytes:
    snippet = resource["snippet"].get("topLevelComment", resource)["snippet"]
    counts, duration = resource.get("statistics"), dig(resource, "contentDetails", "duration")
    fields = json.dumps([*map(snippet.get, _VERSIONED), counts, duration], sort_keys=True)
    return hashlib.blake2b(fields.encode(), digest_size=8).digest()
