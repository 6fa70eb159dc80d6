"""What a reader is given, and what it gives back."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa

from pipeline.ingest.column_settings import ColumnSettings
from pipeline.ingest.settings import CleanSettings
from pipeline.ingest.tables import INPUT_TABLES

Kind = str  # the name of an input table
KINDS = tuple(INPUT_TABLES)

NOT_ON_A_VIDEO = "not on a video"  # a reject that is no fault of the file


class Unreadable(Exception):
    """The file cannot be trusted. The message follows its name, and gives the cause and the fix."""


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
