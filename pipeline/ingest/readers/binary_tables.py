"""Parquet files and Excel workbooks."""

import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import IO, Any
from warnings import catch_warnings

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pipeline.ingest.readers.cells import BATCH_ROWS, FIRST_ROWS, Grid, Rows, strings
from pipeline.ingest.readers.content import check_expansion
from pipeline.ingest.readers.headers import HEADER_ROWS, find_header
from pipeline.ingest.readers.names import plain
from pipeline.ingest.readers.side_files import names_interactions
from pipeline.ingest.readers.survey import IS_SURVEY, SurveyTable, open_table
from pipeline.ingest.readers.table import Table
from pipeline.ingest.rows import Batch, NotData, Source, Unreadable

ARROW_ROWS = 100_000

# openpyxl lets through whatever the zip, the XML or its own checks raise.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    SyntaxError,
    TypeError,
    ValueError,
)


def read_parquet(source: Source, file: IO[bytes]) -> Iterator[Batch]:
    source.format = "parquet"
    try:
        parquet = pq.ParquetFile(file, pre_buffer=False)
        parts = parquet.iter_batches(ARROW_ROWS, use_threads=False)
        yield from read_arrow(source, parquet.schema_arrow, parts, open_table)
    except (pa.ArrowException, OSError) as error:
        raise Unreadable(
            "is a Parquet file that is damaged or cut short. Copy or export it again."
        ) from error


def read_arrow(
    source: Source,
    schema: pa.Schema,
    parts: Iterable[pa.RecordBatch],
    opened: Callable[[Source, list[str], str, Rows], Table | SurveyTable],
) -> Iterator[Batch]:
    table, position = None, 1
    for rows in map(_flattened, chain(parts, [schema.empty_table()])):
        positions = pa.array(np.arange(position, position + len(rows)))
        grid = Grid([_decoded(column.combine_chunks()) for column in rows.columns], positions)
        table = table or opened(source, rows.column_names, "row", grid.first_rows())
        yield from table.batches(grid) if len(rows) else [table.empty()]
        position += len(rows)


def _flattened(rows: pa.RecordBatch | pa.Table) -> pa.Table:
    """A struct's fields become columns such as `snippet.title`. A text's runs stay whole."""
    table = pa.table(rows)
    for at, column in enumerate(table.schema):
        if pa.types.is_struct(column.type) and plain(column.name).endswith("text"):
            table = table.set_column(at, column.name, strings(table[at].to_pylist()))
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    return table


def _decoded(column: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if column.type in (pa.large_string(), pa.string_view()):
        column = column.cast(pa.string())
    return (
        pc.if_else(pc.is_nan(column), None, column) if pa.types.is_floating(column.type) else column
    )


def read_workbook(source: Source, file: IO[bytes]) -> Iterator[Batch]:
    import openpyxl

    try:
        with zipfile.ZipFile(file) as archive:
            if "xl/workbook.xml" not in archive.namelist():
                raise Unreadable(
                    "is a zip archive. Unpack its data files into raw/, and move it out of there."
                )
            size = sum(member.file_size for member in archive.infolist())
        check_expansion(size, source.path.stat().st_size)
        source.format, source.has_typed_numbers = "xlsx", True
        with catch_warnings(action="ignore"):  # about styles, which are not read
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        yield from _read_sheets(source, book.worksheets)
    except _DAMAGE as error:
        raise Unreadable(
            "is a workbook or zip file that is damaged or cut short. Copy or save it again."
        ) from error


def _read_sheets(source: Source, sheets: list[Any]) -> Iterator[Batch]:
    passed_over: list[list[list[str]]] = []
    has_table = False
    for sheet in sheets:
        sheet.reset_dimensions()  # some programs record too small a range
        rows = ([_cell(value) for value in row] for row in sheet.iter_rows(values_only=True))
        head = list(islice(rows, HEADER_ROWS))
        score, index = find_header(head, source.columns)
        if score >= 2 or (score and len(head[index]) == 1):
            below = chain(head[index + 1 :], rows)
            try:
                yield from _read_sheet(source, sheet.title, head[index], below, index + 2)
                has_table = True
            except NotData as reason:  # the other sheets may hold some
                if str(reason) == IS_SURVEY or len(sheets) == 1:
                    raise
                source.notes.add(f"Sheet '{sheet.title}' {reason}")
        elif any(map(any, head)):
            source.notes.add(f"Sheet '{sheet.title}' has no known header and is skipped.")
            widest = max(head, key=lambda row: sum(map(bool, row)))
            passed_over.append(head[head.index(widest) :])
    for header, *first_rows in passed_over:
        if not has_table or names_interactions(header):
            with suppress(NotData):  # otherwise it raises, with what the header lacks
                open_table(source, header, "row", first_rows)
    if not has_table:
        raise NotData("is a workbook that holds no data.")


def _read_sheet(
    source: Source, title: str, header: list[str], rows: Iterator[list[str]], position: int
) -> Iterator[Batch]:
    first_rows = list(islice(rows, FIRST_ROWS))
    table = open_table(source, header, f"sheet '{title}' row", first_rows)
    rows = chain(first_rows, rows)
    yield table.empty()
    while chunk := list(islice(rows, BATCH_ROWS)):
        columns = [
            strings([row[index] if index < len(row) else "" for row in chunk])
            for index in range(len(header))
        ]
        positions = pa.array(np.arange(position, position + len(chunk)))
        yield from table.batches(table.without_filler(Grid(columns, positions)))
        position += len(chunk)


def _cell(value: object) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    return "" if value is None else str(value).replace("_x000D_", "\r")  # as Excel stores it
