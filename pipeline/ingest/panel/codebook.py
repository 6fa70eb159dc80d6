"""The wording, options and group of a panel's columns."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from pipeline.errors import InputError
from pipeline.ingest.readers.survey import Sheet
from pipeline.ingest.readers.survey_headers import codebook_columns

_CODED = re.compile(r"(-?\d+)\s*=\s*(.+)")


@dataclass(frozen=True)
class Entry:
    file: str
    place: str
    question: str
    wording: str
    options: dict[str, str]  # each option's label, by what a cell may hold in lower case
    group: str


def read_codebook(sheets: Sequence[tuple[str, Sheet]]) -> dict[str, Entry]:
    """By column, in lower case."""
    entries: dict[str, Entry] = {}
    for file, sheet in sheets:
        columns = codebook_columns(sheet.names)
        for place, cells in sheet.rows:
            given = {ours: cells[at] for ours, at in columns.items()}
            question, wording, group = (
                " ".join(given.get(ours, "").split()) for ours in ("question", "wording", "group")
            )
            if not question:
                raise InputError(f"{file}, {place}: the codebook's row names no question.")
            entry = Entry(file, place, question, wording, _options(given.get("options", "")), group)
            if (earlier := entries.setdefault(question.casefold(), entry)) is not entry:
                raise InputError(
                    f"The codebook describes '{question}' twice: in {earlier.file}, "
                    f"{earlier.place}, and in {file}, {place}. Keep one."
                )
    return entries


def _options(cell: str) -> dict[str, str]:
    listed = [" ".join(option.split()) for option in _split(cell) if option.strip()]
    coded = [match for option in listed if (match := _CODED.fullmatch(option))]
    if len(coded) < len(listed):
        return {option.casefold(): option for option in listed}
    return {key.casefold(): match[2] for match in coded for key in match.groups()}


def _split(cell: str) -> list[str]:
    with suppress(ValueError):
        if isinstance(listed := json.loads(cell), list):
            return list(map(str, listed))
    return cell.split(next((mark for mark in "|\n;" if mark in cell), ","))
