"""Reads the panel's files whole, since they are small, and accounts for them in `ops.files`."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow as pa

from pipeline.errors import InputError
from pipeline.ingest.exclusions import Exclusions
from pipeline.ingest.interview_files import respondent_of
from pipeline.ingest.listing import RawFile, is_stray
from pipeline.ingest.readers.detect import read_batches
from pipeline.ingest.readers.survey import IS_SURVEY, Sheet, SurveySource
from pipeline.ingest.rows import Unreadable
from pipeline.people.interviews import transcripts
from pipeline.people.panel.answers import (
    Response,
    read_responses,
    require_one_row_each,
    waves_used,
    with_wave,
)
from pipeline.people.panel.codebook import read_codebook
from pipeline.people.panel.columns import Column, describe_columns, with_shared_groups
from pipeline.people.panel.experiments import require_sound_experiments
from pipeline.people.panel.exports import without_extras
from pipeline.people.panel.scales import scores_of, with_keys, with_scores
from pipeline.people.settings import PanelSettings
from pipeline.settings.model import Settings
from pipeline.storage.database import Connection, records
from pipeline.storage.tables import store_rows, tables

Row = dict[str, Any]

_log = logging.getLogger(__name__)


@dataclass
class _Accounts:
    files: list[Row] = field(default_factory=list)
    rejects: list[Row] = field(default_factory=list)

    def reject(self, file: str, kind: str, place: str, reason: str) -> None:
        self.rejects.append({"file": file, "kind": kind, "place": place, "reason": reason})

    def store(self, connection: Connection) -> None:
        connection.execute("delete from clean.rejects where kind in ('panel', 'codebook')")
        if not self.files:
            return
        connection.execute("delete from ops.files where ends_with(note, ?)", [IS_SURVEY])
        rejected = Counter((row["file"], row["kind"]) for row in self.rejects)
        blank = {"status": "read", "rows_read": 0, "rows_kept": 0, "rows_invalid": 0}
        files = [blank | f | {"rows_rejected": rejected[f["file"], f["kind"]]} for f in self.files]
        rejects = [row | {"is_fault": False} for row in self.rejects]
        for name, rows in (("ops.files", files), ("clean.rejects", rejects)):
            connection.register("added", pa.Table.from_pylist(rows, tables()[name].arrow_schema))
            connection.execute(f"insert into {name} by name from added")
            connection.unregister("added")


def load_panel(
    connection: Connection,
    raw: Path,
    files: Sequence[RawFile],
    settings: Settings,
    forgotten: Exclusions,
) -> None:
    """After the cleaner, which has noted the panel's files. Raises InputError for a bad one."""
    accounts = _Accounts()
    noted = records(connection, "select file from ops.files where ends_with(note, ?)", IS_SURVEY)
    names = {row["file"] for row in noted}
    sources = {
        _name(file): _read(raw, file, settings)
        for file in files
        if _name(file) in names and not is_stray(file)
    }
    sheets = _sheets(sources, settings.panel, accounts)
    questions, answers = _panel(sheets, settings.panel, forgotten, accounts)
    passages = _passages(raw, files, forgotten, accounts)
    given = Counter((row["respondent_id"], row["wave"]) for row in answers)
    said = Counter(row["respondent_id"] for row in passages)
    respondents = [
        {"respondent_id": each, "passages": said[each]}
        | {"first_answers": given[each, 1], "second_answers": given[each, 2]}
        for each in sorted({*said, *(each for each, _ in given)})
    ]
    store_rows(connection, "panel.questions", questions)
    store_rows(connection, "panel.answers", answers)
    store_rows(connection, "panel.interviews", passages)
    store_rows(connection, "panel.respondents", respondents)
    accounts.store(connection)


def _name(file: RawFile) -> str:
    return file.path.encode(errors="backslashreplace").decode()


def _read(raw: Path, file: RawFile, settings: Settings) -> SurveySource:
    source = SurveySource(raw / file.path, settings.clean, settings.columns)
    try:
        for _ in read_batches(source):
            pass
    except Unreadable as cause:
        raise InputError(f"{_name(file)} {cause}") from None
    return source


