"""Each tool's export, in a small file made to its shape."""

import gzip
import json
from datetime import datetime
from pathlib import Path
from typing import Any

import pytest

from pipeline.ingest.readers.file_names import video_id_in
from pipeline.ingest.rows import Unreadable
from tests.ingest.folder import COMMENTS, NOON, VIDEOS, Folder, as_csv, as_lines, pick

AT_NOON, EPOCH = datetime(2021, 3, 4, 12), 1_614_859_200
CLIP = "aB3-x_9QzLw"


def comment(comment_id: str, **snippet: Any) -> dict[str, Any]:
    usual = {"authorChannelId": {"value": "UCfan"}, "publishedAt": NOON, "likeCount": 2}
    return {"kind": "youtube#comment", "id": comment_id, "snippet": usual | snippet}


def thread(top: dict[str, Any], *replies: Any, video_id: str | None = CLIP) -> dict[str, Any]:
    return {
        "kind": "youtube#commentThread",
        "id": top["id"],
        "snippet": {"videoId": video_id, "topLevelComment": top},
        "replies": {"comments": list(replies)},
    }


def video(title: str, views: str) -> dict[str, Any]:
    snippet = {"channelId": "UCown", "title": title, "categoryId": "43", "publishedAt": NOON}
    return {"kind": "youtube#video", "id": CLIP, "snippet": snippet | {"tags": ["a", "b"]}} | {
        "statistics": {"viewCount": views}
    }


def test_api_responses_lists_and_lines(folder: Folder) -> None:
    markup = 'Tom &amp; <b>Jerry</b><br><a href="/channel/UCx">@Jo Doe</a> 1&lt;2'
    own = comment("t1.r", authorChannelId={"value": "UCown"}, textOriginal="<3", textDisplay="x")
    threads = [
        thread(comment("t1", textDisplay=markup), own),
        thread(comment("t2", authorChannelId=None, authorDisplayName="Jo Doe")),
        thread(comment("t3"), video_id=None),
    ]
    channel = {"id": "UCown", "snippet": {"title": "Own"}, "statistics": {"subscriberCount": "70"}}
    folder.write("threads.json", {"kind": "youtube#commentThreadListResponse", "items": threads})
    folder.write("videos.json", [video("A", "12")])
    folder.write("channels.gz", gzip.compress(as_lines([channel]).encode()))
    folder.write("search.json", {"items": [{"kind": "youtube#searchResult", "snippet": {}}]})

    tables = folder.build()

    assert pick(tables.comments, "comment_id", "parent_id", "text", "is_creator_reply") == [
        ("t1", None, "Tom & Jerry\n@user 1<2", False),
        ("t1.r", "t1", "<3", True),
        ("t2", None, None, False),
    ]
    assert pick(tables.videos, "genre", "tags", "view_count") == [("Shows", ["a", "b"], 12)]
    assert pick(tables.channels, "title", "subscriber_count") == [("Own", 70)]
    assert pick(tables.rejects, "place", "reason") == [("comment 4", "not on a video")]
    assert tables.file("threads.json")["rows_invalid"] == 0
    assert tables.file("search.json")["status"] == "skipped"


def test_an_api_reply_takes_its_video_from_its_parent_whenever_that_comes(folder: Folder) -> None:
    folder.write("replies.json", {"items": [comment("t1.r", parentId="t1")]})
    assert "parent comment is in no file" in folder.build().rejects[0]["reason"]

    folder.write("threads.json", [thread(comment("t1"))])
    tables = folder.build()
    assert pick(tables.comments, "comment_id", "video_id") == [("t1", CLIP), ("t1.r", CLIP)]
    assert tables.rejects == []

    (folder.raw / "threads.json").unlink()
    assert folder.build().comments == []


def test_the_later_edit_and_the_later_fetch_win_whatever_the_files_are_named(
    folder: Folder,
) -> None:
    edited = thread(comment("t", textOriginal="new", updatedAt="2021-05-01T00:00:00Z"))
    first = thread(comment("t", textOriginal="old", updatedAt=NOON))
    folder.write("a.jsonl", as_lines([edited, video("New", "5") | {"fetchedAt": "2022-01-02"}]))
    folder.write("z.jsonl", as_lines([first, video("Old", "9") | {"fetchedAt": "2022-01-01"}]))

    tables = folder.build()

    assert pick(tables.comments, "text") == ["new"]
    assert pick(tables.videos, "title", "view_count") == [("New", 5)]
    assert pick(tables.rejects, "file", "reason") == [("z.jsonl", "duplicate")] * 2


