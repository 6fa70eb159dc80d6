"""Each kind of fault that real folders have, in other shapes than those under cases/."""

import json
import logging

import pandas as pd
import pytest

from pipeline.ingest.readers.cells import strings
from pipeline.ingest.values.markup import without_markup
from tests.ingest.folder import COMMENTS, NOON, VIDEOS, as_csv, as_lines, pick
from tests.ingest.test_exports import CLIP, comment, thread, video
from tests.ingest.test_tables import as_parquet, as_workbook

PERSON = "UC" + "p" * 22
ROW = {"video_id": CLIP, "author_id": "a", "published_at": NOON}
ERROR = {"error": {"code": 403, "message": "Quota exceeded.", "errors": [{"reason": "quota"}]}}

NO_DATA = {
    "index.csv": '""\n',
    "one.csv": ",0\n",
    "header.csv": ",author,comment\n",
    "ids.csv": f"video_id\n{CLIP}\n",
    "counts.csv": f"video_id,comment_count\n{CLIP},4\n",
    "authors.tsv": "author\tcount\n@oak\t2\n",
    "edges.csv": "source,target,weight\n@a,@b,1\n",
    "progress.csv": f"video_id,status,timestamp\n{CLIP},done,{NOON}\n",
    "info.tab": f"channelId\tUCa\nid\t{CLIP}\ntitle\tBread\n",
    "refused.csv": "quota exceeded\n",
    "page.csv": "<!DOCTYPE html><html><body>429, too many requests</body></html>",
    "error.json": ERROR,
    "errors.jsonl": as_lines([{"error": "disabled", "video_id": CLIP}] * 2),
    "none.json": {"video_id": CLIP, "comments": []},
    "captions.json": [{"text": "hello", "start": 0.1, "duration": 2}] * 2,
    "ids.json": [CLIP],
    "null.json": "null",
    "run.json": {"search": "bread", "started": NOON, "tool": "x", "pages": 3},
    "frame.json": pd.DataFrame().to_json(orient="split"),
    "frame.parquet": pd.DataFrame().to_parquet(),
    "summary.xlsx": as_workbook(Totals=[["month", "views"], ["March", 4]]),
    "search.csv": f"id.videoId,snippet.title,snippet.channelId\n{CLIP},A,UCa\n",
    "part/_metadata": b"PAR1",
}
DATA = {
    "foreign.csv": f"Clip,Wer,Wann\nv,a,{NOON}\n",
    "numbers.csv": "7,12,1614859200,1\n8,12,1614859260,0\n",
    "untimed.csv": "author,comment\nJo,hi\n",
    "ratios.csv": f"user_id,video_id,timestamp,watch_ratio\nu,v,{NOON},0.2\n",
    "spaces.csv": f"video_id author_id published_at\nv a {NOON}\n",
    "deep.json": {"data": {"page": {"edges": [ROW | {"text": "hi"}]}}},
    "split.json": pd.DataFrame([ROW]).to_json(orient="split"),
    "lists.json": [list(ROW), list(ROW.values())],
    "book.xlsx": as_workbook(A=[["Clip", "Wer", "Wann"], ["v", "a", NOON]]),
}


def write_all(folder, files):
    for name, content in files.items():
        folder.write(name, content)


def test_a_file_with_no_data_is_skipped_and_one_that_looks_like_data_fails(folder):
    write_all(folder, NO_DATA | DATA)

    files = folder.build_afresh().files

    statuses = dict.fromkeys(NO_DATA, "skipped") | dict.fromkeys(DATA, "unreadable")
    assert dict(pick(files, "file", "status")) == statuses
    assert all(pick(files, "note"))


def test_an_error_among_pages_is_no_fault(folder):
    folder.write("pages.jsonl", as_lines([{"items": [thread(comment("t"))]}, ERROR]))

    assert pick(folder.build_afresh().files, "rows_read", "rows_invalid") == [(1, 0)]


