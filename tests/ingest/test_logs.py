"""Logs as teams keep them. Each is read to its right value, or refused with the way to settle it."""

import io
from datetime import datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.gates.check import failures
from pipeline.ingest.checks import check_clean
from pipeline.project_files import read_sql
from pipeline.storage.database import connect
from tests.ingest.folder import NOON, VIDEOS, as_lines, pick

HEAD = "user_id,video_id,timestamp"
AT_NOON = datetime(2021, 3, 4, 12)


def parquet(**columns):
    file = io.BytesIO()
    pq.write_table(pa.table(columns), file)
    return file.getvalue()


def build(folder, files, columns=None, **settings):
    for name, content in files.items():
        folder.write(name, content)
    return folder.build_afresh(columns, **settings)


def assert_read(tables):
    assert [f for f in tables.files if f["status"] != "read" or f["rows_invalid"]] == []


def assert_refused(folder, cases):
    tables = build(folder, {name: content for name, (content, _) in cases.items()})
    for name, (_, words) in cases.items():
        assert words in tables.refusal(name)
    assert tables.impressions == tables.comments == []


def gate(folder):
    with connect(folder.database) as connection:
        return check_clean(connection, 0.05)


def stream(*events, header="event_name"):
    """Each event is a video, a name, its seconds after noon, and perhaps a watch time."""
    rows = (
        f"ann,{v},{1614859200 + at},{name},{''.join(map(str, s))}\n" for v, name, at, *s in events
    )
    return f"{HEAD},{header},watch_seconds\n" + "".join(rows)


def test_events_join_their_impression_across_files_and_leave_with_their_file(folder):
    folder.write("v.csv", f"{VIDEOS}v,c,10,2021-01-01,A,1\n")
    shown = [("v", "Video Impression", 0), ("w", "impression", 0), ("v", "impression", 600)]
    folder.write("1.csv", stream(*shown, ("v", "impression", 615), ("w", "like", 9), header="what"))
    before = folder.build()
    follows = [("v", "videoClicked", 605), ("v", "ping", 610, 5), ("v", "ping", 620, 15)]
    follows += [("w", "play", 1, 2), ("x", "click", 5), ("w", "click", 2 * 86400)]
    folder.write("2.csv", stream(*follows))

    tables = folder.build()

    assert pick(tables.impressions, "video_id", "clicked", "watch_seconds") == [
        ("v", False, None),
        ("v", True, 15),
        ("v", False, None),
        ("w", False, 2),
    ]
    assert_read(tables)
    checks = gate(folder)
    assert not failures(checks)
    assert any("left out: 2 of 3" in check.message for check in failures(checks, "warning"))
    (folder.raw / "2.csv").unlink()
    assert folder.build() == before


def test_an_events_video_may_lie_among_its_properties(folder):
    events = [
        {"userId": "a", "type": "track", "event": name, "ts": NOON, "properties": {"video_id": 7}}
        for name in ("Video Shown", "Video Clicked")
    ]

    tables = build(folder, {"tracks.json": as_lines(events)})

    assert pick(tables.impressions, "video_id", "clicked") == [("7", True)]


def test_a_comment_or_a_genre_that_spells_an_event_makes_no_stream(folder):
    folder.write("c.csv", f"{HEAD},text\na,v,{NOON},Click\n")
    folder.write("v.csv", f"video_id,channel_id,genre,timestamp\nv,c,Show,{NOON}\n")

    assert pick(folder.build_afresh().files, "kind") == ["comments", "videos"]


def test_a_click_joins_the_impression_of_its_own_slate(folder):
    rows = ["00:00Z,impression,r1", "00:20Z,impression,r2", "00:30Z,click,r1", "00:40Z,click,r3"]
    log = f"{HEAD},type,request_id\n" + "".join(f"a,v,2021-03-04T12:{row}\n" for row in rows)

    tables = build(folder, {"log.csv": log})

    assert pick(tables.impressions, "clicked") == [True, False]
    assert "click with no impression" in pick(tables.rejects, "reason")


