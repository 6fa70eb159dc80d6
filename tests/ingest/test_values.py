"""Spellings of times, counts, genres and tags."""

from datetime import datetime

import pytest

from pipeline.ingest.values.counts import parse_count
from pipeline.ingest.values.labels import parse_category, parse_genre, parse_tags
from pipeline.ingest.values.times import parse_time


@pytest.mark.parametrize(
    "text",
    [
        "2021-03-04T15:06:00Z",
        "2021-03-04 17:06:00 +0200",
        "2021-03-04 17:06 GMT+2",
        "2021-03-04 15:06:00 UTC",
        "2021/3/4 3:06 PM",
        "4.3.2021, 15:06",
        "March 4, 2021 at 10:06:00 am -05:00",
        "04-Mar-2021 15:06",
        "2021-03-04 15:06:00 +0000 UTC",
        "2021-03-04 16:06:00.000 +0100 CET m=+0.012",
        "2021-03-04T16:06:00+01:00[Europe/Berlin]",
        "202103041506",
        "20210304150600",
        "20210304150600000",
        "1614870360",
        "1614870360000000000",
        "1.61487036E+9",
        "44259.62916667",
    ],
)
def test_spellings_of_one_time(text: str) -> None:
    assert parse_time(text, lambda: "dmy") == datetime(2021, 3, 4, 15, 6)


@pytest.mark.parametrize(
    "text",
    [
        "0",
        "2021",
        "March 4",
        "12:00",
        "2 years ago",
        "2021-02-30",
        "1970-01-01",
        "1.61487E+12",
        "2021-03-04 15:06 CST",
        "2021-03-04 25:06",
        "2021-03-04T15:06[Europe/Berlin]",
        "2021030425",
    ],
)
def test_what_is_not_surely_a_time_gives_none(text: str) -> None:
    assert parse_time(text, lambda: "dmy") is None


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("1200.0", 1200),
        ("1.2e3", 1200),
        ("1,234,567", 1_234_567),
        ("1.234,00", 1234),
        ("1\u202f234", 1234),
        ("12,34,567", 1_234_567),
        ("1.2K", 1200),
        ("3,4 Mio.", 3_400_000),
        ("1.2万", 12_000),
        ("1,2 B", None),
        ("1.5", None),
        ("-1", None),
        ("0x10", None),
        ("1e40", None),
    ],
)
def test_counts(text: str, count: int | None) -> None:
    assert parse_count(text, lambda: ".") == count


@pytest.mark.parametrize("text", ["22", "22.0", "people and blogs", "People &amp; Blogs"])
def test_spellings_of_one_genre(text: str) -> None:
    assert parse_genre(text) == parse_category(text) == "People & Blogs"


def test_an_unknown_name_is_a_genre_but_not_a_category_id() -> None:
    assert (parse_genre("Cooking"), parse_category("n/a")) == ("Cooking", None)


@pytest.mark.parametrize("text", ["a|b c", "a, b c", '["a", "b c"]', "['a', 'b c']", 'a|"b c"|'])
def test_spellings_of_two_tags(text: str) -> None:
    assert parse_tags(text) == ["a", "b c"]
