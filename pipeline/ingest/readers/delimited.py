"""CSV and its kin.

Arrow parses each large block that is strictly well formed. It would let a stray quote swallow the
rows after it, so any other block goes through Python's strict parser, a row at a time.

Both do the parsing. What is ours has no library: finding the header below a title, and rejecting
one bad row by its number while keeping the rest. DuckDB's sniffer misreads deep in large files.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice, pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from pipeline.ingest import limits
from pipeline.ingest.readers.cells import FIRST_ROWS, Grid, Rows, strings
from pipeline.ingest.readers.headers import HEADER_ROWS, KAGGLE_VIDEOS, find_header
from pipeline.ingest.readers.side_files import judge_text
from pipeline.ingest.readers.survey import open_table
from pipeline.ingest.rows import Batch, Source, Unreadable

QUICK_FROM_BYTES = 32_000  # below this, setting Arrow up costs more than it saves

_SEPARATORS = ",\t;|"
_HEAD_BYTES = 65_536
_DATA_SUFFIXES = {".csv", ".tsv", ".tab", ".json", ".jsonl", ".ndjson", ".parquet", ".xlsx"}
_BETWEEN_TAGS = re.compile(rb'(?<!")"\|"(?!")')  # Kaggle writes one field as "a"|"b"

_ESCAPED_NULL = re.compile(r"(?<=[,\t;|\n])\\N(?=[,\t;|\r\n])")  # MySQL's

Row = list[str] | str  # the cells, or why there are none


@dataclass(frozen=True)
class Dialect:
    separator: str
    escape: str | None = None

    def reader(self, lines: Iterable[str], *, strict: bool = False) -> Any:
        return csv.reader(
            lines,
            delimiter=self.separator,
            escapechar=self.escape,
            skipinitialspace=True,
            strict=strict,
        )

    def split(self, line: str) -> list[str]:
        try:
            return list(next(self.reader([line]), []))
        except csv.Error:
            return [line]

    def unwrapped(self, cells: list[str]) -> list[str]:
        """A spreadsheet that did not split a line saves it as one quoted cell."""
        is_wrapped = cells and self.separator in cells[0] and not any(cells[1:])
        return self.split(cells[0]) if is_wrapped else cells


def read_delimited(source: Source, blocks: Iterator[bytes]) -> Iterator[Batch]:
    first = next(blocks)
    separator, header, position, offset = _find_table(source, first[:_HEAD_BYTES])
    has_escapes = any(map(source.path.match, source.settings.backslash_escapes))
    dialect = Dialect(separator, "\\" if has_escapes else None)
    source.format = "tsv" if separator == "\t" else "csv"
    source.separator, source.lines_above = separator, position - 1
    table = open_table(source, header, "row", _first_rows(first[offset:], dialect))
    yield table.empty()
    rest = b""
    for block, following in pairwise(chain([first[offset:]], blocks, [None])):
        data, is_last = rest + (block or b""), following is None
        if source.format == KAGGLE_VIDEOS and separator != "|":
            data = _BETWEEN_TAGS.sub(b"|", data)
        columns, faults, rest = _parse(data, dialect, header, is_last, position)
        if len(rest) > limits.ROW_BYTES:
            raise _too_long(position + 1)
        if count := len(columns[0]):
            positions = pa.array(np.arange(position + 1, position + 1 + count))
            yield from table.batches(table.without_filler(Grid(columns, positions, faults)))
            position += count


def _find_table(source: Source, head: bytes) -> tuple[str, list[str], int, int]:
    """The separator, the header, its row number and the offset of the row after it."""
    lines = head.splitlines(keepends=True)[:HEADER_ROWS]
    score, separator, rows, index = _likeliest_header(source, lines[:1])
    if score < 3:
        score, separator, rows, index = _likeliest_header(source, lines)
    width = len(rows[index])
    is_table = width > 2 and sum(len(row) == width for row in islice(rows, index, None)) > 1
    named_as_data = _DATA_SUFFIXES & {suffix.lower() for suffix in source.path.suffixes}
    if score < 2 and not named_as_data:
        judge_text(source, [line.decode(errors="ignore") for line in lines], is_table=is_table)
    return separator, rows[index], index + 1, sum(map(len, lines[: index + 1]))


def _first_rows(body: bytes, dialect: Dialect) -> Rows:
    lines = body[:_HEAD_BYTES].splitlines()[:FIRST_ROWS]
    return [dialect.unwrapped(dialect.split(line.decode(errors="ignore"))) for line in lines]


def _likeliest_header(source: Source, lines: list[bytes]) -> tuple[int, str, list[list[str]], int]:
    """Its count of known names, the separator, the lines split by that, and its index."""
    texts = [line.decode(errors="ignore") for line in lines]
    options = []
    for separator in _SEPARATORS:
        if separator == "," or any(separator in text for text in texts):
            dialect = Dialect(separator)
            rows = [dialect.unwrapped(dialect.split(text)) for text in texts]
            score, index = find_header(rows, source.columns)
            if not score:  # the widest row makes the most useful message
                index = rows.index(max(rows, key=len))
            options.append((score, separator, rows, index))
    return max(options, key=lambda option: (option[0], len(option[2][option[3]])))


def _parse(
    data: bytes, dialect: Dialect, header: list[str], is_last: bool, position: int
) -> tuple[list[pa.Array], pa.Array | None, bytes]:
    """The columns of the whole rows in `data`, their faults, and the bytes left over."""
    if is_last and not data.endswith((b"\n", b"\r")):
        data += b"\n"
    is_quick = len(data) >= QUICK_FROM_BYTES and not dialect.escape
    end = _well_formed_end(data, dialect.separator) if is_quick else 0
    if end and (end == len(data) or not is_last):
        try:
            return _parse_quickly(data[:end], dialect.separator, len(header)), None, data[end:]
        except pa.ArrowInvalid:  # a row of another width
            pass
    rows, rest = _parse_carefully(data.decode(), dialect, header, is_last, position)
    blank = [None] * len(header)
    cells = [blank if isinstance(row, str) else row for row in rows]
    columns = [strings(column) for column in list(zip(*cells, strict=True)) or [()] * len(header)]
    return columns, strings([row if isinstance(row, str) else None for row in rows]), rest.encode()


def _well_formed_end(data: bytes, separator: str) -> int:
    """Where the last whole row ends, or 0 if any quote neither opens nor closes a field."""
    octets = np.frombuffer(data, np.uint8)
    quotes = np.flatnonzero(octets == ord('"'))
    end = data.rfind(b"\n") + 1
    while (before := int(np.searchsorted(quotes, end))) % 2:
        end = data.rfind(b"\n", 0, quotes[before - 1]) + 1
    opening, closing = quotes[0:before:2], quotes[1:before:2]
    neighbours = np.concatenate([octets[opening[opening > 0] - 1], octets[closing + 1]])
    return end if np.isin(neighbours, list(f'"\r\n{separator}'.encode())).all() else 0


def _parse_quickly(data: bytes, separator: str, width: int) -> list[pa.Array]:
    names = [str(index) for index in range(width)]
    table = pyarrow.csv.read_csv(
        pa.BufferReader(data),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
        pyarrow.csv.ParseOptions(
            delimiter=separator, newlines_in_values=True, ignore_empty_lines=False
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()), check_utf8=False
        ),
    )
    return [column.combine_chunks() for column in table.columns]


def _parse_carefully(
    text: str, dialect: Dialect, header: list[str], is_last: bool, position: int
) -> tuple[list[Row], str]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.FIELD_BYTES))
    text = _ESCAPED_NULL.sub("", text) if dialect.escape else text
    lines = io.StringIO(text, newline="").readlines()
    whole = len(lines) if is_last else len(lines) - 1  # the last may go on in the next block
    rows: list[Row] = []
    start = 0
    while start < whole:
        base = start
        remaining = (lines[index] for index in range(base, whole))
        reader = dialect.reader(remaining, strict=True)
        try:
            for cells in reader:
                rows.append(_fit(cells, dialect, header))
                if isinstance(rows[-1], str):
                    _refuse_backslashes(
                        lines[start : start + 50], dialect, header, position + len(rows)
                    )
                start = base + reader.line_num
        except csv.Error as error:
            if "field limit" in str(error):
                raise _too_long(position + len(rows) + 1) from error
            if "end of data" in str(error) and not is_last:
                break
            # Only this line is given up, so that the quote takes no other row with it.
            rows.append(_with_stray_quote(lines[start], dialect, header))
            _refuse_backslashes(lines[start : start + 50], dialect, header, position + len(rows))
            start += 1
    return rows, "".join(lines[start:])


def _refuse_backslashes(lines: list[str], dialect: Dialect, header: list[str], row: int) -> None:
    """For a row that did not parse. Losing only such rows would leave the others' escapes in."""
    if dialect.escape or "\\" not in "".join(lines):
        return
    reader = Dialect(dialect.separator, "\\").reader(lines, strict=True)
    with suppress(csv.Error):
        if len(next(reader)) != len(header):
            return
        raise Unreadable(
            f"escapes a quote or separator with a backslash at row {row}, as Spark and MySQL do. "
            'Name such files under [clean], as in backslash_escapes = ["*.csv"].'
        )


