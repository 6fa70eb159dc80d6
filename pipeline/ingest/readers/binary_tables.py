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

from pipeline.ingest.readers.cells import BATCH_ROWS, strings
from pipeline.ingest.readers.content import check_expansion
from pipeline.ingest.readers.headers import HEADER_ROWS, find_header
from pipeline.ingest.readers.survey import open_table
from pipeline.ingest.readers.table import Grid
from pipeline.ingest.rows import Batch, NotData, Source, Unreadable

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
        table = open_table(source, parquet.schema_arrow.names, "row")
        yield table.empty()
        position = 1
        for rows in parquet.iter_batches(use_threads=False):
            positions = pa.array(np.arange(position, position + len(rows)))
            yield from table.batches(Grid([_flat(column) for column in rows.columns], positions))
            position += len(rows)
    except (pa.ArrowException, OSError) as error:
        raise Unreadable(
            "is a Parquet file that is damaged or cut short. Copy or export it again."
        ) from error


def _flat(column: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if pa.types.is_floating(column.type):  # pandas makes floats of whole numbers that have gaps
        column = pc.if_else(pc.is_nan(column), None, column)
        with suppress(pa.ArrowInvalid):
            column = column.cast(pa.int64())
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
    passed_over: list[list[str]] = []
    has_table = False
    for sheet in sheets:
        sheet.reset_dimensions()  # some programs record too small a range
        rows = ([_cell(value) for value in row] for row in sheet.iter_rows(values_only=True))
        head = list(islice(rows, HEADER_ROWS))
        score, index = find_header(head, source.columns)
        if score >= 2 or (score and len(head[index]) == 1):
            has_table = True
            below = chain(head[index + 1 :], rows)
            yield from _read_sheet(source, sheet.title, head[index], below, index + 2)
        elif any(map(any, head)):
            source.notes.add(f"Sheet '{sheet.title}' has no known header and is skipped.")
            passed_over.append(max(head, key=lambda row: sum(map(bool, row))))
    if not has_table:
        if not passed_over:
            raise NotData("is an empty workbook.")
        yield open_table(
            source, passed_over[0], "row"
        ).empty()  # raises, with what the header lacks


def _read_sheet(
    source: Source, title: str, header: list[str], rows: Iterator[list[str]], position: int
) -> Iterator[Batch]:
    table = open_table(source, header, f"sheet '{title}' row")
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