def test_the_gate_stops_events_with_no_impression_and_progress_in_steps(folder):
    folder.write("v.csv", f"{VIDEOS}v,c,10,2021-01-01,A,1\n")
    folder.write("pings.csv", stream(*(("v", "progress", at, 10) for at in (10, 20, 30))))
    folder.build()
    assert any("None of the 3 clicks" in check.message for check in failures(gate(folder)))

    folder.write("shown.csv", stream(("v", "impression", 0)))

    assert pick(folder.build().impressions, "clicked") == [True]  # no file has a click event
    (failed,) = failures(gate(folder))
    assert "pings.csv do not rise" in failed.message


def test_every_form_of_a_slate_gives_the_same_impressions(folder):
    def slates(header, *cells):
        return f"user_id,timestamp,{header}\n" + "".join(
            f"{viewer},{NOON},{row}\n" for viewer, row in zip("ab", cells, strict=True)
        )

    same = {"user_id": ["a", "b"], "timestamp": [NOON] * 2}
    files = {
        "json.csv": slates("video_ids,clicked_ids", '"[""7"", ""8"", ""9""]","[""8""]"', "[7],[]"),
        "numpy.csv": slates("video_id,clicked", "[7 8 9],[8]", "[7],"),
        "postgres.csv": slates("shown_items,clicks", '"{7,8,9}","{f,t,f}"', "{7},{f}"),
        "bars.csv": slates("impressions,clicked_item_id", "7|8|9,8.0", "7,-1"),
        "mind.csv": slates("impressions", "7-0 8-1 9-0", "7-0"),
        "flags.parquet": parquet(**same, item_ids=[[7, 8, 9], [7]], labels=[[0, 1, 0], [0]]),
        "lines.jsonl": as_lines(
            [
                {"user": "a", "ts": NOON, "items": [7, 8, 9], "clicked": [8], "watch_ms": 4000},
                {"user": "b", "ts": NOON, "items": [7], "clicked": None, "watch_ms": 0},
            ]
        ),
    }

    tables = build(folder, files)

    assert_read(tables)
    assert sorted(pick(tables.impressions, "video_id", "position", "clicked", "watch_seconds")) == [
        ("7", 1, False, None),
        ("7", 1, False, None),
        ("8", 2, True, 4),
        ("9", 3, False, None),
    ]
    assert set(pick(tables.files, "rows_read")) == {4}


def test_a_table_whose_meaning_is_open_is_refused_with_its_doubt(folder):
    slate, day = "user_id,timestamp,video_ids,clicked", "user_id,video_id,date,clicked"
    records = [{"user_id": "a", "timestamp": NOON, "items": [{"id": 7}], "clicked": [7]}]
    assert_refused(
        folder,
        {
            "views.csv": (stream(("v", "view", 0), ("v", "click", 1)), "not certain: view."),
            "own.csv": (stream(("v", "seen", 0), ("v", "rec_click", 1), header="e"), ": seen."),
            "days.csv": ("video_id,author_id,date,likes\nv,c,2021-03-04,9\n", "describe videos"),
            "ranks.csv": (f"video_id,author,published_at,rank\nv,a,{NOON},1\n", "may be a log"),
            "by_day.csv": (f"{day},views\na,v,2021-03-04,1,40\n", "may be a total"),
            "slots.csv": (f"{slate}\na,{NOON},7|8|9,2\n", "neither ids from it nor an outcome"),
            "records.jsonl": (as_lines(records), "as records"),
            "taps.csv": (f"{HEAD}\na,v,{NOON}\n", "a comment, a click or a video"),
            "names.csv": (f"username,video_id,date\na,v,{NOON}\n", 'author_id = "username"'),
            "creators.csv": (f"who,video_id,author_id,ts,click\na,v,c,{NOON},1\n", "no viewer_id"),
            "joined.csv": (
                f"who,video_id,channel_id,genre,timestamp,clicked\na,v,c,g,{NOON},1\n",
                "no viewer_id",
            ),
            "sent.csv": (f"{day},sent\na,v,2021-03-04,1,{NOON}\n", 'shown_at = "sent"'),
            "hours.csv": (f"{day},hour\na,v,2021-03-04,1,12\n", "'hour' may be the time"),
            "labels.csv": (f"{HEAD},play_ms,label\na,v,{NOON},900,0\n", 'clicked = "label"'),
            "totals.csv": (f"{HEAD},impressions,clicks\na,v,{NOON},40,1\n", "in 'impressions'"),
            "late.csv": (
                f"{HEAD},clicks\n" + f"a,v,{NOON},1\n" * 50 + f"a,w,{NOON},2\n",
                "may be a total",
            ),
            "plays.csv": (f"{HEAD},play_count,watch_ms\na,v,{NOON},3,9000\n", "may be a total"),
            "rounded.parquet": (
                parquet(user_id=[2.0**60], video_id=["v"], timestamp=[NOON], clicked=[1]),
                "too long to be exact",
            ),
            "ice/metadata/v1.metadata.json": ("{}", "raw/ice/ is an Iceberg table"),
            "copied.csv": (f"_hoodie_commit_time,{HEAD},clicked\n1,a,v,{NOON},1\n", "a Hudi table"),
            # None of these has a header that is known, and each may hold interactions.
            "pairs.csv": ("member_no,song_key,status\n1,2,ok\n", "inputs/impressions.sql"),
            "app.log": ("12:00 INFO user=a video=v event=click\n", "may hold interactions"),
            "ratings.dat": ("1::10::5::978300760\n" * 3, "may hold interactions"),
            "bare.txt": ("1,10\n1,11\n2,10\n", "inputs/impressions.sql"),
        },
    )


