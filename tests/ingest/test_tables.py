"""Plain tables, as people and their programs save them."""

import csv
import gzip
import io
import json
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import duckdb
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml

from pipeline.ingest.clean import build_clean
from pipeline.ingest.column_settings import ColumnSettings
from pipeline.ingest.failed_files import list_failed_files
from pipeline.ingest.listing import list_raw
from pipeline.ingest.settings import CleanSettings
from pipeline.project_files import DBT_PROJECT
from tests.ingest.folder import COMMENTS, NOON, VIDEOS, Folder, as_csv, as_lines, pick

TIMES = [datetime(2021, 3, 4, 5, 6, 7), datetime(2021, 3, 24, 15, 0), datetime(2021, 12, 1, 0, 30)]
TEXTS = ['Café, "déjà"; vu\nsecond line', "NA", "null"]
LIKES = [1200, 0, 35000]
ROWS = [
    {
        "comment_id": comment_id,
        "video_id": "-0012",
        "author_id": "UCa",
        "published_at": f"{time.isoformat()}Z",
        "text": text,
        "like_count": likes,
    }
    for comment_id, time, text, likes in zip(["007", "1e5", "c"], TIMES, TEXTS, LIKES, strict=True)
]
PLAIN = as_csv(ROWS)
HEADER, BODY = PLAIN.split("\n", 1)


def with_values(name: str, values: list[Any]) -> list[dict[str, Any]]:
    return [row | {name: value} for row, value in zip(ROWS, values, strict=True)]


def with_times(spelling: str) -> str:
    return as_csv(with_values("published_at", [time.strftime(spelling) for time in TIMES]))


def as_parquet(rows: list[dict[str, Any]]) -> bytes:
    file = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(rows), file)
    return file.getvalue()


def as_workbook(**sheets: list[list[Any]]) -> bytes:
    book, file = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


