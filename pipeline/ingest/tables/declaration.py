"""What the declaration of an input table holds. Its SQL may use sql/clean/macros.sql."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

# Each has a parser in ingest/values.
ValueType = Literal[
    "id", "text", "time", "count", "rate", "seconds", "flag", "tags", "genre", "category", "vector"
]
_SQL_TYPES: dict[ValueType, str] = {
    "time": "timestamp",
    "count": "bigint",
    "rate": "double",
    "seconds": "double",
    "flag": "boolean",
    "tags": "varchar[]",
    "vector": "double[]",
}

PUBLISHED = "publishedat publishtime publishdate publisheddate published createdat timestamp"


@dataclass(frozen=True)
class Column:
    name: str
    type: ValueType
    # Its usual headers, in lower case without spaces or punctuation. Of several in one file, the
    # first counts. A column with any can also be mapped under [columns].
    headers: str = ""
    # How far it goes: into other columns' values, into the merge, or into the clean table.
    last_use: Literal["reading", "merging", "table"] = "table"
    value: str | None = None  # SQL on the row as read, where it is not kept as it is
    merged: str | None = None  # an aggregate over rivals, in place of the best one's value
    if_forgotten: str | None = None  # SQL for what is left of it in a forgotten person's row
    must_parse: bool = False  # a value that is not understood rejects its row, or is left empty
    storage: str = ""  # what follows its type in `create table`

    @property
    def is_required(self) -> bool:
        return "not null" in self.storage

    @property
    def sql_type(self) -> str:
        return _SQL_TYPES.get(self.type, "varchar")


FETCHED_AT = Column("fetched_at", "time", "fetchedat collectedat scrapedat snapshotat", "merging")


@dataclass(frozen=True)
class InputTable:
    name: str
    columns: tuple[Column, ...]
    needs: tuple[tuple[str, ...], ...]  # a file must have one column of each group
    faults: Mapping[str, str]  # each reason to reject a row, with its condition; the first counts
    key: tuple[str, ...]
    # Of the rows with one key, the first in this order is kept, and the others fill its gaps.
    precedence: str
    is_forgotten: str  # the condition on a row as read
    derived: Mapping[str, str] = field(default_factory=dict)  # names for all SQL on a row as read
    person: str | None = None  # the column that holds a hashed person
    time: str | None = None  # the column that dates a row
    merge_steps: tuple[str, ...] = ("find_contested", "merge_rows")  # under sql/clean
    always_merged: str = "false"  # the rows that depend on others, and so are redone at any change

    @property
    def stored(self) -> list[Column]:
        return [column for column in self.columns if column.last_use == "table"]

    @property
    def key_hash(self) -> str:
        return f"hash({', '.join(self.key)})"


def listed(person_id: str, role: str) -> str:
    """Return the SQL for whether an id is in the list of forgotten people."""
    return f"exists (from unnest(digests({person_id})) as own(one) where one in (from {role}))"
