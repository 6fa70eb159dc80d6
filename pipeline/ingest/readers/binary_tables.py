"""Parquet files and Excel workbooks."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import IO, Any
from warnings import catch_warnings

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pipeline.ingest.readers.cells import BATCH_ROWS, FIRST_ROWS, Grid, strings
from pipeline.ingest.readers.content import check_expansion
from pipeline.ingest.readers.headers import HEADER_ROWS, find_header
from pipeline.ingest.readers.names import SPELLINGS, plain
from pipeline.ingest.readers.survey import IS_SURVEY, open_table
from pipeline.ingest.rows import Batch, NotData, Source, Unreadable
from pipeline.ingest.values.vectors import is_list_of_floats

_PARQUET_ROWS = 100_000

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
        empty = _flattened(parquet.schema_arrow.empty_table())
        parts = map(_flattened, parquet.iter_batches(_PARQUET_ROWS, use_threads=False))
        table, position = None, 1
        for rows in chain(parts, [empty]):
            positions = pa.array(np.arange(position, position + len(rows)))
            named = zip(map(plain, rows.column_names), rows.columns, strict=True)
            grid = Grid([_flat(name, column.combine_chunks()) for name, column in named], positions)
            table = table or open_table(source, rows.column_names, "row", grid.first_rows())
            yield from table.batches(grid) if len(rows) else [table.empty()]
            position += len(rows)
    except (pa.ArrowException, OSError) as error:
        raise Unreadable(
            "is a Parquet file that is damaged or cut short. Copy or export it again."
        ) from error


def _flattened(rows: pa.RecordBatch | pa.Table) -> pa.Table:
    """A struct's fields become columns such as `snippet.title`. A text's runs stay whole."""
    table = pa.table(rows)
    for at, column in enumerate(table.schema):
        if pa.types.is_struct(column.type) and plain(column.name).endswith("text"):
            table = table.set_column(at, column.name, strings(table[at].to_pylist()))
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    return table


def _flat(name: str, column: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if column.type in (pa.large_string(), pa.string_view()):
        column = column.cast(pa.string())
    if pa.types.is_floating(column.type):  # pandas makes floats of whole numbers that have gaps
        column = pc.if_else(pc.is_nan(column), None, column)
        with suppress(pa.ArrowInvalid):
            column = column.cast(pa.int64())
    if name in SPELLINGS["videos"]["vector"] and is_list_of_floats(column.type):
        return column
    return strings(column.to_pylist()) if pa.types.is_nested(column.type) else column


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
        source.format = "xlsx"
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
    if not has_table:
        for header, *first_rows in passed_over:
            with suppress(NotData):  # otherwise it raises, with what the header lacks
                open_table(source, header, "row", first_rows)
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