def test_yt_dlp(folder: Folder) -> None:
    info = {
        "id": CLIP,
        "title": "A",
        "channel_id": "UCown",
        "channel": "Own",
        "channel_follower_count": 70,
        "categories": ["Gaming"],
        "upload_date": "20210304",
        "formats": [{"url": "https://example.invalid/?ip=192.0.2.7"}],
    }
    fan = {"id": "c1", "parent": "root", "author_id": "UCfan", "timestamp": EPOCH, "text": "hi"}
    own = fan | {"id": "c2", "parent": "c1", "author_id": "@own", "author_is_uploader": True}
    folder.write("z.info.json", json.dumps(info | {"timestamp": EPOCH, "comments": [fan, own]}))
    folder.write("bare.info.json", info | {"id": "bare"})
    folder.write("exact.csv", f"{COMMENTS}c1,{CLIP},UCfan,2021-03-01T01:02:03Z,hi\n")

    tables = folder.build()

    assert pick(tables.videos, "genre", "published_at") == [
        ("Gaming", AT_NOON),
        ("Gaming", datetime(2021, 3, 4)),
    ]
    assert pick(tables.channels, "title", "subscriber_count") == [("Own", 70)]
    assert pick(tables.comments, "published_at", "parent_id", "is_creator_reply") == [
        (datetime(2021, 3, 1, 1, 2, 3), None, False),
        (AT_NOON, "c1", True),
    ]
    assert "192.0.2.7" not in repr(tables)


def test_youtube_comment_downloader(folder: Folder) -> None:
    usual = {"text": "hi", "time": "vor 2 Jahren", "author": "@x", "reply": False}
    rows = [
        usual | {"cid": "c1", "channel": "UCfan", "votes": "1.2K"},
        usual | {"cid": "c1.r", "channel": "UCown", "votes": "1,2 mil"},
    ]
    folder.write(f"{CLIP}.json", as_lines([row | {"time_parsed": EPOCH + 0.0} for row in rows]))
    folder.write(f"old/{CLIP}.json", as_lines(rows))
    folder.write("v.csv", f"{VIDEOS}{CLIP},UCown,10,{NOON},A,1\n")

    tables = folder.build()

    assert pick(tables.comments, "video_id", "published_at") == [(CLIP, AT_NOON)] * 2
    assert pick(tables.comments, "like_count", "parent_id", "is_creator_reply") == [
        (1200, None, False),
        (1200, "c1", True),
    ]
    assert "only relative times" in tables.refusal(f"old/{CLIP}.json")


def test_youtube_data_tools(folder: Folder) -> None:
    folder.write(
        "videolist.csv",
        "position,channelId,channelTitle,videoId,publishedAt,videoTitle,videoDescription,"
        "videoCategoryId,videoCategoryLabel,viewCount\n"
        f"1,UCown,Own,{CLIP},{NOON},A,About,10,Musik,5\n2,UCown,Own,b,{NOON},B,,10,Musik,6\n",
    )
    folder.write(
        f"videoinfo_{CLIP}_2021_03_05-10_20_30_comments.tab",
        "id\tlikeCount\tpublishedAt\tauthorName\ttext\tauthorChannelId\tisReply\tisReplyTo\n"
        "c1\t0\t2021-03-04 12:00:00\tJo Doe\thi\tUCfan\t0\t\n"
        "c2\t0\t2021-03-04 12:00:00\tOwn\t+Jo Doe thanks\tUCown\t1\tc1\n",
    )

    tables = folder.build()

    assert pick(tables.videos, "title", "genre") == [("A", "Music"), ("B", "Music")]
    assert pick(tables.channels, "channel_id", "title") == [("UCown", "Own")]
    assert pick(tables.comments, "video_id", "text", "parent_id", "is_creator_reply") == [
        (CLIP, "hi", None, False),
        (CLIP, "@user thanks", "c1", True),
    ]
    assert tables.rejects == []


def test_google_takeout(folder: Folder) -> None:
    texts = [
        '{"text":"@Jo Doe","mention":{"externalChannelId":"UCx"}},{"text":" yes"}',
        '{"takeoutSegments":[{"text":"see "},{"text":"this"}]}',
        '{"text":"on a post"}',
    ]
    rows = [
        {
            "Channel ID": "UCown",
            "Comment Create Timestamp": "2021-03-04T12:00:00.000+00:00",
            "Comment ID": f"c{index}",
            "Parent Comment ID": "",
            "Video ID": "" if "post" in text else CLIP,
            "Comment Text": text,
        }
        for index, text in enumerate(texts)
    ]
    folder.write("comments.csv", as_csv(rows))
    folder.write("v.csv", f"{VIDEOS}{CLIP},UCown,10,{NOON},A,1\n")

    tables = folder.build()

    assert pick(tables.comments, "text", "is_creator_reply") == [
        ("@user yes", True),
        ("see this", True),
    ]
    assert pick(tables.rejects, "reason", "is_fault") == [("not on a video", False)]


