"""A panel's rows, from any number of files, as one or two waves of answers."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pipeline.errors import InputError
from pipeline.ingest.readers.survey import Sheet, SurveyRow
from pipeline.ingest.readers.survey_headers import RESPONDENT, WAVE

_ROW_NUMBERS = re.compile(r"|unnamed: \d+|__index_level_\d+__")  # pandas' names for them
_ISO_DATE = re.compile(r"\d{4}-\d\d(-\d\d([ T].*)?)?")


@dataclass(frozen=True)
class Response:
    file: str
    place: str
    respondent_id: str
    wave: str
    answers: dict[str, str]  # by column; an empty cell has none


def with_wave(file: str, sheet: Sheet, panels: int) -> Sheet:
    """A panel that is one table needs no wave column."""
    if WAVE in sheet.names:
        return sheet
    if panels > 1:
        raise InputError(
            f"{file} has a respondent_id column but no wave column. A panel of several tables "
            "needs both in each."
        )
    rows = [SurveyRow(place, [*cells, "1"]) for place, cells in sheet.rows]
    return Sheet(sheet.kind, [*sheet.header, WAVE], rows)


def read_responses(sheets: Sequence[tuple[str, Sheet]]) -> tuple[list[str], list[Response]]:
    """With the columns, each as it was first spelled."""
    spelled: dict[str, str] = {}
    responses = [row for file, sheet in sheets for row in _responses(file, sheet, spelled)]
    return list(spelled.values()), responses


def _responses(file: str, sheet: Sheet, spelled: dict[str, str]) -> Iterator[Response]:
    keys = [" ".join(cell.casefold().split()) for cell in sheet.header]
    respondent, wave = sheet.names.index(RESPONDENT), sheet.names.index(WAVE)
    named = [at for at, key in enumerate(keys) if not _ROW_NUMBERS.fullmatch(key)]
    if twice := [sheet.header[at] for at in named if keys.count(keys[at]) > 1]:
        raise InputError(f"{file} has two columns named '{twice[0]}'. Rename one.")
    columns = {
        at: spelled.setdefault(keys[at], " ".join(sheet.header[at].split()))
        for at in named
        if at not in (respondent, wave)
    }
    for place, cells in sheet.rows:
        for name, at in (("respondent_id", respondent), ("wave", wave)):
            if not cells[at]:
                raise InputError(f"{file}, {place}: {name} is empty. Fill it, or remove the row.")
        answers = {name: " ".join(cells[at].split()) for at, name in columns.items() if cells[at]}
        yield Response(file, place, cells[respondent], cells[wave], answers)


def waves_used(responses: Sequence[Response], chosen: Sequence[int | str]) -> list[str]:
    """The labels of the waves that count as the first and, if there is one, the second."""
    labels = sorted({response.wave for response in responses})
    found = ", ".join(labels[:8]) + (" and more" if len(labels) > 8 else "")
    if not labels:
        raise InputError("The panel has no rows. Add its answers to raw/.")
    for label in map(str, chosen):
        if label not in labels:
            raise InputError(f"panel.waves: the panel has no wave '{label}'. It has {found}.")
    if chosen:
        return list(map(str, chosen))
    if len(labels) == 1 or all(map(_ISO_DATE.fullmatch, labels)):
        return labels[:2]
    numbers = {label: re.findall(r"\d+", label) for label in labels}
    by_number = {int(own[0]): label for label, own in numbers.items() if len(own) == 1}
    patterns = {re.sub(r"[\d\s]+", "", label.casefold()) for label in labels}
    if len(by_number) < len(labels) or len(patterns) > 1:
        raise InputError(
            f"The order of the panel's waves ({found}) is not evident. Name the two to use under "
            '[panel], earlier first, as in waves = ["before", "after"].'
        )
    return [by_number[number] for number in sorted(by_number)[:2]]


def require_one_row_each(responses: Sequence[Response]) -> None:
    seen: dict[tuple[str, str], Response] = {}
    for row in responses:
        if (earlier := seen.setdefault((row.respondent_id, row.wave), row)) is not row:
            raise InputError(
                f"Respondent {row.respondent_id} is repeated in wave {row.wave}: in "
                f"{earlier.file}, {earlier.place}, and in {row.file}, {row.place}. Keep one."
            )


def spellings(waves: Sequence[Sequence[Response]]) -> dict[str, dict[str, str]]:
    """For each column, one spelling of the answers that differ only in case: the first wave's."""
    chosen: dict[str, dict[str, str]] = defaultdict(dict)
    for wave in waves:
        counts = Counter(pair for response in wave for pair in response.answers.items())
        for column, answer in sorted(counts, key=lambda pair: (-counts[pair], pair)):
            chosen[column].setdefault(answer.casefold(), answer)
    return chosen
