"""What a reader is given, and what it gives back."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa

from pipeline.ingest.column_settings import ColumnSettings
from pipeline.ingest.queries import Query
from pipeline.ingest.settings import CleanSettings
from pipeline.ingest.tables import INPUT_TABLES

Kind = str  # the name of an input table
KINDS = tuple(INPUT_TABLES)

# Rejects that are no fault of the file.
NOT_ON_A_VIDEO, OTHER_EVENT = "not on a video", "another kind of event"


class Unreadable(Exception):
    """The file cannot be trusted. The message follows its name, and gives the cause and the fix."""


class Doubt(Unreadable):
    """A table's meaning is not certain. A query can settle it, and the message gets a first one."""

    def __init__(self, message: str, draft: "Draft") -> None:
        super().__init__(message)
        self.draft = draft


@dataclass(frozen=True)
class Draft:
    """The parts of a starting query. In its SQL, `{3}` stands for the header's fourth column."""

    kind: Kind
    header: Sequence[str]
    columns: Mapping[str, str]  # the SQL for each of ours
    joined: str = ""  # what follows the file in the `from` clause


class NotData(Exception):
    """The file is skipped. The message follows its name, and says why."""


@dataclass
class Source:
    """One file while it is being read."""

    path: Path
    settings: CleanSettings
    columns: ColumnSettings
    format: str | None = None
    notes: set[str] = field(default_factory=set)
    unparsed: Counter[str] = field(default_factory=Counter)  # values left empty, by column
    unused: dict[str, bool] = field(default_factory=dict)  # False once one turns out to be used
    doubtful_video_id: str | None = None  # from its name, which may only look like one
    nested_rows: int = 0  # so far, to number them
    separator: str = ""
    lines_above: int = 0  # the header
    has_typed_numbers: bool = False  # then 3.725 is a decimal
    event_header: str | None = None  # once found, so that all parts of the file agree on it
    # By kind: the header of the watch time or duration, and whether its unit is stated.
    lengths: dict[Kind, tuple[str, bool]] = field(default_factory=dict)
    query: Query | None = None  # which gives the rows, in place of the file at `path`

    @property
    def files(self) -> list[Path]:
        """The raw files that its rows come from."""
        return (
            [self.query.raw / file.path for file in self.query.files] if self.query else [self.path]
        )


@dataclass
class Batch:
    """Rows of one kind under our column names, with values as the file spells them.

    A `fault` column holds the reason for each row that the reader itself could not take.
    """

    kind: Kind
    columns: dict[str, pa.Array]
    unit: str  # what `positions` counts: row, line, record...
    positions: pa.Array

    def __len__(self) -> int:
        return len(self.positions)
