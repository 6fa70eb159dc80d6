"""Failing servers, wrong keys and settings, and what must stay private."""

import gzip
import logging
import traceback
from typing import Any

import pytest
from filelock import FileLock
from pydantic import ValidationError

from pipeline.errors import CreatorsimError, InputError
from pipeline.ingest.collector.settings import CollectSettings
from tests.ingest.collector.harness import Collector
from tests.youtube_server import Refusal, Video, YouTubeServer


@pytest.mark.parametrize(
    ("refusal", "waits"),
    [
        (Refusal(503, "backendError"), [1, 2, 4]),
        (Refusal(0, "connection dropped"), [1, 2, 4]),
        (Refusal(200, "not a list"), [1, 2, 4]),
        (Refusal(400, "processingFailure"), [1, 2, 4]),
        (Refusal(403, "rateLimitExceeded", wait_s=3), [3, 3, 4]),
        (Refusal(429, "rateLimitExceeded", wait_s=9_999), [60, 60, 60]),
    ],
)
def test_passing_faults_are_retried(
    collector: Collector, server: YouTubeServer, refusal: Refusal, waits: list[int]
) -> None:
    collector.fail("commentThreads", refusal, times=3)
    assert collector.run().quota_used == 22 + 3
    assert collector.waits == waits
    assert collector.comment_ids() == server.comment_ids()


def test_a_lasting_fault_keeps_what_came_before_and_cannot_block_the_rest(
    collector: Collector, server: YouTubeServer
) -> None:
    video = server.channels[1].videos[-1]
    collector.fail("commentThreads", Refusal(500, "backendError"), videoId=video.id)
    with pytest.raises(CreatorsimError, match=r"failed 5 times in a row \(HTTP 500\)"):
        collector.run()
    assert len(collector.comment_ids()) == 120

    assert collector.run().videos_skipped == 1
    assert len(collector.comment_ids()) == 225
    collector.heal()
    collector.run()
    assert collector.comment_ids() == server.comment_ids()


def test_replies_that_cannot_be_read_are_tried_again_next_time(
    collector: Collector, server: YouTubeServer, busy: Video
) -> None:
    collector.fail("comments", Refusal(400, "processingFailure"))
    assert collector.run().videos_skipped == 1
    assert any(busy.id in message for message in collector.messages)
    collector.heal()
    assert collector.run().comments == 125


def test_an_unknown_channel_is_named_before_any_video_is_read(collector: Collector) -> None:
    for name in ("@nobody", "UC" + "x" * 22):
        with pytest.raises(InputError, match=f"no channel {name}"):
            collector.run(channels=["@maker0", name])
        assert collector.calls("playlistItems") == 0
    assert collector.run().comments == 240


def test_a_channel_that_closes_does_not_stop_the_others(
    collector: Collector, server: YouTubeServer
) -> None:
    names = server.handles
    collector.run()
    server.channels.pop(0)
    server.add_comment(server.channels[0].videos[0])
    assert collector.run(channels=names).comments == 1
    assert any("@maker0" in message for message in collector.messages)


@pytest.mark.parametrize("key", ["wrong-secret", "two\nlines-secret", "sécret-secret", " "])
def test_a_bad_key_is_refused_without_being_shown(collector: Collector, key: str) -> None:
    with pytest.raises(InputError, match="YOUTUBE_API_KEY") as caught:
        collector.run(key)
    assert "-secret" not in "".join(traceback.format_exception(caught.value))
    assert collector.files() == {}


@pytest.mark.usefixtures("busy")
def test_the_key_goes_nowhere_and_the_state_names_no_commenter(
    collector: Collector, server: YouTubeServer, caplog: pytest.LogCaptureFixture
) -> None:
    caplog.set_level(logging.DEBUG)
    echo = f"Consumer 'api_key:{server.key}' has been suspended."
    collector.fail("comments", Refusal(403, "forbidden", echo, "CONSUMER_SUSPENDED"))
    with pytest.raises(InputError, match="suspended") as caught:
        collector.run()

    state = b"".join(path.read_bytes() for path in collector.state.iterdir()).decode("latin-1")
    raw = b"".join(map(gzip.decompress, collector.files().values())).decode()
    error = "".join(traceback.format_exception(caught.value))
    for text in (state, raw, error, caplog.text, str(collector.messages), str(server.requests)):
        assert text and server.key not in text
    for private in ("UCcommenter", "@person", "Remark"):
        assert private in raw and private not in state


def test_mistakes_in_set_up_get_a_clear_message(collector: Collector) -> None:
    with pytest.raises(InputError, match="Nothing to collect"):
        collector.run(channels=[])
    with pytest.raises(InputError, match="Check api_base"):
        collector.run(api_base=collector.server.url + "/wrong")
    with FileLock(collector.state / "lock"), pytest.raises(CreatorsimError, match="Another"):
        collector.run()


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"channels": ["maker"]}, "neither a channel id"),
        ({"channels": ["https://example.invalid/@maker"]}, "neither a channel id"),
        ({"api_base": "http://example.invalid/v3"}, "https"),
        ({"api_base": "https://example.invalid/v3?key=x"}, "no query"),
        ({"max_quota_units": 0}, "greater than or equal to 1"),
    ],
)
def test_wrong_settings_are_refused(given: dict[str, Any], message: str) -> None:
    with pytest.raises(ValidationError, match=message):
        CollectSettings(**given)
