"""Seeded properties of the readers, with blocks so small that every boundary is crossed."""

import csv
import gzip
import json
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path
from typing import Any

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pipeline.ingest.column_settings import ColumnSettings
from pipeline.ingest.readers import delimited
from pipeline.ingest.readers.detect import read_batches
from pipeline.ingest.rows import NotData, Source, Unreadable
from pipeline.ingest.settings import CleanSettings
from pipeline.ingest.values.counts import parse_count
from pipeline.ingest.values.times import parse_time
from pipeline.ingest.values.typed import Converter
from tests.ingest.folder import COMMENTS, NOON, as_csv, as_lines
from tests.ingest.test_exports import comment, thread, video

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=list(HealthCheck),
)
texts = st.text(
    st.sampled_from('",;|\t\n\r \\{}[]') | st.characters(codec="utf-8", min_codepoint=32)
)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("value"), inner),
    max_leaves=3,
)
RECORD = {"video_id": "v", "author": "a", "published_at": NOON, "text": "hi @a", "likes": 1}
SAMPLES: list[Any] = [
    [RECORD, RECORD],
    {"items": [thread(comment("t", textDisplay="x"), comment("r")), video("A", "1")]},
    {"id": "v", "upload_date": "20210304", "categories": ["Music"], "comments": [{"id": "c"}]},
    [{"user_name": "a", "history": ["v"]}] * 2,
    [{"channel_name": "a", "creation_frequency": 1, "history_items": [{"id": "v"}]}] * 2,
    [{"cid": "c", "channel": "a", "votes": "1", "time_parsed": 1.6e9}],
]


@pytest.fixture
def path(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    monkeypatch.setattr("pipeline.ingest.readers.content.BLOCK_BYTES", 300)
    monkeypatch.setattr(delimited, "QUICK_FROM_BYTES", 0)
    return tmp_path / "aB3-x_9QzLw.csv"


def read(path: Path, content: bytes) -> list[dict[str, Any]]:
    path.write_bytes(content)
    source = Source(path, CleanSettings(), ColumnSettings())
    converter = Converter(source, lambda: read_batches(source))
    return [row for batch in read_batches(source) for row in converter.table(batch).to_pylist()]


def read_or_refusal(path: Path, content: bytes) -> list[dict[str, Any]] | str:
    try:
        return read(path, content)
    except (Unreadable, NotData) as refusal:
        return str(refusal)


@seeded
@given(
    written=st.lists(texts, min_size=1, max_size=20),
    container=st.sampled_from([",", ";", "\t", "|", "lines", "list"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
    packed=st.booleans(),
)
def test_what_is_written_is_read_back(
    path: Path, written: list[str], container: str, quoting: int, encoding: str, packed: bool
) -> None:
    rows = [RECORD | {"text": text, "likes": index} for index, text in enumerate(written)]
    rows = [{key.replace("author", "author_id"): row[key] for key in row} for row in rows]
    if len(container) == 1:
        text = as_csv(rows, delimiter=container, quoting=quoting, lineterminator="\r\n")
    else:
        text = as_lines(rows) if container == "lines" else json.dumps(rows, indent=1)
    content = text.encode(encoding)

    found = read(path, gzip.compress(content) if packed else content)

    assert [row["text"] or "" for row in found] == [each.strip() for each in written]
    assert [row["like_count"] for row in found] == list(range(len(written)))
    first = 2 if len(container) == 1 else 1
    assert [row["place"] for row in found] == list(range(first, first + len(written)))


@seeded
@given(st.lists(st.sampled_from([f"c,v,a,{NOON},", "\n", "\r\n", '"', '""', ",", " ", "x"] * 2)))
def test_the_quick_parser_agrees_with_the_strict_one(path: Path, pieces: list[str]) -> None:
    content = (COMMENTS + f"c,v,a,{NOON},".join(["", *pieces])).encode()

    quick = read(path, content)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "_well_formed_end", lambda *_: 0)
        assert read(path, content) == quick


@seeded
@given(st.data())
def test_damaged_bytes_are_read_or_refused_and_never_crash(path: Path, data: st.DataObject) -> None:
    whole = [as_csv([RECORD] * 9), as_lines([RECORD] * 5), *map(json.dumps, SAMPLES)]
    content = data.draw(st.sampled_from(whole)).encode()
    start = data.draw(st.integers(0, len(content)))
    end = start + data.draw(st.sampled_from([0, 1, 9, len(content)]))

    outcome = read_or_refusal(path, content[:start] + data.draw(st.binary()) + content[end:])

    assert isinstance(outcome, list) or outcome.endswith(".")


def places(value: Any) -> Iterator[tuple[Any, Any]]:
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


@settings(seeded, max_examples=250)
@given(st.data())
def test_any_value_anywhere_in_an_export_is_read_or_refused(
    path: Path, data: st.DataObject
) -> None:
    export = json.loads(json.dumps(data.draw(st.sampled_from(SAMPLES))))
    parent, key = data.draw(st.sampled_from(list(places(export))))
    parent[key] = data.draw(json_values)

    outcome = read_or_refusal(path, json.dumps(export).encode())

    assert isinstance(outcome, list) or outcome.endswith(".")


@seeded
@given(
    st.datetimes(datetime(2005, 1, 1), datetime(2060, 1, 1), timezones=st.just(UTC)),
    st.integers(-48, 56),
    st.sampled_from(["%Y-%m-%dT%H:%M:%S%z", "%d/%m/%y %I:%M:%S %p %z", "%B %d, %Y %H:%M:%S%z"]),
)
def test_a_time_in_any_zone_is_the_same_instant(time: datetime, zone: int, spelling: str) -> None:
    text = time.astimezone(timezone(timedelta(minutes=15 * zone))).strftime(spelling)

    assert parse_time(text, lambda: "dmy") == time.replace(tzinfo=None, microsecond=0)


@seeded
@given(st.integers(0, 10**12), st.sampled_from([",", ".", " ", "\u00a0", "'", ""]))
def test_a_count_in_any_grouping_is_the_same_number(count: int, mark: str) -> None:
    assert (
        parse_count(f"{count:,}".replace(",", mark), lambda: "," if mark == "." else ".") == count
    )
