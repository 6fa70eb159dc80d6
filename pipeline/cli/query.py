"""`creatorsim sql`."""

import csv
import json
import math
import sys
from collections.abc import Iterator
from decimal import Decimal
from itertools import chain
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import duckdb
from rich import box
from rich.table import Table

from pipeline.cli.terminal import errors, output, printable
from pipeline.errors import InputError
from pipeline.storage.database import Connection, connect, scalar
from pipeline.storage.failed_run import failed_run, show_failed_run
from pipeline.storage.folder import DataFolder
from pipeline.storage.spreadsheets import defused

_TABLE_ROWS = 1000
_NOTHING_PUBLISHED = (
    "There is no warehouse yet, as the last run failed a gate. It left ops.failed_files, "
    "ops.files, ops.checks and clean.rejects."
)
_LAST_RUN_FAILED = (
    "The last run failed a gate. ops.failed_files, ops.files, ops.checks and "
    "failed_run.clean.rejects describe it; all else is as last published."
)

Row = tuple[Any, ...]


def print_query(data: Path, query: str, format: str) -> None:
    folder = DataFolder(data)
    warehouse, failed = folder.warehouse, failed_run(folder)
    if not warehouse.exists() and not failed.exists():
        raise InputError(f"There is no warehouse at {warehouse} yet. `creatorsim run` makes it.")
    try:
        with connect(warehouse if warehouse.exists() else failed, read_only=True) as connection:
            if not warehouse.exists():
                errors().print(_NOTHING_PUBLISHED, style="yellow")
            elif scalar(connection, "select is_synthetic from ops.status"):
                errors().print("This warehouse holds synthetic demo data.", style="yellow")
            if warehouse.exists() and failed.exists():
                show_failed_run(connection, folder)
                errors().print(_LAST_RUN_FAILED, style="yellow")
            if not connection.extract_statements(query):
                raise InputError("The query is empty.")
            names = [column[0] for column in connection.execute(query).description]
            {"table": _table, "csv": _csv, "json": _json}[format](names, _rows(connection))
    except duckdb.Error as error:
        raise InputError(str(error)) from None


def _rows(connection: Connection) -> Iterator[Row]:
    while batch := connection.fetchmany(_TABLE_ROWS):
        yield from batch


def _table(names: list[str], rows: Iterator[Row]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    shown = [row for _, row in zip(range(_TABLE_ROWS), rows, strict=False)]
    for index, name in enumerate(names):
        is_number = any(isinstance(row[index], int | float | Decimal) for row in shown)
        table.add_column(name, justify="right" if is_number else "left", overflow="fold")
    for row in shown:
        table.add_row(*map(_cell, row))
    output().print(table)
    if next(rows, None) is not None:
        errors().print(f"These are the first {_TABLE_ROWS:,} rows; --format csv gives them all.")


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if abs(value) >= 1e6 else f"{value:.6g}"
    return "NULL" if value is None else printable(str(value))


def _csv(names: list[str], rows: Iterator[Row]) -> None:
    def write(line: str) -> None:
        line = line.removesuffix("\r\n") + "\n"
        sys.stdout.write(printable(line) if is_terminal else line)

    is_terminal, changed = sys.stdout.isatty(), 0
    # csv quotes a carriage return only if its own lines end in one.
    writer = csv.writer(SimpleNamespace(write=write), lineterminator="\r\n")
    for row in chain([names], rows):
        cells = list(map(defused, row))
        changed += sum(isinstance(a, str) and a != b for a, b in zip(cells, row, strict=True))
        writer.writerow(cells)
    if changed:
        errors().print(
            f"{changed:,} text cells got a ' so that no spreadsheet runs them as formulas. "
            "For exact text, use --format json, or COPY (...) TO 'file.csv'."
        )


def _json(names: list[str], rows: Iterator[Row]) -> None:
    lead = "\n"
    sys.stdout.write("[")
    for row in rows:
        sys.stdout.write(lead + json.dumps(_jsonable(dict(zip(names, row, strict=True)))))
        lead = ",\n"
    sys.stdout.write("\n]\n")


def _jsonable(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _jsonable(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [_jsonable(entry) for entry in value]
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    return value if value is None or isinstance(value, int | str) else str(value)