def test_per_video_files_from_scripts(folder: Folder) -> None:
    top = f",id,comment,author,likecount,publishedAt\n0,1,h\0i,Jo Doe,3,{NOON}\n"
    folder.write(f"{CLIP}_comments.csv", top)
    folder.write("zB3-x_9QzLw_comments.csv", top)
    folder.write(
        f"{CLIP}_replies.csv",
        f",parentId,authorDisplayName,replyComment,publishedAt\n0,p,Own,a,{NOON}\n1,p,Al,b,{NOON}\n",
    )
    folder.write("v.csv", f"{VIDEOS}{CLIP},UCown,10,{NOON},A,1\n")
    folder.write("ch.csv", "channel_id,title\nUCown,Own\n")

    tables = folder.build()

    assert sorted(pick(tables.comments, "text", "video_id", "is_creator_reply")) == [
        ("a", CLIP, True),
        ("b", CLIP, False),
        ("hi", CLIP, False),
        ("hi", "zB3-x_9QzLw", False),
    ]
    assert len(set(pick(tables.comments, "author_id"))) == 3


@pytest.mark.parametrize(
    "name", ["{}.csv.gz", "{}comments.csv", "A talk [{}].json", "my_comments_{}.json", "{} (1).csv"]
)
def test_the_video_id_is_found_in_a_file_name(name: str) -> None:
    assert video_id_in(Path(name.format(CLIP))) == (CLIP, True)


@pytest.mark.parametrize("name", ["my_comments.csv", "comments_01.csv", "export_2021.csv", "a.csv"])
def test_a_description_is_not_taken_for_a_video_id(name: str) -> None:
    with pytest.raises(Unreadable, match="holds no video id"):
        video_id_in(Path(name))


def test_creagent_keeps_list_order_and_needs_both_files(folder: Folder) -> None:
    users = [
        {"user_name": "Jo", "interest": ["Music"], "history": ["b", "a", "b", "unlisted"]},
        {"user_name": "Jo", "interest": [], "history": ["a"]},
    ]
    items = [{"id": each, "title": each, "genre": "Music", "description": ""} for each in "ba"]
    folder.write("users.json", users)
    folder.write("provider_profile.json", {"Own": "A musician.", "Other": "A cook."})
    alone = folder.build()
    assert "providers.json" in alone.refusal("users.json")
    assert "github.com/shawnye2000/CreAgent" in alone.refusal("users.json")
    assert alone.file("provider_profile.json")["status"] == "skipped"

    provider = {"channel_name": "Own", "creation_frequency": 0.25, "history_items": items}
    folder.write("providers.json", [provider])
    tables = folder.build()

    assert sorted(pick(tables.comments, "list_position", "video_id", "published_at")) == [
        (1, "b", None),
        (2, "a", None),
        (4, "unlisted", None),
        (5, "a", None),
    ]
    assert len(set(pick(tables.comments, "author_id"))) == 2
    assert pick(tables.videos, "video_id", "list_position") == [("a", 2), ("b", 1)]
    assert pick(tables.channels, "channel_id", "creation_rate") == [("Own", 0.25)]
    assert "no times" in tables.file("users.json")["note"]


def test_kaggle_trending(folder: Folder) -> None:
    category = {"kind": "youtube#videoCategory", "id": "10", "snippet": {"title": "Music"}}
    folder.write("US_category_id.json", {"items": [category]})
    folder.write("UScomments.csv", "video_id,comment_text,likes,replies\nv,hi,0,0\n")
    folder.write(
        "USvideos.csv",
        "video_id,trending_date,title,channel_title,category_id,publish_time,tags,views\n"
        f'v,17.15.11,New,Own,10,{NOON},"a"|"b c",9\n'
        f"v,17.14.11,Old,Own,10,{NOON},[none],5\n"
        f"#NAME?,17.14.11,Lost,Own,10,{NOON},[none],5\n",
    )

    tables = folder.build()

    assert pick(tables.videos, "channel_id", "title", "tags") == [("Own", "New", ["a", "b c"])]
    assert tables.file("USvideos.csv", "videos")["rows_invalid"] == 1
    assert "no commenter, so they cannot give interactions" in tables.refusal("UScomments.csv")
    assert tables.file("US_category_id.json")["status"] == "skipped"

    folder.write("others.csv", f"{COMMENTS}c,v,a,{NOON},hi\n")
    assert folder.build().file("UScomments.csv")["status"] == "skipped"