def _with_stray_quote(line: str, dialect: Dialect, header: list[str]) -> Row:
    cells = line.rstrip("\r\n").split(dialect.separator)
    if dialect.separator == "\t" and len(cells) == len(header):  # TSV often has no quoting
        return cells
    # A wrapped line, padded with the separator of the spreadsheet that wrapped it.
    wrapped = re.fullmatch(r'("(?:[^"]|"")*+")[,;\t]+\s*', line)
    if wrapped and len(cells := dialect.unwrapped(dialect.split(wrapped[1]))) == len(header):
        return cells
    return "a quote is not closed, or not doubled"


def _fit(cells: list[str], dialect: Dialect, header: list[str]) -> Row:
    """Rows may differ from the header only by empty cells at the end."""
    width = len(header)
    if len(cells) == width:
        return cells
    if len(unwrapped := dialect.unwrapped(cells)) == width:
        return unwrapped
    surplus = cells[width:] if len(cells) > width else header[len(cells) :]
    if "".join(surplus).strip() and "".join(cells).strip():
        return f"{'more' if len(cells) > width else 'fewer'} fields than the header"
    return (cells + [""] * width)[:width]


def _too_long(row: int) -> Unreadable:
    return Unreadable(
        f"has a field above the limit of {limits.FIELD_BYTES // limits.MB} MB at row {row}, or a "
        "quote there that is never closed. Correct or remove that row."
    )
