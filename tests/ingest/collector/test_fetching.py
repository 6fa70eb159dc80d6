"""What the collector fetches, at first and later, and for how much quota."""

from datetime import datetime

import pytest

from pipeline.ingest.collector.run import CollectSummary
from tests.ingest.collector.harness import IDLE_UNITS, Collector
from tests.youtube_server import Refusal, Video, YouTubeServer


@pytest.mark.usefixtures("busy")
def test_a_first_run_fetches_everything_once(collector: Collector, server: YouTubeServer) -> None:
    summary = collector.run(channels=["@Maker0", server.channels[1].id, server.channels[0].id])

    assert collector.comment_ids() == server.comment_ids()
    units = 2 + 2 + 2 + (16 + 4) + 2  # look-ups, uploads, videos, threads, replies
    assert summary == CollectSummary(2, 17, 720, 0, units, True, tuple(collector.files()))
    assert server.quota == 10_000 - units
    assert [path.parent.name for path in summary.files] == ["youtube_api"]
    video_of = {c.id: video.id for video in server.public_videos() for c in video.comments()}
    for comment in collector.resources("commentThread", "comment"):
        assert comment["snippet"]["videoId"] == video_of[comment["id"]]
        assert datetime.fromisoformat(comment["fetchedAt"]).tzinfo


def test_uploads_and_channels_are_paged_and_batched(
    collector: Collector, server: YouTubeServer
) -> None:
    videos = [server.add_video(server.channels[0]) for _ in range(130)]
    for n in range(55):
        server.add_channel(f"@empty{n}")
    summary = collector.run(channels=[each.id for each in server.channels], videos_per_channel=120)

    assert (summary.channels, summary.videos, summary.finished) == (57, 128, True)
    assert {v.id for v in videos[10:]} < {v["id"] for v in collector.resources("video")}
    assert (collector.calls("channels"), collector.calls("videos")) == (2, 4)
    assert collector.calls("commentThreads") == 8  # none for a video with no comments


def test_closed_videos_are_skipped_until_they_open(
    collector: Collector, server: YouTubeServer
) -> None:
    off, private, vanishing = server.channels[0].videos[:3]
    off.comments_off = private.private = True
    collector.fail("commentThreads", Refusal(404, "videoNotFound"), videoId=vanishing.id)
    summary = collector.run()
    assert (summary.videos, summary.videos_skipped, summary.finished) == (15, 3, True)

    collector.heal()
    summary = collector.run()
    assert (summary.quota_used, summary.videos_skipped) == (IDLE_UNITS + 1, 2)
    off.comments_off = private.private = False
    collector.run()
    assert collector.comment_ids() == server.comment_ids()


def test_nothing_new_writes_nothing(collector: Collector, server: YouTubeServer) -> None:
    collector.run()
    files = collector.files()
    assert collector.run() == CollectSummary(0, 0, 0, 0, IDLE_UNITS, True, ())

    assert collector.files() == files


def test_fresh_counts_are_kept_though_nothing_else_is_new(collector, server, folder):
    collector.run()
    channel, video = server.channels[0], server.channels[0].videos[0]
    channel.subscribers, video.views = 5_001, 1_001

    assert collector.run().quota_used == IDLE_UNITS
    tables = folder.build()

    assert (tables.channels[0]["subscriber_count"], tables.videos[0]["view_count"]) == (5001, 1001)
    assert {video["duration_seconds"] for video in tables.videos} == {253}
    assert len(tables.rejects) == 2  # the two earlier snapshots


def test_later_runs_read_only_as_far_as_they_must(
    collector: Collector, server: YouTubeServer, busy: Video
) -> None:
    collector.run()
    first = collector.files()

    busy.views, busy.pinned = 77_777, busy.threads[3]
    for _ in range(120):
        server.add_comment(busy)
    assert (collector.run().comments, collector.calls("commentThreads")) == (120, 2)
    assert collector.resources("video")[-1]["statistics"]["viewCount"] == "77777"

    server.add_comment(busy, parent=busy.threads[-150])
    assert collector.run().quota_used == IDLE_UNITS + 2

    server.add_comment(busy, parent=busy.threads[0])
    server.add_comment(server.add_video(server.channels[1]))
    summary = collector.run(videos_per_channel=1)
    assert (summary.videos, summary.comments) == (1, 2)
    assert collector.comment_ids() == server.comment_ids()
    assert first.items() < collector.files().items()


@pytest.mark.parametrize(("added", "deleted"), [(3, 2), (1, 5), (150, 51)])
def test_deletions_do_not_hide_new_comments(
    collector: Collector, server: YouTubeServer, busy: Video, added: int, deleted: int
) -> None:
    collector.run()
    del busy.threads[10 : 10 + deleted]
    for _ in range(added):
        server.add_comment(busy)
    server.add_comment(busy, parent=busy.threads[1])
    assert collector.run().comments == added + 1


def test_edits_are_stored_when_seen(collector: Collector, server: YouTubeServer) -> None:
    collector.run()
    video = server.channels[0].videos[0]
    video.threads[0].text, video.threads[0].updated_at = "Second thoughts", server.now()
    server.add_comment(video)
    server.channels[1].videos[0].title = "A better title"
    summary = collector.run()

    assert (summary.videos, summary.comments) == (0, 1)
    latest = {r["id"]: r["snippet"] for r in collector.resources("commentThread", "video")}
    assert "Second thoughts" in str(latest[video.threads[0].id])
    assert latest[server.channels[1].videos[0].id]["title"] == "A better title"
