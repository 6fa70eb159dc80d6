"""A small table of the user's own, for a plug-in."""

import csv
import io
import re
from collections import Counter
from pathlib import Path

import pandas as pd
import pyarrow as pa

from pipeline.errors import InputError
from pipeline.ingest.column_settings import ColumnSettings
from pipeline.ingest.readers.content import unpacked
from pipeline.ingest.readers.decoding import as_utf8
from pipeline.ingest.rows import Source, Unreadable
from pipeline.ingest.settings import CleanSettings

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_ID = re.compile(r"(.*_)?(id|channel|creator|video|item|user|viewer)")

Rows = list[list[str]]


def read_side_table(path: Path, settings: CleanSettings) -> pd.DataFrame:
    """Names are in lower case. Ids stay text, so that they match the platform's."""
    try:
        if path.suffix.lower() == ".parquet":
            table = pd.read_parquet(path).rename(columns=_name)
            return table.astype({name: "str" for name in table if _ID.fullmatch(str(name))})
        if path.suffix.lower() in (".xlsx", ".xls", ".json", ".jsonl"):
            raise Unreadable("is not delimited text or Parquet. Save it as CSV.")
        source = Source(path, settings, ColumnSettings())
        header, *rows = _rows(b"".join(as_utf8(source, unpacked(source))).decode())
        names = list(map(_name, header))
        if len(set(names)) < len(names):
            raise Unreadable(f"has two columns named '{Counter(names).most_common()[0][0]}'.")
        columns = {name: [row[place] for row in rows] for place, name in enumerate(names)}
        return pd.DataFrame({name: _typed(name, cells) for name, cells in columns.items()})
    except Unreadable as error:
        raise InputError(f"The side table {path} {error}") from None
    except (OSError, csv.Error, pa.ArrowException) as error:
        raise InputError(f"The side table {path} cannot be read: {error}") from None


def _name(heading: object) -> str:
    return re.sub(r"\W+", "_", str(heading).casefold()).strip("_")


def _rows(text: str) -> Rows:
    """From the header on. A title above it has a single cell."""
    # Of separators that fit equally, the comma loses: it may be a decimal one.
    rows = max((_split(text, separator) for separator in "\t;|,"), key=_fit)
    if not rows:
        raise Unreadable("is empty.")
    rows = rows[next((n for n, row in enumerate(rows) if sum(map(bool, row)) > 1), 0) :]
    width = len(rows[0])
    for row in rows:
        if len(row) > width:
            raise Unreadable(f"has a row with more cells than its header: {row}.")
    return [row + [""] * (width - len(row)) for row in rows]


def _split(text: str, separator: str) -> Rows:
    rows = []
    for row in csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True
    ):
        cells = [cell.strip() for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        rows += [cells] if cells else []
    return rows


def _fit(rows: Rows) -> int:
    return sum(len(row) > 1 for row in rows)


def _typed(name: str, cells: list[str]) -> pd.Series:
    texts, given = pd.Series([cell or None for cell in cells], dtype="str"), [*filter(None, cells)]
    if _ID.fullmatch(name) or any(re.match(r"0\d", cell) for cell in given):
        return texts
    if all(map(_NUMBER.fullmatch, given)):
        return pd.to_numeric(texts)
    as_decimals = all(_NUMBER.fullmatch(c.replace(",", ".")) and "." not in c for c in given)
    as_thousands = all(_THOUSANDS.fullmatch(cell) or _NUMBER.fullmatch(cell) for cell in given)
    if as_decimals and as_thousands:
        example = next(cell for cell in given if "," in cell)
        raise Unreadable(
            f"has '{example}' in the column {name}, whose comma could mark thousands or decimals. "
            "Write numbers with a decimal point and no comma."
        )
    if as_decimals or as_thousands:
        return pd.to_numeric(texts.str.replace(",", "." if as_decimals else ""))
    return texts
