"""A cap on each channel's videos must not make old channels look new."""

from datetime import date, timedelta

import numpy as np
import pytest

from pipeline.storage.database import connect
from pipeline.world.forecast.loading import read_uploads
from pipeline.world.uploads.backtest import outcome
from pipeline.world.uploads.history import closing_day
from pipeline.world.uploads.model import UploadModel
from tests.ingest.collector.harness import Collector
from tests.ingest.folder import VIDEOS, Folder, pick
from tests.youtube_server import YouTubeServer

END = date(2024, 6, 1)


def videos(channel, count, days_apart):
    days = (END - timedelta(int(n * days_apart)) for n in range(count))
    return "".join(f"{channel}-{n},{channel},10,{day},A,1\n" for n, day in enumerate(days))


@pytest.mark.parametrize("is_stated", [True, False])
def test_no_newcomers_are_forecast_among_capped_channels(tmp_path, is_stated):
    folder, cap = Folder(tmp_path), 97 if is_stated else 100
    paces = np.geomspace(0.5, 14, 60)
    folder.write("v.csv", VIDEOS + "".join(videos(f"c{n}", cap, p) for n, p in enumerate(paces)))
    if is_stated:
        stated = "".join(f"c{n},900\n" for n in range(60))
        folder.write("channels.csv", f"channel_id,video_count\n{stated}")
    folder.build()

    with connect(folder.database) as connection:
        history = read_uploads(connection).history

    assert UploadModel.fit(history).arrivals_per_day * 180 < 0.5
    assert outcome(history, -180, 180).totals.new_creators == 0


def test_a_whole_history_and_a_new_channel_are_not_partial(tmp_path):
    folder = Folder(tmp_path)
    folder.write("v.csv", VIDEOS + "".join(videos(name, 5, 7) for name in ("cut", "new", "whole")))
    rows = "cut,9,2015-01-01\nnew,9,2024-05-01\nwhole,5,2015-01-01\n"
    folder.write("channels.csv", f"channel_id,video_count,created_at\n{rows}")

    marks = dict(pick(folder.build().videos, "channel_id", "is_history_partial"))

    assert marks == {"cut": True, "new": False, "whole": False}


def test_what_the_collector_caps_is_marked(tmp_path):
    with YouTubeServer(channels=2) as server:
        del server.channels[1].videos[3:]
        Collector(server, tmp_path).run(videos_per_channel=3)

    assert pick(Folder(tmp_path).build().videos, "is_history_partial") == [True] * 3 + [False] * 3


def test_a_few_videos_some_months_late_do_not_end_the_data():
    assert closing_day(np.append(np.arange(1410) // 2, np.full(10, 900))) == 704
