"""Impression logs as an input."""

from datetime import datetime

import duckdb

from pipeline.ingest.column_settings import ColumnSettings
from pipeline.ingest.rows import Source
from pipeline.ingest.salts import Salts
from pipeline.ingest.settings import CleanSettings
from pipeline.privacy.forgotten import NOBODY
from pipeline.privacy.tracing import trace
from tests.ingest.folder import COMMENTS, NOON, as_lines, pick
from tests.ingest.test_growing import staged

LOG = "user_id,video_id,timestamp,position,clicked,watch_seconds\n"
ROWS = f"ann,v,{NOON},1,1,62.5\nann,w,{NOON},2,0,\n"
SAVED = {
    "plain.csv": LOG + ROWS,
    "words.csv": "Viewer;Item ID;Date;Time;Rank;Is Click;Watch Time\nann;v;2021-03-04;12:00;1;WAHR;62,5\nann;w;2021-03-04;12:00;2;no;NA\n",
    "watches.csv": f"uid,video_id,date,time,slot,play_time_ms,comment\nann,v,2021-03-04,{NOON},1,62500,0\nann,w,2021-03-04,{NOON},2,,0\n",
    "lines.jsonl": as_lines(
        [
            {"user": {"id": "ann"}, "videoId": video, "ts": 1614859200000} | more
            for video, more in {
                "v": {"pos": 1, "clicked": True, "watch_time": "1:02.5"},
                "w": {"pos": 2, "clicked": False},
            }.items()
        ]
    ),
}


def test_every_way_of_logging_gives_the_same_impressions(folder):
    for name, content in SAVED.items():
        folder.write(name, content)

    tables = folder.build_afresh()

    assert pick(
        tables.impressions, "video_id", "shown_at", "position", "clicked", "watch_seconds"
    ) == [
        ("v", datetime(2021, 3, 4, 12), 1, True, 62.5),
        ("w", datetime(2021, 3, 4, 12), 2, False, None),
    ]
    assert pick(tables.rejects, "reason") == ["duplicate"] * 6
    assert tables.comments == []


def test_a_log_that_does_not_say_what_was_clicked_is_not_taken_for_comments(folder):
    folder.write("log.csv", f"user_id,video_id,timestamp,position,engaged\nann,v,{NOON},1,0\n")

    assert 'clicked = "its header"' in folder.build().refusal("log.csv")
    assert pick(folder.build({"clicked": "engaged"}).impressions, "clicked") == [False]


def test_faulty_rows_are_rejected(folder):
    folder.write(
        "log.csv",
        f"{LOG}NA,v,{NOON},1,1,\na,v,never,1,1,\na,v,{NOON},1,maybe,\na,v,{NOON},1,1,-4\n",
    )

    assert pick(folder.build_afresh().rejects, "reason") == [
        "no viewer_id",
        "shown_at is missing or not a time",
        "clicked is not understood",
        "watch_seconds is not understood",
    ]


def test_a_partitioned_folder_gives_its_columns(folder):
    folder.raw.mkdir()
    duckdb.execute(
        f"""copy (
            select range as user_id, 'v' as video_id, date '2021-03-04' as date, range % 2 = 0 as clicked,
                if(range < 2, 'a b', null) as arm
            from range(4)
        ) to '{folder.raw}/log' (format parquet, partition_by (date, arm))"""
    )

    rows = pick(folder.build_afresh().impressions, "shown_at", "arm", "clicked")

    assert set(rows) == {
        (datetime(2021, 3, 4), arm, c) for arm in ("a b", None) for c in (True, False)
    }


def test_a_later_export_adds_its_click_and_takes_it_along_when_it_goes(folder):
    folder.write("2.csv", f"{LOG}ann,v,{NOON},1,0,\nann,v,{NOON},2,0,\n")
    before = folder.build()
    folder.write("1.csv", f"{LOG}ann,v,{NOON},1,1,9\n")

    assert pick(folder.build().impressions, "position", "clicked") == [(1, True), (2, False)]
    (folder.raw / "1.csv").unlink()
    assert folder.build() == before


def test_a_viewer_is_hashed_as_a_commenter_is_and_can_be_forgotten(folder):
    folder.write(
        "log.csv", f"{LOG.strip()},session_id\nann,v,{NOON},1,1,9,ann-1\nbob,v,{NOON},1,1,9,bob-1\n"
    )
    folder.write("c.csv", f"{COMMENTS}c,v,bob,{NOON},hi\n")
    tables = folder.build()
    assert "ann" not in repr(tables.impressions) + staged(folder).replace("channel", "")

    log = Source(folder.raw / "log.csv", CleanSettings(), ColumnSettings())
    salts = Salts.of(CleanSettings().salt)
    found = trace("ann", {"viewer"}, salts, [log], [])
    folder.forgotten = NOBODY.plus(found.person.entries())
    after = folder.build()

    assert found.paths == {log.path} and found.person.hashes == salts.aliases("ann")
    assert found.person.hashes & {*pick(tables.impressions, "viewer_id")} == {salts.salted("ann")}
    assert pick(after.impressions, "viewer_id") == pick(after.comments, "author_id")
    assert pick(after.rejects, "reason", "is_fault") == [("forgotten", False)]