def _sheets(
    sources: dict[str, SurveySource], settings: PanelSettings, accounts: _Accounts
) -> list[tuple[str, Sheet]]:
    given = [(file, sheet) for file, source in sources.items() for sheet in source.sheets]
    described = read_codebook([pair for pair in given if pair[1].kind == "codebook"])
    named = [*settings.demographics, *settings.ignore, *described]
    sheets, panels = [], sum(sheet.kind == "panel" for _, sheet in given)
    for file, source in sources.items():
        unused, rows = [], Counter[str]()
        for sheet in source.sheets:
            if sheet.kind == "panel":
                sheet, left_out = without_extras(
                    with_wave(file, sheet, panels), named, source.notes
                )
                unused += left_out
            rows[sheet.kind] += len(sheet.rows)
            sheets.append((file, sheet))
        accounts.files += [
            {"file": file, "format": source.format, "kind": kind, "rows_read": count}
            | {"note": " ".join(sorted(source.notes)) or None, "unused_columns": unused or None}
            for kind, count in rows.items()
        ]
        if unused:
            _log.info("clean: columns of %s that are not used: %s", file, ", ".join(unused))
    return sheets


def _panel(
    sheets: Sequence[tuple[str, Sheet]],
    settings: PanelSettings,
    forgotten: Exclusions,
    accounts: _Accounts,
) -> tuple[list[Row], list[Row]]:
    """The rows of panel.questions and panel.answers."""
    names, responses = read_responses([pair for pair in sheets if pair[1].kind == "panel"])
    codebook = read_codebook([pair for pair in sheets if pair[1].kind == "codebook"])
    kept: Counter[tuple[str, str]] = Counter()
    columns, waves = [], []
    if any(sheet.kind == "panel" for _, sheet in sheets):
        waves = _waves(responses, settings, forgotten, accounts)
        keyed = with_keys(codebook, settings.scoring_keys, names)
        columns = describe_columns(names, waves, keyed, settings)
        require_sound_experiments(columns, names, waves, keyed)
        columns = with_shared_groups(with_scores(columns, keyed))
        kept.update((row.file, "panel") for wave in waves for row in wave)
    known = {column.name.casefold() for column in columns}
    for key, entry in codebook.items():
        if key in known:
            kept[entry.file, "codebook"] += 1
        else:
            accounts.reject(entry.file, "codebook", entry.place, "names no column of the panel")
    for file in accounts.files:
        file["rows_kept"] = kept[file["file"], file["kind"]]
    questions = [
        vars(column)
        | {"question": column.name, "position": at, "question_group": column.group}
        | {"option_values": column.values}
        for at, column in enumerate(columns, start=1)
    ]
    return questions, [row for at, wave in enumerate(waves) for row in _answers(columns, at, wave)]


def _answers(columns: Sequence[Column], index: int, wave: Sequence[Response]) -> Iterator[Row]:
    used = [column for column in columns if column.role in ("question", "demographic")]
    rows = sorted(wave, key=lambda row: row.respondent_id)
    given = [{c.name: answer for c in used if (answer := c.answer_in(row))} for row in rows]
    for row, answers in zip(rows, scores_of(columns, given), strict=True):
        own = {"respondent_id": row.respondent_id, "wave": index + 1}
        yield from (own | {"question": name, "answer": answer} for name, answer in answers.items())


def _waves(
    responses: Sequence[Response],
    settings: PanelSettings,
    forgotten: Exclusions,
    accounts: _Accounts,
) -> list[list[Response]]:
    waves: dict[str, list[Response]] = {each: [] for each in waves_used(responses, settings.waves)}
    first, *later = ({r.respondent_id for r in responses if r.wave == label} for label in waves)
    if any(map(first.isdisjoint, later)):
        raise InputError(
            f"No respondent of the panel is in both wave {' and wave '.join(waves)}. Check that "
            "respondent_id is spelled alike in both."
        )
    for row in responses:
        if forgotten.holds("respondent", row.respondent_id):
            accounts.reject(row.file, "panel", row.place, "forgotten")
        elif row.wave in waves:
            waves[row.wave].append(row)
        else:
            accounts.reject(row.file, "panel", row.place, "in neither of the two waves")
    for wave in waves.values():
        require_one_row_each(wave)
    return list(waves.values())


def _passages(
    raw: Path, files: Sequence[RawFile], forgotten: Exclusions, accounts: _Accounts
) -> list[Row]:
    """A forgotten respondent's files are not even logged, since their names hold the id."""
    owned = {
        file: respondent
        for file in files
        if (respondent := respondent_of(file.path))
        and not forgotten.holds("respondent", respondent)
    }
    rows, count = [], Counter[str]()
    for file, respondent in owned.items():
        passages = [p for t in transcripts.read_transcripts(raw, [file]) for p in t.passages]
        account: Row = {"file": _name(file), "format": "transcript", "kind": "interview"}
        if not passages:
            note = f"{_name(file)} is an interview that is empty or not finished."
            account |= {"status": "skipped", "note": note}
        accounts.files.append(account | {"rows_read": len(passages), "rows_kept": len(passages)})
        for text in passages:
            count[respondent] += 1
            rows.append({"respondent_id": respondent, "position": count[respondent], "text": text})
    return rows
