"""What a file's path says of its rows: their video, or the values of a partition."""

import re
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote

from pipeline.ingest.rows import Unreadable

NO_VIDEO_ID = (
    "holds comments but has no video_id column, and its name holds no video id{}. If the column "
    'has another name, set video_id = "its header" under [columns]; if the file is for one video, '
    "put that video's 11-character id in its name, in square brackets."
)

_ID = r"([A-Za-z0-9_-]{11})"
_MARKED = re.compile(rf"\[{_ID}\]|^videoinfo_{_ID}_")
_PLACES = [
    re.compile(rf"^{_ID}(?:$|[_. -]|comment|repl)", re.IGNORECASE),
    re.compile(rf"[_ =-]{_ID}(?:\.|$)"),
    re.compile(rf"(?<=[_ =(-])(?={_ID}[_ )-])"),
]
# Eleven characters of these are a description: my_comments, export_2021, 2021-03-04a.
_WORDS = re.compile(r"comment|replies|youtube|export|output|download|\d{4}[-_]\d\d", re.IGNORECASE)
_PIECES = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")
_LAST_CHARACTERS = "AEIMQUYcgkosw048"  # an id spells 64 bits, which leaves 4 for its last


def video_id_in(path: Path) -> tuple[str, bool]:
    """The id, and whether it surely is one. A doubtful one counts only if that video is known."""
    if marked := _MARKED.search(path.name):
        return marked[1] or marked[2], True
    found = [each for place in _PLACES for each in place.findall(path.name)]
    found += filter(looks_random, re.findall(rf"^(?:\w+=)?{_ID}$", path.parent.name))
    found = [each for each in dict.fromkeys(found) if not _WORDS.search(each)]
    if not found:
        raise Unreadable(NO_VIDEO_ID.format(""))
    likely = list(filter(looks_random, found))
    # Where several could be, only an id that starts the name is trusted.
    is_sure = bool(likely) and (len(likely) == 1 or path.name.startswith(likely[0]))
    return (likely or found)[0], is_sure


def looks_random(text: str) -> bool:
    """Whether it is shaped as YouTube's ids are, and not as words or a number."""
    is_mixed = text not in (text.lower(), text.upper())
    has_word = re.search(r"(?=[a-z]{0,2}[aeiou])[A-Za-z][a-z]{3}", text)
    is_wordy = has_word and len(_PIECES.findall(text)) <= 4
    return is_mixed and not is_wordy and text[-1] in _LAST_CHARACTERS


def partition_of(path: Path) -> dict[str, str | None]:
    """The columns that Spark, DuckDB and pandas leave in folders named such as `arm=random`."""
    folders = takewhile(lambda folder: "=" in folder.name, path.parents)
    pairs = (map(unquote, folder.name.split("=", 1)) for folder in folders)
    return {name: None if value == "__HIVE_DEFAULT_PARTITION__" else value for name, value in pairs}
