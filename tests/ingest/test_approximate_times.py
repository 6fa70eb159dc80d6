"""Times that a tool worked out from text such as "1 year ago"."""

from datetime import date

import pytest

from pipeline.project_files import read_sql
from pipeline.storage.database import connect
from tests.ingest.folder import COMMENTS, VIDEOS, as_csv, pick

JUNE = 1_622_505_600  # 2021-06-01
SAME = {"video_id": "v", "text": "hi"}
DOWNLOADED = SAME | {"cid": "c", "channel": "ann", "votes": 1, "time_parsed": JUNE}
OF_YT_DLP = SAME | {"id": "c", "author_id": "ann", "timestamp": JUNE}
SAVED = {
    "yt-dlp": {"id": "v", "extractor": "youtube", "comments": [OF_YT_DLP]},
    "downloader": [DOWNLOADED],
    "downloader as csv": as_csv([DOWNLOADED]),
    "some of its columns": as_csv([SAME | {"author": "ann", "time_parsed": JUNE}]),
    "its time renamed": as_csv([SAME | {"author": "ann", "date": JUNE, "time": "1 year ago"}]),
    "yt-dlp as csv": as_csv([OF_YT_DLP | {"_time_text": "1 year ago"}]),
    "only its parent left": as_csv([OF_YT_DLP | {"parent": "root"}]),
    "marked by hand": as_csv([OF_YT_DLP | {"is_time_approximate": "yes"}]),
}


def query(folder, name, cutoff=None, **more):
    shared = f"with interactions as ({read_sql('world/interactions')})"
    with connect(folder.database) as con:
        return con.execute(f"{shared} from ({name})", {"cutoff": cutoff, **more}).fetchall()


@pytest.mark.parametrize("name", SAVED)
def test_an_approximate_time_is_marked_however_it_is_saved(folder, name):
    folder.write("comments", SAVED[name])

    assert pick(folder.build().comments, "is_time_approximate") == [True]


def test_only_exact_times_give_ages_and_a_backtest_sees_no_doubtful_comment(folder):
    def ages():
        folder.build()
        return [age for _, age, _ in query(folder, read_sql("world/ages"), oldest=365)]

    folder.write("videos.csv", f"{VIDEOS}v,owner,10,2021-01-01,A,1\n")
    folder.write("downloaded.json", [DOWNLOADED])
    assert ages() == []
    assert query(folder, "from interactions", date(2021, 3, 1)) == []
    assert len(query(folder, "from interactions", date(2021, 6, 2))) == 1

    folder.write("exact.csv", f"{COMMENTS}d,v,bob,2021-01-03,hi\n")
    assert ages() == [2]


def test_approximate_upload_dates_are_refused(folder):
    entry = {"ie_key": "Youtube", "id": "v", "channel_id": "c", "genre": "Music", "timestamp": JUNE}
    folder.write("flat.csv", as_csv([entry]))

    assert "--flat-playlist" in folder.build().refusal("flat.csv")
