"""Files that are ambiguous, damaged, too large or not data."""

import gzip
import io
import json
import subprocess
import sys
import zipfile
from datetime import datetime

import pytest
from pydantic import ValidationError

from pipeline.ingest import limits
from pipeline.ingest.listing import is_stray, list_raw
from pipeline.ingest.settings import CleanSettings
from tests.ingest.folder import COMMENTS, NOON, VIDEOS, Folder, as_lines, pick

GOOD = f"{COMMENTS}c,v,a,{NOON},hi\n"
RECORD = {"video_id": "v", "author_id": "a", "published_at": NOON}
HUGE = "x" * (limits.FIELD_BYTES + 1)


def as_zip(name: str, content: bytes) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return file.getvalue()


def nested(depth: int) -> str:
    return json.dumps(RECORD)[:-1] + ', "extra": ' + "[" * (depth - 1) + "]" * (depth - 1) + "}"


UNREADABLE: dict[str, tuple[str | bytes, str]] = {
    "no time": ("video_id,author_id\nv,a\n", 'published_at = "its header" under [columns]'),
    "no genre": (f"video_id,channel_id,published_at\nv,c,{NOON}\n", "no category_id or genre"),
    "no channel": (
        f"video_id,author_id,title,genre,published_at\nv,a,t,g,{NOON}\n",
        "videos but has no channel_id",
    ),
    "no video": (f"author_id,published_at\na,{NOON}\n", "its name holds no video id"),
    "foreign": ("clip,channel_id,name,sort,when\n1,2,3,4,5\n", "its columns are clip, channel_id"),
    "no header": (f"c,v,Jo Doe,{NOON}\n", "its first row looks like data"),
    "column twice": ("video_id,Video ID,author,date\na,b,c,d\n", "two columns named"),
    "cut gzip": (gzip.compress(GOOD.encode())[:-9], "damaged or cut short"),
    "cut parquet": (b"PAR1 and no more", "damaged or cut short"),
    "cut workbook": (b"PK\x03\x04 and no more", "damaged or cut short"),
    "cut utf-16": (GOOD.encode("utf-16")[:-1], "damaged or cut short"),
    "cut json": (json.dumps([RECORD] * 2, indent=1)[:-20], "broken or cut short at line 10"),
    "json cut between records": (json.dumps([RECORD])[:-1], "broken or cut short at line 1"),
    "fenced json": (f"```json\n{as_lines([RECORD])}```", "above its JSON"),
    "zip": (as_zip("c.csv", GOOD.encode()), "Unpack"),
    "xls": (b"\xd0\xcf\x11\xe0\xa1\xb1", "Save it as .xlsx"),
    "binary": (bytes(range(256)), "binary format"),
    "mixed dates": (f"{COMMENTS}a,v,a,24/03/2021,\nb,v,a,03/24/2021,\n", "some with the month"),
    "long field": (f"{GOOD}d,v,a,{NOON},{HUGE}\n", "limit of 1 MB: text at row 3"),
    "long json field": (as_lines([RECORD | {"text": HUGE}]), "limit of 1 MB: text at line 1"),
    "endless quote": (f'{GOOD}d,v,a,{NOON},"{HUGE}\n', "never closed"),
    "deep json": (nested(limits.JSON_DEPTH + 1), "limit of 100 levels"),
    "bottomless json": ("[" * 100_000, "limit of 100 levels"),
    "gzip bomb": (gzip.compress(GOOD.encode()) + gzip.compress(bytes(10**6)) * 5000, "200 times"),
    "workbook bomb": (as_zip("xl/workbook.xml", bytes(33 * limits.MB)), "200 times"),
}


@pytest.mark.parametrize(("content", "cause"), UNREADABLE.values(), ids=UNREADABLE)
def test_an_unreadable_file_names_its_cause_and_gives_no_rows(
    folder: Folder, content: str | bytes, cause: str
) -> None:
    folder.write("data.csv", content)

    tables = folder.build_afresh()

    assert cause in tables.refusal("data.csv")
    assert tables.comments == tables.videos == tables.channels == []


def test_values_at_the_limits_are_read(folder: Folder) -> None:
    folder.write("deep.json", nested(limits.JSON_DEPTH))
    folder.write("long.csv", f"{COMMENTS}z,v,b,{NOON},{HUGE[1:]}\n")

    assert pick(folder.build_afresh().comments, "text") == [None, HUGE[1:]]


