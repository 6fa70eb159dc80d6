"""Genres and tags."""

import html
import re

import pyarrow as pa
import pyarrow.compute as pc

from pipeline.ingest.values.literals import parse_literal

# The same in every region. Those that YouTube no longer assigns are still on old videos.
CATEGORIES = {
    1: "Film & Animation",
    2: "Autos & Vehicles",
    10: "Music",
    15: "Pets & Animals",
    17: "Sports",
    18: "Short Movies",
    19: "Travel & Events",
    20: "Gaming",
    21: "Videoblogging",
    22: "People & Blogs",
    23: "Comedy",
    24: "Entertainment",
    25: "News & Politics",
    26: "Howto & Style",
    27: "Education",
    28: "Science & Technology",
    29: "Nonprofits & Activism",
    30: "Movies",
    31: "Anime/Animation",
    32: "Action/Adventure",
    33: "Classics",
    34: "Comedy",
    35: "Documentary",
    36: "Drama",
    37: "Family",
    38: "Foreign",
    39: "Horror",
    40: "Sci-Fi/Fantasy",
    41: "Thriller",
    42: "Shorts",
    43: "Shows",
    44: "Trailers",
}
_BY_SPELLING = {name.casefold(): name for name in CATEGORIES.values()}
_NUMBER = re.compile(r"\d{1,9}([.,]\d+)?([eE]\+?\d\d?)?")


def parse_genre(text: str) -> str:
    """YouTube's name for a category's number or for its name in any case; else the text."""
    if _NUMBER.fullmatch(text) and (number := float(text.replace(",", "."))).is_integer():
        return CATEGORIES.get(int(number), f"Category {int(number)}")
    name = " ".join(html.unescape(text).split())
    return _BY_SPELLING.get(name.casefold().replace(" and ", " & "), name)


def parse_category(text: str) -> str | None:
    """As `parse_genre`, for a column of ids, where other words are placeholders such as n/a."""
    genre = parse_genre(text)
    return genre if genre.casefold() in _BY_SPELLING or genre.startswith("Category ") else None


def without_youtube_names(column: pa.Array) -> pa.Array:
    """Name another platform's category numbers `Category N`, which the parsers leave alone."""
    number = r"^\s*0*(\d+)(?:[.,]0+)?\s*$"
    return pc.replace_substring_regex(column.cast(pa.string()), number, r"Category \1")


def parse_tags(text: str) -> list[str] | None:
    """From a JSON or Python list, or from tags joined by bars or commas."""
    if text.casefold() == "[none]":  # Kaggle's word for no tags
        return None
    tags = _listed(text) if text.startswith("[") else None
    if tags is None:
        tags = [tag.strip().strip('"') for tag in text.split("|" if "|" in text else ",")]
    return [tag for tag in tags if tag] or None


def _listed(text: str) -> list[str] | None:
    tags = parse_literal(text)
    if not isinstance(tags, list):
        return None
    return [str(tag).encode(errors="replace").decode().strip() for tag in tags if tag]