EPOCHS = [int(time.replace(tzinfo=UTC).timestamp()) for time in TIMES]
CELLS = [list(row.values()) for row in with_values("published_at", TIMES)]
SAVED: dict[str, str | bytes] = {
    "plain": PLAIN,
    "gzip": gzip.compress(PLAIN.encode()),
    "bom": PLAIN.encode("utf-8-sig"),
    "utf-16": as_csv(ROWS, delimiter="\t").encode("utf-16"),
    "utf-16 with no mark": PLAIN.encode("utf-16-be"),
    "windows-1252": PLAIN.encode("cp1252"),
    "decomposed accents": PLAIN.replace("é", "e\u0301"),
    "crlf": PLAIN.replace("\n", "\r\n"),
    "cr": PLAIN.replace("\n", "\r"),
    "no last line end": PLAIN.rstrip(),
    "nul bytes": PLAIN.replace("Caf", "C\0af") + "\0\0",
    "semicolons": "sep=;\n" + as_csv(ROWS, delimiter=";"),
    "all quoted": as_csv(ROWS, quoting=csv.QUOTE_ALL),
    "spaces": PLAIN.replace(",UCa,", ", UCa , ").replace('Z,"', 'Z, "'),
    "header in words": f"{HEADER.replace('_', ' ').title().replace(',', ' , ')}\n{BODY}",
    "title and empty rows": f"Comments, March\n\n{HEADER}\n\n,,,,,\n{BODY}  \n\n",
    "header repeated": f"{PLAIN}\ufeff{HEADER}\n",
    "separator after the header": f"{HEADER},\n{BODY}",
    "other columns": as_csv([{"": 0, "x": "y"} | dict(reversed(row.items())) for row in ROWS]),
    "no zone": with_times("%Y-%m-%d %H:%M:%S"),
    "day first": with_times("%d.%m.%Y %H:%M:%S"),
    "month first": with_times("%m/%d/%y %I:%M:%S %p"),
    "month names": with_times("%a, %d %b %Y %H:%M:%S GMT"),
    "date and time apart": with_times("%Y-%m-%d/%X")
    .replace("/", ",")
    .replace("published_at", "date,time"),
    "offset": PLAIN.replace("05:06:07Z", "07:36:07+02:30"),
    "epoch": as_csv(with_values("published_at", EPOCHS)),
    "epoch ms": as_lines(with_values("published_at", [1000 * each for each in EPOCHS])),
    "grouped counts": as_csv(with_values("like_count", ["1.200", "0", "35.000"])),
    "json lines": as_lines(ROWS),
    "json list": json.dumps(ROWS, indent=2),
    "json wrapped": json.dumps({"exported": "today", "comments": ROWS}),
    "json by column": pd.DataFrame(ROWS).to_json(),
    "json objects in a row": "".join(json.dumps(row, indent=2) for row in ROWS),
    "parquet": as_parquet(with_values("published_at", [t.replace(tzinfo=UTC) for t in TIMES])),
    "parquet floats": as_parquet(with_values("published_at", [1000.0 * each for each in EPOCHS])),
    "parquet in gzip": gzip.compress(as_parquet(ROWS)),
    "xlsx": as_workbook(About=[["Our export"]], Data=[["Comments"], [], list(ROWS[0]), *CELLS]),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_every_way_of_saving_gives_the_same_rows(folder: Folder, content: str | bytes) -> None:
    folder.write("a [copy]/it's.dat", content)

    tables = folder.build_afresh()

    assert pick(tables.comments, "comment_id") == ["007", "1e5", "c"]
    assert pick(tables.comments, "video_id") == ["-0012"] * 3
    assert pick(tables.comments, "published_at") == TIMES
    assert pick(tables.comments, "text") == TEXTS
    assert pick(tables.comments, "like_count") == LIKES
    assert len(set(pick(tables.comments, "author_id"))) == 1
    assert tables.rejects == []


def test_each_bad_row_is_rejected_with_its_place_and_takes_no_other_with_it(folder: Folder) -> None:
    rows = [
        f'c2,v,a,{NOON},"two\nlines"',
        f"c3,v,,{NOON},x",
        "",
        f"c5,,a,{NOON},x",
        "c6,v,a,yesterday,x",
        f"c7,#NAME?,a,{NOON},x",
        f"c8,v,a,{NOON},one,two",
        "c9,v,a",
        f'c10,v,a,{NOON},"never closed',
        f"c11,v,a,{NOON},swallowed?",
        f'c12,v,a,{NOON},"quoted"',
    ]
    folder.write("c.csv", COMMENTS + "\n".join(rows))

    tables = folder.build()

    assert pick(tables.comments, "comment_id") == ["c11", "c12", "c2"]
    assert dict(pick(tables.rejects, "place", "reason")) == {
        "row 3": "no author",
        "row 5": "no video_id",
        "row 6": "published_at is missing or not a time",
        "row 7": "video_id was overwritten by a spreadsheet",
        "row 8": "more fields than the header",
        "row 9": "fewer fields than the header",
        "row 10": "a quote is not closed, or not doubled",
    }
    assert pick(tables.files, "rows_read", "rows_kept", "rows_invalid") == [(10, 3, 7)]


def test_a_broken_json_line_is_one_reject(folder: Folder) -> None:
    first, second, third = as_lines(ROWS).splitlines()
    folder.write("c.jsonl", f"{first}\n\n{second[:30]}\n{third}\n")

    tables = folder.build()

    assert pick(tables.comments, "comment_id") == ["007", "c"]
    assert pick(tables.rejects, "place", "reason") == [("line 3", "not a JSON object")]


def test_json_as_python_and_javascript_write_it(folder: Folder) -> None:
    texts = ['"a": NaN \\ud83d', "cut \ud83d", "whole 🙂"]
    rows = [row | {"like_count": float("nan")} for row in with_values("text", texts)]
    folder.write("c.json", json.dumps(rows)[:-1] + ",]")

    assert pick(folder.build().comments, "text", "like_count") == [
        (text, None) for text in (texts[0], "cut \ufffd", texts[2])
    ]


def test_utf_8_that_looks_like_noise_is_still_utf_8(folder: Folder) -> None:
    text = "a" + "\u200b █▀ " * 60 + "z"
    folder.write("c.csv", f"{COMMENTS}c,v,a,{NOON},{text}\n")

    assert pick(folder.build().comments, "text") == [text]


def test_unquoted_tsv_keeps_its_quotes(folder: Folder) -> None:
    folder.write("c.tsv", f'{COMMENTS}c,v,a,{NOON},"Great" video\n'.replace(",", "\t"))

    assert pick(folder.build().comments, "text") == ['"Great" video']


def test_a_workbook_may_hold_each_kind_on_a_sheet(folder: Folder) -> None:
    videos = [["video_id", "channel_id", "genre", "published_at"], [12, "UCa", "music", TIMES[0]]]
    channels = [["Channel ID", "Title", "Subscribers"], ["UCa", "None", 1200.0], ["Total", None, 1]]
    folder.write("book.xlsx", as_workbook(Videos=videos, Channels=channels))

    tables = folder.build()

    assert pick(tables.videos, "video_id", "genre") == [("12", "Music")]
    assert pick(tables.channels, "title", "subscriber_count") == [("None", 1200)]
    assert pick(tables.rejects, "place", "reason") == [
        ("sheet 'Channels' row 3", "a row of totals")
    ]


def test_lists_in_parquet_and_json_are_tags(folder: Folder) -> None:
    video = {"channel_id": "c", "category_id": 99, "published_at": NOON, "tags": ["a|b", "é"]}
    folder.write("a.parquet", as_parquet([video | {"video_id": "a"}]))
    folder.write("b.json", [video | {"video_id": "b"}])

    assert pick(folder.build().videos, "genre", "tags") == [("Category 99", ["a|b", "é"])] * 2


def test_a_count_that_is_no_number_is_left_empty_and_noted(folder: Folder) -> None:
    folder.write("v.csv", f"{VIDEOS}a,c,10,{NOON},t,lots\nb,c,10,{NOON},t,n/a\n")

    tables = folder.build()

    assert pick(tables.videos, "view_count") == [None, None]
    assert "view_count that were not understood and are left empty: 1" in tables.files[0]["note"]


def test_the_columns_setting_maps_other_headers(folder: Folder) -> None:
    folder.write("c.csv", f"Clip,Wer,Wann,text,published_at\nv,a,{NOON},hi,2020-01-01\n")
    assert 'author_id = "its header"' in folder.build().refusal("c.csv")

    tables = folder.build({"video_id": "clip", "author_id": ["Who", "Wer"], "published_at": "Wann"})

    assert pick(tables.comments, "video_id", "published_at") == [("v", datetime(2021, 3, 4, 12))]


@pytest.mark.parametrize(
    ("header", "columns"),
    [("channel_id", {"author_id": "channel_id"}), ("user_id", {"channel_id": "user_id"})],
)
def test_one_header_may_mean_the_commenter_here_and_the_channel_there(
    folder: Folder, header: str, columns: dict[str, str]
) -> None:
    folder.write("c.csv", f"video_id,{header},published_at,text\nv,UCa,{NOON},hi\n")
    folder.write("v.csv", f"video_id,{header},published_at,genre\nv,UCa,{NOON},Music\n")

    assert pick(folder.build_afresh(columns).comments, "is_creator_reply") == [True]


def test_a_parquet_column_of_bytes_is_refused(folder: Folder) -> None:
    folder.write("c.parquet", as_parquet(with_values("text", [b"\xff"] * 3)))

    assert "text column that is not UTF-8" in folder.build_afresh().refusal("c.parquet")


def test_the_declared_sources_are_the_tables_that_are_built(tmp_path: Path) -> None:
    declared = yaml.safe_load((DBT_PROJECT / "models/sources/clean.yml").read_text("utf-8"))
    con = duckdb.connect()
    build_clean(con, tmp_path / "none", [], tmp_path, CleanSettings(), ColumnSettings())

    list_failed_files(con, 0.05)
    tables = [(each["schema"], table) for each in declared["sources"] for table in each["tables"]]

    assert len(tables) == 7
    for schema, table in tables:
        built = con.execute(f"describe {schema}.{table['name']}").fetchall()
        assert [(name, kind.lower()) for name, kind, *_ in built] == pick(
            table["columns"], "name", "data_type"
        )


def test_real_comments_give_the_known_counts(real_data: Path, tmp_path: Path) -> None:
    con = duckdb.connect()
    build_clean(con, real_data, list_raw(real_data), tmp_path, CleanSettings(), ColumnSettings())

    comments = "select count(*), count(*) filter (is_creator_reply) from clean.comments"
    files = "select kind, rows_read, rows_rejected, rows_invalid from ops.files order by kind"
    assert con.execute(comments).fetchall() == [(774_354, 9_474)]
    assert con.execute(files).fetchall() == [
        ("channels", 1_080, 0, 0),
        ("comments", 774_384, 30, 5),
        ("videos", 11_284, 0, 0),
    ]
