"""Tells a table that was meant as data from one that merely lies beside it.

Only a table that cannot be read is judged. In doubt it counts as data, and so fails the gate.
"""

import re
from collections.abc import Iterable, Sequence

from pipeline.ingest.column_settings import ColumnSettings
from pipeline.ingest.readers.cells import Rows
from pipeline.ingest.readers.file_names import looks_random
from pipeline.ingest.readers.names import SPELLINGS, known_names, name_of, plain
from pipeline.ingest.rows import Doubt, Draft, NotData, Source
from pipeline.ingest.values.times import possible_time

_SUBJECTS = {
    "person": ("author_id", "author_name", "viewer_id", "channel_id", "channel_title"),
    "video": ("video_id",),
    "text": ("text",),
    "title": ("title", "description"),
    "genre": ("genre", "category_id"),
    "outcome": ("clicked", "watch_seconds", "watch_ms", "watch_minutes"),
    "time": ("published_at", "shown_at"),
}
_OF_A_LOG = re.compile(r"status|error|^level|quota|token|query|^target$|^weight$|^done$")
_OF_A_SUMMARY = re.compile(r"count|total|^num|^views$|^likes$|^comments$|^$")

_KEY = r"(ids?|key|uuid|guid|hash|name|no|idx|index|code|token|list)?$"
_PARTS_OF_AN_INTERACTION = [
    re.compile(
        r"(user|viewer|visitor|member|customer|client|account|listener|reader|person|session|device"
        rf"|cookie|^u){_KEY}"
    ),
    re.compile(
        r"(video|item|article|content|media|movie|song|track|post|product|news|clip|photo|doc"
        rf"|episode|^[iv])s?{_KEY}"
    ),
    re.compile(r"clicked|click$|^(watch|dwell|play)(ed|ratio)?$|^(rating|label|event|action)$"),
]
_NAMED_AS_A_LOG = re.compile(r"(?i)impression|click|interaction|behaviou?r|exposure|\.inter$")
_OF_A_PROGRAM = re.compile(r"\b(DEBUG|INFO|WARN|WARNING|ERROR|Traceback)\b|^\[\w+\] |:\d\d,\d{3} ")


def names_interactions(header: Iterable[str]) -> bool:
    """Whether it names two of a person, an item and an outcome, in any platform's words."""
    names = list(map(plain, header))
    return sum(any(map(part.search, names)) for part in _PARTS_OF_AN_INTERACTION) > 1


def judge_text(source: Source, lines: Sequence[str], *, is_table: bool) -> None:
    """Pass on text with no known header only if it is a table. Lines of a log are never skipped."""
    keyed = (re.findall(r"(\w+)\"?\s*[=:]", line) for line in lines)
    has_keys = any(map(names_interactions, keyed))
    is_output = any(map(_OF_A_PROGRAM.search, lines))
    if is_table and not is_output and not has_keys:
        return
    is_named = _NAMED_AS_A_LOG.search(source.path.name) and len(lines) > 1 and not is_output
    is_spaced = any(names_interactions(line.split()) for line in lines[:1] if "_" in line)
    # As in 7::12::1614859200, with any separator.
    has_numbers = sum(bool(re.fullmatch(r"\d+([^\w\n.-]+[\d.]+)+\s*", line)) for line in lines) > 2
    if has_keys or is_named or is_spaced or has_numbers:
        source.format = "text"
        raise Doubt(
            "is text that may hold interactions, but is not a table with a header. If it holds "
            "none, move it out of raw/.",
            Draft("impressions", [], {}),
        )
    raise NotData("is text, but not a table.")


def lists_properties(header: Sequence[str], rows: Rows, columns: ColumnSettings) -> bool:
    """Whether it is one thing's names and values, a pair to a line."""
    known = known_names(columns)
    firsts = {name_of(row[0], known) for row in [header, *rows] if row}
    return len(header) == 2 and len(firsts & known) > 2


def looks_like_data(source: Source, header: Sequence[str], rows: Rows) -> bool:
    known = known_names(source.columns)
    names = [name_of(cell, known) for cell in header]
    rows = [row for row in rows if any(row)]
    if not rows:
        return len(header) > 2 and any(map(possible_time, header))  # a row with no header
    subjects = _subjects(names, source.columns)
    is_named = _NAMED_AS_A_LOG.search(source.path.name) and len(header) > 1
    has_no_header = len(header) > 1 and all(re.fullmatch(r"[\d.]+", cell) for cell in header)
    if names_interactions(header) or is_named or has_no_header:
        return True
    if "start" in names and "person" not in subjects:  # a video's captions
        return False
    if "text" in subjects or ("person" in subjects and len(subjects) > 1):
        return True
    if len(_subjects(_names_within(header, rows, known), source.columns)) > 2:
        return True
    if any(map(_OF_A_LOG.search, names)):
        return False
    if len(subjects - {"time"}) > 1:
        return True
    # The header is unknown, so the values must tell. One JSON object is a note of some kind.
    is_note = len(rows) == 1 and str(source.format).startswith("json")
    width = sum(not _OF_A_SUMMARY.search(name) for name in names)
    return width > 2 and not is_note and 2 * sum(map(_is_record, rows)) >= min(len(rows), 20)


def _subjects(names: Iterable[str], columns: ColumnSettings) -> set[str]:
    held = set(names) - {"id"}
    ours = {name for kind in SPELLINGS.values() for name in kind if held & set(kind[name])}
    for name, theirs in columns.headers().items():
        if held & {plain(each) for each in theirs}:
            ours.add(name)
    return {subject for subject, members in _SUBJECTS.items() if ours.intersection(members)}


def _names_within(header: Sequence[str], rows: Rows, known: frozenset[str]) -> set[str]:
    """Those of JSON in a shape that is not read, or of a header with an unknown separator."""
    nested = (cell for row in rows for cell in row if cell.startswith(("[", "{")))
    words = [word for cell in nested for word in re.findall(r'"([\w. ]{2,80})"', cell[:20_000])]
    words += re.findall(r"[\w.]+", header[0]) if len(header) == 1 else []
    return {name_of(word, known) for word in words}


def _is_record(row: Sequence[str]) -> bool:
    has_id = any(len(cell) == 11 and " " not in cell and looks_random(cell) for cell in row)
    return any(map(possible_time, row)) or (has_id and any(" " in cell for cell in row))
