"""A panel or a codebook in any container. The cleaner passes it over, and the panel's loader
reads it with a `SurveySource`."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import pyarrow as pa

from pipeline.ingest.readers.cells import Grid, Rows, simple
from pipeline.ingest.readers.names import plain
from pipeline.ingest.readers.side_files import lists_properties, looks_like_data
from pipeline.ingest.readers.survey_headers import RESPONDENT, WAVE, SurveyKind, survey_kind
from pipeline.ingest.readers.table import Table
from pipeline.ingest.rows import Batch, NotData, Source, Unreadable

IS_SURVEY = "holds a panel or a codebook."

_WHOLE_FLOAT = re.compile(r"-?\d+\.0")  # as pandas writes a whole number in a column with gaps


class SurveyRow(NamedTuple):
    place: str
    cells: list[str]


@dataclass(frozen=True)
class Sheet:
    kind: SurveyKind
    header: list[str]
    rows: list[SurveyRow]

    @property
    def names(self) -> list[str]:
        return [plain(cell) for cell in self.header]


@dataclass
class SurveySource(Source):
    sheets: list[Sheet] = field(default_factory=list)


class SurveyTable:
    """Stands where a `Table` does, and keeps its rows in the source. Its batches are empty."""

    def __init__(self, source: SurveySource, sheet: Sheet, unit: str) -> None:
        self._sheet, self._unit = sheet, unit
        source.sheets.append(sheet)

    def empty(self) -> Batch:
        return Batch("channels", {}, self._unit, pa.array([], pa.int64()))

    def without_filler(self, grid: Grid) -> Grid:
        return grid

    def batches(self, grid: Grid) -> Iterator[Batch]:
        positions = grid.positions.to_pylist()
        faults = [None] * len(positions) if grid.faults is None else grid.faults.to_pylist()
        rows = zip(*(_cells(column) for column in grid.columns), strict=True)
        for position, fault, cells in zip(positions, faults, map(list, rows), strict=True):
            if fault:
                raise Unreadable(f"cannot be read at {self._unit} {position}: {fault}. Correct it.")
            if any(cells) and cells != self._sheet.header:  # joined files repeat the header
                self._sheet.rows.append(SurveyRow(f"{self._unit} {position}", cells))
        yield self.empty()


def open_table(
    source: Source, header: Sequence[str], unit: str, first_rows: Rows
) -> Table | SurveyTable:
    names = [plain(cell) for cell in header]
    kind = survey_kind(names)
    if isinstance(source, SurveySource):
        kind = kind or ("panel" if RESPONDENT in names else None)
        if kind is None:
            raise Unreadable("holds a panel or a codebook, and another table. Save them apart.")
        return SurveyTable(source, Sheet(kind, list(map(_tidy, header)), []), unit)
    if kind == "panel":
        raise NotData(IS_SURVEY)
    is_survey = kind or (RESPONDENT in names and "videoid" not in names)  # one wave needs no column
    if lists_properties(header, first_rows, source.columns) and not is_survey:
        raise NotData("lists names and values, as a tool's side file does, and is no table.")
    try:
        return Table(source, header, unit, first_rows)
    except Unreadable:
        if is_survey:
            raise NotData(IS_SURVEY) from None
        if WAVE in names and RESPONDENT not in names:
            raise Unreadable(
                "has a wave column but no respondent_id column. A panel needs that in every file."
            ) from None
        if looks_like_data(source, header, first_rows):
            raise
        if not any(map(any, first_rows)):
            raise NotData("holds no rows.") from None
        raise NotData("holds no comments, videos, channels or impressions.") from None


def _cells(column: pa.Array) -> list[str]:
    texts = simple(column).cast(pa.string()).to_pylist()
    tidied = {text: _tidy(text or "") for text in set(texts)}
    return [tidied[text] for text in texts]


def _tidy(cell: str) -> str:
    text = unicodedata.normalize("NFC", cell).replace("\ufeff", "").strip()
    return text.removesuffix(".0") if _WHOLE_FLOAT.fullmatch(text) else text
