"""All that gives one person away: their ids, and the texts that a prompt could quote."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from pipeline.agents.prompts.formats import plain
from pipeline.ingest.exclusions import Role
from pipeline.privacy.ids import is_code, is_universal, is_unmistakable

MASK = "[forgotten]"

_MARK_LENGTH = 48  # no prompt cuts a text shorter than this
_LONGEST = 400
_SHORT = 24  # a shorter text could be anyone's words, so it counts only as a whole quotation
_MARKS_PER_PATTERN = 200  # RE2 slows down sharply once its automaton outgrows its memory
_NOT_PEOPLE = ("run_id", "parent_id", "question_id", "comment_id", "slate_id")


@dataclass
class Person:
    authors: set[str] = field(default_factory=set)  # their ids as a commenter, as in raw/
    hashes: set[str] = field(default_factory=set)
    channels: set[str] = field(default_factory=set)
    respondents: set[str] = field(default_factory=set)
    videos: set[str] = field(default_factory=set)
    comments: set[str] = field(default_factory=set)
    texts: set[str] = field(default_factory=set)
    lookalikes: set[str] = field(default_factory=set)  # others' texts that begin like theirs
    files: set[str] = field(default_factory=set)  # in raw/, and named after them

    @property
    def ids(self) -> set[str]:
        """As the tables and the call log have them."""
        return self.hashes | self.channels | self.respondents

    @property
    def is_on_youtube(self) -> bool:
        return bool(self.hashes or self.channels)

    def entries(self) -> list[tuple[Role, str]]:
        """For the list of forgotten people."""
        roles: dict[Role, set[str]] = {
            "commenter": self.authors | self.hashes | set(filter(is_universal, self.channels)),
            "creator": self.channels,
            "video": self.videos,
            "respondent": self.respondents,
        }
        return [(role, each) for role, ids in roles.items() for each in ids]

    def ids_in(self, column: str) -> set[str] | None:
        """The values that make a row theirs. None if the column holds no ids."""
        if column in _NOT_PEOPLE:
            return set()
        known = {
            **dict.fromkeys(["author_id", "user_id", "viewer_id"], self.hashes),
            **dict.fromkeys(["channel_id", "creator_id"], self.channels),
            **dict.fromkeys(["video_id", "item_id"], self.videos),
            "respondent_id": self.respondents,
            "agent_id": self.hashes | self.channels,
            "record_id": self.channels | self.videos | self.comments,
        }
        # Any other id may be anyone's, so that a table which comes later is covered too.
        return known.get(column, self.ids if re.search(r"_id$|^subject$", column) else None)

    def marks(self) -> set[str]:
        return self.telling(marks_of(self.texts, self.lookalikes))

    def telling(self, marks: set[str]) -> set[str]:
        """A few words count only as the title of a creator's item, which others are shown."""
        return marks if self.channels else {mark for mark in marks if len(mark) >= _SHORT + 2}

    def names(self, *, in_logs: bool = False) -> list[str]:
        """The ids that can be told from other words, in anyone's text or in our own logs."""
        ids = filter(is_code if in_logs else is_unmistakable, self.authors | self.ids)
        return sorted({*ids, *self.files}, reverse=True)

    def name_pattern(self, *, in_logs: bool = False) -> str:
        """For both Python and RE2."""
        return "|".join(map(_whole_word, self.names(in_logs=in_logs))) or r"[^\s\S]"


def _whole_word(name: str) -> str:
    """R001 is not R0012. A long id is found even where a file's name joins it to other words."""
    start, end = (
        r"\b" if len(name) < 16 and edge.isascii() and edge.isalnum() else ""
        for edge in (name[0], name[-1])
    )
    return start + re.escape(name) + end


def marks_of(texts: Iterable[str], lookalikes: Iterable[str] = ()) -> set[str]:
    """How each text begins where a prompt quotes it: enough to tell it from every lookalike."""
    others, marks = sorted(plain(text, _LONGEST) for text in lookalikes), set()
    for line in filter(None, (plain(text, _LONGEST) for text in texts)):
        place = bisect_left(others, line)
        nearest = others[max(place - 1, 0) : place + 1]
        if line not in nearest:  # or someone else said it too
            shared = max((_shared_length(line, other) for other in nearest), default=0)
            marks.add(f'"{line}"' if len(line) < _SHORT else line[: max(_MARK_LENGTH, shared + 1)])
    return marks


def patterns_of(marks: Iterable[str]) -> list[str]:
    escaped = sorted(map(re.escape, marks))
    starts = range(0, len(escaped), _MARKS_PER_PATTERN)
    return ["|".join(escaped[start : start + _MARKS_PER_PATTERN]) for start in starts]


def matching(texts: pa.Array, patterns: Iterable[str]) -> pa.Array:
    found = pa.repeat(False, len(texts))
    for pattern in patterns:
        found = pc.or_(found, pc.match_substring_regex(texts, pattern).fill_null(False))
    return found


def _shared_length(one: str, other: str) -> int:
    differences = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))
