"""Many channels in one look-up, and files past `keep_days`."""

from datetime import UTC, datetime, timedelta

import pytest

from pipeline.errors import InputError
from tests.ingest.collector.harness import Collector
from tests.youtube_server import YouTubeServer


@pytest.mark.parametrize(("largest_page", "requests"), [(100, 1), (5, 3)])
def test_no_channel_is_lost_to_a_page_size(tmp_path, largest_page, requests):
    with YouTubeServer(channels=0) as server:
        ids = [server.add_channel(f"@c{n}").id for n in range(12)]
        server.largest_page = largest_page
        collector = Collector(server, tmp_path)

        assert collector.run(channels=ids).channels == 12
        assert collector.calls("channels") == requests


def age(collector, days):
    for path in collector.files():
        then = datetime.now(UTC) - timedelta(days)
        path.rename(path.with_name(f"collected-{then:%Y%m%dT%H%M%S.%f}Z.jsonl.gz"))


def test_old_files_are_dropped_and_what_is_still_there_is_fetched_again(tmp_path):
    with YouTubeServer(channels=1) as server:
        collector = Collector(server, tmp_path)
        collector.run()
        age(collector, 29)
        assert collector.run(keep_days=30).files == ()
        age(collector, 31)
        old, gone = set(collector.files()), server.public_videos()[0]
        gone.private = True

        collector.run(keep_days=30)

        assert old.isdisjoint(collector.files())
        assert collector.comment_ids() == server.comment_ids()
        assert gone.id not in [video["id"] for video in collector.resources("video")]
        age(collector, 31)
        with pytest.raises(InputError, match="YOUTUBE_API_KEY"):
            collector.run(key="", keep_days=30)
        assert not collector.files()