def test_a_json_object_past_the_limit_is_refused(
    folder: Folder, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr("pipeline.ingest.readers.content.BLOCK_BYTES", 500)
    monkeypatch.setattr(limits, "JSON_VALUE_BYTES", 2000)
    folder.write("list.json", [RECORD] * 200)
    folder.write("object.json", {"comments": [RECORD] * 200})

    tables = folder.build_afresh()

    assert tables.file("list.json")["rows_read"] == 200
    assert "JSON object above the limit" in tables.refusal("object.json")


def test_an_ambiguous_date_needs_the_setting_and_a_clue_outranks_it(folder: Folder) -> None:
    folder.write("open.csv", f"{COMMENTS}a,v,a,03/04/2021,\n")
    folder.write("clue.csv", f"{COMMENTS}b,v,a,03/04/2021,\nc,v,a,03/24/2021,\n")

    message = folder.build().refusal("open.csv")
    days = pick(folder.build(date_order="dmy").comments, "published_at")

    assert "03/04/2021" in message and 'date_order = "dmy" or "mdy"' in message
    assert days == [datetime(2021, 4, 3), datetime(2021, 3, 4), datetime(2021, 3, 24)]


def test_an_ambiguous_count_needs_the_setting(folder: Folder) -> None:
    folder.write("v.csv", f"{VIDEOS}v,c,10,{NOON},t,12.000\n")

    assert "decimal_mark" in folder.build().refusal("v.csv")
    assert pick(folder.build(decimal_mark=".").videos, "view_count") == [12]
    assert pick(folder.build(decimal_mark=",").videos, "view_count") == [12_000]


def test_another_code_page_needs_the_setting(folder: Folder) -> None:
    folder.write("old.csv", f"{COMMENTS}a,v,a,{NOON},Отличное видео\n".encode("cp1251"))
    folder.write("new.csv", f"{COMMENTS}b,v,a,{NOON},Спасибо\n")

    assert "encoding =" in folder.build().refusal("old.csv")
    assert pick(folder.build(encoding="cp1251").comments, "text") == ["Отличное видео", "Спасибо"]


@pytest.mark.parametrize("name", ["klingon", "utf-16", "hex"])
def test_the_encoding_must_be_a_code_page(name: str) -> None:
    with pytest.raises(ValidationError, match="not a code page"):
        CleanSettings(encoding=name)


def test_a_file_joined_from_two_encodings_is_refused(folder: Folder) -> None:
    parts = f"{COMMENTS}a,v,a,{NOON},né 🙂\n".encode() + f"b,v,a,{NOON},né\n".encode("cp1252")
    folder.write("c.csv", parts)

    assert "Save it as UTF-8" in folder.build_afresh().refusal("c.csv")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_text_that_is_not_ascii_decides_however_late(folder, monkeypatch, encoding):
    monkeypatch.setattr("pipeline.ingest.readers.content.BLOCK_BYTES", 300)
    plain = "".join(f"a{n},v,a,{NOON},plain\n" for n in range(30))
    folder.write("c.csv", f"{COMMENTS}{plain}b,v,a,{NOON},très bien\n".encode(encoding))

    assert set(pick(folder.build_afresh().comments, "text")) == {"plain", "très bien"}


def test_stray_files_are_skipped_with_a_note(folder: Folder) -> None:
    by_name = [".DS_Store", ".git/", "README", "c.csv.part", "sub/~$book.xlsx"]
    for name in by_name:
        folder.write(name.replace(".git/", ".git/c.csv"), GOOD)
    folder.write("notes.txt", "Exported in March, by hand.\nAsk Jo.\n")
    folder.write("DONE", "")
    folder.write("picture", b"\x89PNG\r\n")

    tables = folder.build_afresh()

    assert [file.path for file in list_raw(folder.raw) if is_stray(file)] == by_name
    assert pick(tables.files, "status", "kind") == [("skipped", None)] * 8
    assert all(pick(tables.files, "note"))


def test_a_broken_link_is_reported_and_a_looping_one_is_not_followed(folder: Folder) -> None:
    folder.write("sub/c.csv", GOOD)
    (folder.raw / "sub/up").symlink_to(folder.raw)
    (folder.raw / "gone.csv").symlink_to(folder.raw / "nowhere")

    tables = folder.build_afresh()

    assert pick(tables.files, "file") == ["gone.csv", "sub/c.csv"]
    assert "cannot be opened" in tables.refusal("gone.csv")


def test_listing_imports_nothing_heavy() -> None:
    script = "import sys, pipeline.ingest.listing; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()

    assert not {"pandas", "pyarrow", "duckdb", "numpy"} & set(loaded)