def test_flattened_api_names_in_any_spelling_and_container(folder):
    threads = pd.json_normalize([thread(comment("t", textDisplay="a &amp; b"), comment("t.r"))])
    film = video("A", "12") | {"contentDetails": {"duration": "PT1M2S"}}
    folder.write("threads.csv", threads.to_csv())
    folder.write(
        "flat.json", pd.json_normalize([thread(comment("u"))], sep="_").to_json(orient="records")
    )
    folder.write("videos.parquet", as_parquet([film]))
    folder.write(
        "own.json", [{"id": "w", "videoId": CLIP, "author": {"id": "UCfan"}, "date": NOON}]
    )

    tables = folder.build_afresh()

    assert pick(tables.comments, "comment_id", "parent_id", "like_count", "text") == [
        ("t", None, 2, "a & b"),
        ("t.r", "t", 2, None),
        ("u", None, 2, None),
        ("w", None, None, None),
    ]
    assert len(set(pick(tables.comments, "author_id", "video_id"))) == 1
    assert pick(tables.videos, "view_count", "duration_seconds", "tags") == [(12, 62, ["a", "b"])]


def test_unused_columns_are_listed_and_announced(folder, caplog):
    folder.write("c.csv", as_csv([{"": 0} | ROW | {"thumbs": 7, "likes": 1, "votes": 2}]))
    folder.write("api.json", [thread(comment("t", canRate=True))])

    with caplog.at_level(logging.INFO):
        files = folder.build_afresh().files

    assert pick(files, "unused_columns") == [
        ["snippet.topLevelComment.snippet.canRate"],
        ["thumbs", "votes"],
    ]
    assert "c.csv that are not used: thumbs, votes" in caplog.text


def test_a_placeholder_is_no_id_but_stays_as_text(folder):
    words = ["NA", "nan", "<NA>", "None", "no_id", "No ID", "UNKNOWN", "undefined", "-", "0"]
    people = [(word, f"{word} {name}") for word in words for name in ("Oak", "Elm")]
    rows = [ROW | {"author_id": id, "author": name, "text": id} for id, name in people]
    rows += [ROW | {"author_id": PERSON, "author": name, "text": name} for name in ("Old", "New")]
    rows += [rows[0] | {"author": "NA"}, rows[-1] | {"video_id": "nan"}]
    folder.write("c.csv", as_csv(rows))

    tables = folder.build_afresh()

    assert len(set(pick(tables.comments, "author_id"))) == 2 * len(words) + 1
    assert set(words) <= set(pick(tables.comments, "text"))
    assert sorted(pick(tables.rejects, "reason")) == ["no author", "no video_id"]


def test_a_video_is_found_in_any_link_and_never_invented(folder):
    links = [
        "youtube.com/embed/{}",
        "https://www.youtube.com/live/{}?si=1",
        "/watch?v={}",
        "{}&t=4s",
    ]
    links += ["https://music.youtube.com/watch?list=L&v={}#t", "https://youtube.com/@bakersdozen"]
    rows = [ROW | {"video_id": link.format(CLIP), "text": link} for link in links]
    folder.write("c.csv", as_csv(rows))
    folder.write(
        "v.csv", f"id,url,channel_id,genre,published_at\n1,https://youtu.be/{CLIP},c,g,{NOON}\n"
    )

    tables = folder.build_afresh()

    assert pick(tables.comments, "video_id") == [CLIP] * 5
    assert pick(tables.videos, "video_id") == [CLIP]
    assert pick(tables.rejects, "reason") == ["no video_id"]


def test_a_name_that_only_has_an_ids_length_counts_if_that_video_is_known(folder):
    words = ["sourdough_comments", "bread_video", "MrBeast2024", "x_20230320091", "Final_Data0_a"]
    ids = [f"baking_tips_{CLIP}", f"comments_{CLIP}_page1", f"{CLIP}/all", "first_video"]
    for name in words + ids:
        folder.write(f"{name}.csv", f"author,published_at\n{name},{NOON}\n")
    folder.write("v.csv", f"{VIDEOS}first_video,c,10,{NOON},A,1\n{CLIP},c,10,{NOON},A,1\n")

    tables = folder.build_afresh()

    assert sorted(pick(tables.comments, "video_id")) == [CLIP] * 3 + ["first_video"]
    assert all("holds no video id" in tables.refusal(f"{name}.csv") for name in words)


