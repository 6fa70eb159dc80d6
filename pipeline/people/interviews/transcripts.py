"""Interview transcripts under raw/interviews/, each named after its respondent.

`creatorsim interview` writes `<respondent_id>.json`. A team's own transcripts are plain
`<respondent_id>.txt` or `.md` files.
"""

import codecs
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from pipeline.errors import InputError
from pipeline.ingest.interview_files import respondent_of
from pipeline.ingest.listing import RawFile


class Turn(BaseModel):
    question_id: str  # in the script; a follow-up has its question's
    question: str
    is_follow_up: bool = False
    answer: str | None = None  # None while it is awaited, and empty if it was passed over


class Consent(BaseModel):
    given_at: datetime
    statement: str  # as it was shown


class Failure(BaseModel):
    question_id: str
    task: Literal["follow_up", "notes"]
    reason: str


class Interview(BaseModel):
    """The file that `creatorsim interview` writes after each answer."""

    format: Literal["creatorsim interview 1"] = "creatorsim interview 1"
    script: str = ""  # a digest, so that an interview goes on with the script that it began with
    consents: list[Consent] = []  # one more whenever the statement has changed since the last
    turns: list[Turn] = []
    closed: list[str] = []  # the questions that need no more follow-ups
    notes: str = ""  # the model's words, and so no part of the record
    failures: list[Failure] = []
    finished_at: datetime | None = None

    @property
    def is_record(self) -> bool:
        return bool(self.consents) and self.finished_at is not None


@dataclass(frozen=True)
class Transcript:
    respondent_id: str
    passages: tuple[str, ...]  # a question with its answer, or a paragraph of a plain file
    files: tuple[str, ...]  # relative to raw/

    @property
    def text(self) -> str:
        return "\n\n".join(self.passages)


def read_transcripts(
    raw: Path, files: Iterable[RawFile], leave_out: Callable[[str], bool] = lambda _: False
) -> list[Transcript]:
    """One for each respondent who has a record, by id. Raises InputError for a bad file."""
    found: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for file in files:
        respondent = respondent_of(file.path)
        if respondent is None or leave_out(respondent):
            continue
        if passages := _passages(raw / file.path):
            found[respondent][file.path] = passages
    return [
        Transcript(each, tuple(text for texts in parts.values() for text in texts), tuple(parts))
        for each, parts in sorted(found.items())
    ]


def read_interview(path: Path) -> Interview:
    try:
        interview = Interview.model_validate_json(_text(path))
    except ValidationError as error:
        fault = error.errors()[0]
        cause = f"{'.'.join(map(str, fault['loc']))} {fault['msg']}".strip()
    else:
        if "format" in interview.model_fields_set:
            return interview
        cause = "it names no format"
    raise InputError(
        f"{path} is not a file that `creatorsim interview` wrote ({cause}). "
        "Save a transcript of your own as .txt or .md."
    )


def _passages(path: Path) -> list[str]:
    if path.suffix.lower() == ".json":
        interview = read_interview(path)
        turns = interview.turns if interview.is_record else []
        return [f"Q: {turn.question}\nA: {turn.answer}" for turn in turns if turn.answer]
    lines = "\n".join(line.strip() for line in _text(path).splitlines())
    return [paragraph.strip() for paragraph in lines.split("\n\n") if paragraph.strip()]


def _text(path: Path) -> str:
    try:
        data = path.read_bytes()
        is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        return data.decode("utf-16" if is_wide else "utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8 or UTF-16 text. Save it as UTF-8.") from None