def test_the_gate_warns_when_a_days_impressions_merge(folder):
    folder.write("v.csv", f"{VIDEOS}v,c,10,2021-01-01,A,1\n")
    folder.write("log.csv", "user_id,video_id,date,clicked\n" + "a,v,2021-03-04,1\n" * 3)
    folder.build()

    (warning,) = failures(gate(folder), "warning")

    assert "no time of day, so 2 of its rows" in warning.message


def test_a_programs_own_log_is_skipped_and_a_log_of_impressions_is_not(folder):
    files = {
        "export.log": "2021-03-04 12:00:00,123 INFO wrote 4 videos, 2 users\n" * 3,
        "impressions.log": f"{HEAD},clicked\na,v,{NOON},1\n",
    }

    assert pick(build(folder, files).files, "status") == ["skipped", "read"]


def test_spellings_of_an_id_a_time_and_an_outcome(folder):
    rest = {"video_id": ["5"], "timestamp": [NOON], "clicked": [-1]}
    files = {
        "go.csv": f"{HEAD},clicked\n11,5,2021-03-04 12:00:00 +0000 UTC,-1\n",
        "hour.csv": f"{HEAD},clicked,watch_seconds\n11.0,5.0,2021030412,0,-1\n",
        "numeric.parquet": parquet(user_id=[Decimal("11.000000000")], **rest),
        "never.csv": f"{HEAD},clicked_at,watch_seconds\n11,5,{NOON},1970-01-01 00:00:00,3\n",
        "day.csv": f"user_id,video_id,timestamp,ts,clicked\n11,5,2021-03-04,{NOON},0\n",
        "then.csv": f"{HEAD},clicked_at\n11,6,1614859200000000,2021-03-04 12:00:09\n",
        "nobody.csv": f"{HEAD},clicked\n\\\\N,5,{NOON},1\n\\N,5,{NOON},1\n-1.0,5,{NOON},1\n",
    }

    tables = build(folder, files)

    assert pick(tables.impressions, "video_id", "shown_at", "clicked") == [
        ("5", AT_NOON, False),
        ("6", AT_NOON, True),
    ]
    assert len(set(pick(tables.impressions, "viewer_id"))) == 1
    assert sorted(pick(tables.rejects, "reason")) == ["duplicate"] * 4 + ["no viewer_id"] * 3