BROWSE = {"navigationEndpoint": {"browseEndpoint": {"browseId": PERSON}}}
MARKED = {
    f"<a href='/channel/{PERSON}'>Jo Doe</a> hi<BR/>there": "@user hi\nthere",
    '<span class="x">+</span><a href="https://youtu.be/x?t=62">1:02</a> &lt;b&gt;': "+1:02 <b>",
    '<p>one</p><p>two <img src="e.png" alt=":)"></p>': "one\ntwo :)",
    "&quot;it&#x27;s&quot; &amp;amp;": '"it\'s" &amp;',
    json.dumps({"runs": [{"text": "Jo Doe"} | BROWSE, {"text": " yes"}]}): "@user yes",
    str([{"text": "see "}, {"text": "Jo", "mention": {"id": PERSON}}]): "see @user",
    '{"simpleText": "plain"}': "plain",
    f'{{"text":"Jo","mention":{{"id":"{PERSON}': '{"text":"Jo","mention":{"id":"@user',
}
AS_TYPED = [
    "a < b and c > d",
    "I <3 AT&T; R&D",
    "use <b> or <div>",
    '{"a": 1}',
    "[1] &notes;",
    "x<a",
]


def test_markup_goes_and_what_only_resembles_it_stays():
    found = without_markup(strings([*MARKED, *AS_TYPED])).to_pylist()

    assert found == [*MARKED.values(), *AS_TYPED]


def test_nested_replies_at_any_depth_in_any_container(folder):
    def said(name, **more):
        return {"id": name, "author": name, "time": NOON} | more

    deep = said("b", children=[said("c")])
    folder.write("a.jsonl", as_lines([said("a", videoId=CLIP, replies={"comments": [deep]})]))
    folder.write("d.csv", as_csv([said("d", videoId=CLIP, replies=[said("e")])]))
    folder.write("f.json", {"videoId": CLIP, "comments": [said("f", replies=[said("g")])]})
    folder.write("i.json", [{"comment": said("i", videoId=CLIP), "replies": [said("j")]}])
    folder.write("k.json", [thread(comment("k")) | {"replies": [comment("l")]}])
    film = {"videoId": CLIP, "channelId": "c", "genre": "g", "publishedAt": NOON}
    folder.write("h.parquet", as_parquet([film | {"comments": [said("h")]}]))

    tables = folder.build_afresh()

    parents = {"b": "a", "c": "b", "e": "d", "g": "f", "j": "i", "l": "k"}
    assert pick(tables.comments, "comment_id", "parent_id", "video_id") == [
        (name, parents.get(name), CLIP) for name in "abcdefghijkl"
    ]
    assert not any(pick(tables.files, "unused_columns"))


def test_one_comment_from_several_tools_counts_once_whichever_comes_first(folder):
    time = "2021-03-04T12:00:30"
    names = f"video_id,author,date,comment\nv,Jo,{time},a &amp; b\nv,Al,{time},a & b\nv,Jo,{time},more\n"
    folder.write("names.csv", names)
    folder.write("sheet.csv", f"video_id,author_id,date,text\nv,UCjo,{time[:-3]},a & b\n")
    folder.write("bare.csv", f"video_id,author_id,date\nv,UCjo,{time}\n")
    assert len(folder.build().comments) >= 3

    folder.write(
        "api.csv", f"id,video_id,author_id,author,date,text\nc1,v,UCjo,@Jo,{time}.5,a & b\n"
    )
    tables = folder.build()

    assert sorted(pick(tables.comments, "text")) == ["a & b", "a & b", "more"]
    assert "c1" in pick(tables.comments, "comment_id")
    assert pick(tables.rejects, "reason") == ["duplicate"] * 3
    (folder.raw / "api.csv").unlink()
    assert folder.build() == folder.build_afresh()


def test_backslash_escapes_are_named_and_then_read(folder):
    folder.write("spark/c.csv", f'{COMMENTS}a,v,a,{NOON},"a\n\\"b\\", c\\\\"\nb,v,a,{NOON},\\N\n')
    folder.write("plain.csv", f'{COMMENTS}c,v,a,{NOON},"C:\\"\n')

    assert "backslash_escapes" in folder.build().refusal("spark/c.csv")
    texts = pick(folder.build(backslash_escapes=["spark/*"]).comments, "text")
    assert texts == ['a\n"b", c\\', None, "C:\\"]


@pytest.mark.parametrize("header", [COMMENTS, f'"{COMMENTS.strip()}";;\n'])
def test_lines_wrapped_in_quotes_are_unwrapped(folder, header):
    folder.write("c.csv", f'{header}"a,v,a,{NOON},""x, """"y"""""""\n"b,v,a,{NOON},z";;\n')

    assert pick(folder.build_afresh().comments, "text") == ['x, "y"', "z"]
