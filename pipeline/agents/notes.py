"""Text that a model derives from a person's record: experts' notes, a summary or a persona."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal
from zlib import crc32

from pipeline.agents.language import Form, LanguageModel, NoAnswer
from pipeline.agents.prompts import individuals as prompts
from pipeline.agents.prompts.formats import plain
from pipeline.agents.prompts.wording import OURS, Wording
from pipeline.simulation.streams import Streams

Kind = Literal["expert_notes", "summary", "persona"]  # each is a purpose in the call log
BLANKS = {"expert_notes": prompts.NOTES, "summary": prompts.SUMMARY, "persona": prompts.PERSONA}


@dataclass(frozen=True)
class Record:
    subject: str  # the person's id
    lines: Sequence[str]
    step: int | None = None  # for the call log
    seed_name: str | None = None  # in place of an id that is a salted hash
    wording: Wording = OURS  # of the requests that are made of it

    def seed(self, seed: int, purpose: str) -> int:
        return request_seed(seed, purpose, self.seed_name or self.subject, self.step or 0)


def write_notes(
    records: Sequence[Record], model: LanguageModel, seed: int = 0, kind: Kind = "expert_notes"
) -> list[dict[str, str] | NoAnswer]:
    """In one call a record: each expert's note, or one text under "summary" or "persona"."""
    replies = model.fill([notes_form(record, seed, kind) for record in records])
    return [reply if isinstance(reply, NoAnswer) else by_author(kind, reply) for reply in replies]


def notes_form(record: Record, seed: int, kind: str) -> Form:
    words = record.wording.individuals
    return Form(
        purpose=kind,
        subject=record.subject,
        step=record.step,
        system=words.SYSTEM,
        prompt="\n".join([words.RECORD, *map(record_line, record.lines)]),
        seed=record.seed(seed, kind),
        blanks=BLANKS[kind],
    )


def by_author(kind: str, reply: dict[str, str]) -> dict[str, str]:
    texts = [reply[blank.name] for blank in BLANKS[kind]]
    if kind == "expert_notes":
        return dict(zip(prompts.EXPERTS, texts, strict=True))
    return {kind: " ".join(texts)}


def record_line(text: str) -> str:
    return prompts.LINE.format(text=plain(text, prompts.LINE_LENGTH))


def request_seed(seed: int, purpose: str, seed_name: str, step: int = 0) -> int:
    """Each person has their own, so that no two share a cached reply or a row of the call log."""
    stream = Streams(seed, step).stream(purpose, crc32(seed_name.encode(errors="replace")))
    return int(stream.integers(2**31))
