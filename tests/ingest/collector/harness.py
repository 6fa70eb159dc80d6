"""Runs the collector against the loopback server, and reads back what it wrote."""

import gzip
import json
from pathlib import Path
from typing import Any

from pipeline.ingest.collector.run import CollectSummary, collect
from pipeline.ingest.collector.settings import CollectSettings
from pipeline.privacy.forgotten import NOBODY
from tests.youtube_server import Query, Refusal, YouTubeServer

IDLE_UNITS = 5  # for two small channels: one look-up, and for each its uploads and its videos


class Collector:
    def __init__(self, server: YouTubeServer, folder: Path) -> None:
        self.server, self.raw, self.state = server, folder / "raw", folder / "state"
        self.messages: list[str] = []
        self.waits: list[float] = []
        self.forgotten = NOBODY

    def settings(self, **changes: Any) -> CollectSettings:
        usual = {"channels": self.server.handles, "api_base": self.server.url}
        return CollectSettings(**usual | changes)

    def run(self, key: str = YouTubeServer.key, **changes: Any) -> CollectSummary:
        self.server.requests.clear()
        return collect(
            self.settings(**changes),
            key,
            self.raw,
            self.state,
            self.messages.append,
            self.forgotten,
        )

    def files(self) -> dict[Path, bytes]:
        return {path: path.read_bytes() for path in sorted(self.raw.rglob("*")) if path.is_file()}

    def resources(self, *kinds: str) -> list[dict[str, Any]]:
        lines = b"".join(map(gzip.decompress, self.files().values())).splitlines()
        return [r for r in map(json.loads, lines) if r["kind"].removeprefix("youtube#") in kinds]

    def comment_ids(self) -> list[str]:
        return sorted(comment["id"] for comment in self.resources("commentThread", "comment"))

    def calls(self, method: str) -> int:
        return sum(name == method for name, _ in self.server.requests)

    def fail(self, method: str, refusal: Refusal, times: int = 10**6, **match: str) -> None:
        left = iter(range(times))

        def before(name: str, query: Query) -> None:
            if name == method and match.items() <= query.items() and next(left, None) is not None:
                raise refusal

        self.server.before = before

    def heal(self) -> None:
        self.server.before = lambda method, query: None