def test_on_an_autoplay_feed_only_the_logs_own_clicks_are_interactions(folder):
    rows = (f"a,{video},{NOON},{int(video == 'w')},4000\n" for video in "uvw")
    folder.write("log.csv", f"{HEAD},is_click,play_time_ms\n" + "".join(rows))
    folder.write("more.csv", f"{HEAD},is_click\na,x,{NOON},0\n")
    folder.build()

    with connect(folder.database) as con:
        found = con.execute(read_sql("world/interactions"), {"cutoff": None}).fetchall()
        con.execute(read_sql("impressions/log"))
        fitted = con.execute("select shown, clicks, watches, seconds from viewers").fetchall()

    assert [row[1] for row in found] == ["w"]
    assert fitted == [(4, 1, 1, 4)]


def test_marks_in_a_length_are_read_as_the_file_shows_or_else_by_the_setting(folder):
    def watches(name, separator, *cells):
        rows = (separator.join(["a", f"{name}{n}", NOON, cell]) for n, cell in enumerate(cells))
        return "\n".join([f"{HEAD},watch_seconds".replace(",", separator), *rows])

    files = {
        "a.csv": watches("a", ",", '"1,234"', "45"),
        "b.csv": watches("b", ";", "1.234,5", "1.234"),
        "c.csv": watches("c", ",", "1.234", "0.5"),
        "d.jsonl": as_lines([{"user": "a", "item": "d", "ts": NOON, "watch_seconds": 1.234}]),
        "v.csv": f"video_id;channel_id;genre;published_at;duration\nv;c;g;{NOON};3.725\nw;c;g;{NOON};60\n",
    }

    tables = build(folder, files)

    assert pick(tables.impressions, "watch_seconds") == [1234, 45, 1234.5, 1234, 1.234, 0.5, 1.234]
    assert "3.725" in tables.refusal("v.csv") and "decimal_mark" in tables.refusal("v.csv")
    assert pick(folder.build_afresh(decimal_mark=",").videos, "duration_seconds") == [3725, 60]


def test_implausible_units_are_refused_until_they_are_stated(folder):
    def log(header, *watches):
        return f"{HEAD},{header}\n" + "".join(
            f"a{n},{v},{NOON},{s}\n" for n, (v, s) in enumerate(watches)
        )

    videos = "video_id,channel_id,genre,published_at,"
    files = {
        "sound.csv": log("watch_seconds", *[("v", 30)] * 4, ("v", 90_000)),
        "beside.csv": log("watch_time", *[("v", 900)] * 5),
        "alone.csv": log("watch_time", *[("unknown-video", 4500)] * 5),
        "minutes.csv": log("view_time", *[("v", 0.5)] * 5),
        "v.csv": f"{videos}duration\nv,c,g,{NOON},1:00\n",
        "w.csv": f"{videos}video_duration\nw,c,g,{NOON},13838\n",
    }
    tables = build(folder, files)

    assert tables.file("sound.csv")["status"] == "read"
    assert 'watch_ms = "watch_time"' in tables.refusal("beside.csv")
    assert "milliseconds" in tables.refusal("alone.csv")
    assert "minutes" in tables.refusal("minutes.csv")
    assert 'duration_ms = "video_duration"' in tables.refusal("w.csv")
    stated = {
        "watch_ms": "watch_time",
        "watch_minutes": "view_time",
        "duration_ms": "video_duration",
    }
    tables = folder.build_afresh(stated)
    assert_read(tables)
    assert pick(tables.videos, "duration_seconds") == [60, 13.838]
    assert 4.5 in pick(tables.impressions, "watch_seconds")


def test_only_youtubes_category_numbers_get_its_names(folder):
    head = "video_id,channel_id,published_at,category_id"
    files = {
        "own.csv": f"{head},category_name\n1,c,{NOON},23,Pets\n2,c,{NOON},34,\n",
        "youtube.csv": f"{head},topic\n3,UC{'a' * 22},{NOON},23,Satire\n",
    }

    assert pick(build(folder, files).videos, "genre") == ["Pets", "Category 34", "Comedy"]
    mapped = folder.build_afresh({"genre": ["topic", "category_name"]}, youtube_categories=True)
    assert pick(mapped.videos, "genre") == ["Pets", "Comedy", "Satire"]
