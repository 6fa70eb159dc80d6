"""The `[columns]` table: a key for each column of the input tables that a file can hold."""

from typing import TYPE_CHECKING, Any

from pydantic import Field, create_model

from pipeline.ingest.tables import INPUT_TABLES
from pipeline.settings.options import Options

Headers = str | list[str] | None


def _fields() -> dict[str, Any]:
    holders: dict[str, list[str]] = {}
    for table in INPUT_TABLES.values():
        for column in (column for column in table.columns if column.headers):
            holders.setdefault(column.name, []).append(table.name)
    return {
        name: (Headers, Field(None, description=f"Its header in files of {' or '.join(kinds)}."))
        for name, kinds in holders.items()
    }


if TYPE_CHECKING:
    _Columns = Options
else:
    _Columns = create_model("Columns", __base__=Options, **_fields())


class ColumnSettings(_Columns):
    """For each of our columns, the header or headers that stand for it in the user's files."""

    def headers(self) -> dict[str, list[str]]:
        """The columns that are set, each with its headers in order of preference."""
        given = self.model_dump(exclude_none=True)
        return {ours: [each] if isinstance(each, str) else each for ours, each in given.items()}
