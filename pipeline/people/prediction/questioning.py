"""The request that puts one question to an agent."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

from pipeline.agents.language import Form
from pipeline.agents.notes import Record, record_line
from pipeline.agents.prompts import individuals as prompts
from pipeline.agents.prompts.formats import plain
from pipeline.people.prediction.numbers import written
from pipeline.people.prediction.people import Question

ANSWERING = "individual_answer"  # its purpose in the call log

LONGEST_TASK = 4000  # characters in the wording of an arm or a number
_WORDING_LENGTH = 450  # so that a line of a record has room for the answer
_SIGNS = {"<=": "at most ", ">=": "at least ", "<": "under ", ">": "over "}
_SIGN = re.compile(r"([<>]=?)\s*(?=\W?\d)")


def answer_form(record: Record, texts: Mapping[str, str], question: Question, seed: int) -> Form:
    """`texts` holds what was derived from the record, by author."""
    words = record.wording.individuals
    options = tuple(map(in_words, question.options))
    lines = [note_line(author, text) for author, text in texts.items()]
    if record.lines:
        lines += [words.RECORD, *map(record_line, record.lines)]
    template = words.NUMBER_QUESTION if question.is_number else words.QUESTION
    asked = template.format(wording=as_asked(question), options=listed(question))
    blanks = (words.REASONING, replace(words.ANSWER, options=options))
    return Form(
        purpose=ANSWERING,
        subject=record.subject,
        step=record.step,
        system=words.SYSTEM,
        prompt="\n".join([*lines, asked]),
        seed=record.seed(seed, ANSWERING),
        blanks=(words.EXPERT, *blanks) if texts.keys() & prompts.EXPERTS else blanks,
        takes_likeliest=True,
    )


def as_asked(question: Question) -> str:
    """An arm is never shortened: what sets it apart could be anywhere in it."""
    if question.experiment or question.is_number:
        return plain(in_words(question.wording), 2 * LONGEST_TASK)
    return _shortened(question.wording)


def listed(question: Question) -> str:
    """What may be answered."""
    parts = [question.anchors] if question.is_number else question.options
    return " / ".join(plain(in_words(part), prompts.LINE_LENGTH) for part in parts)


def answer_text(question: Question, answer: str) -> str:
    """A person's answer as a line of their record."""
    wording = question.wording
    if question.is_number:
        answer = f"{written(round(float(answer), 2) or float(answer))} ({question.anchors})"
    return f"{_shortened(wording)}{'' if wording.endswith(('?', ':')) else ':'} {in_words(answer)}"


@lru_cache(maxsize=4096)
def _shortened(wording: str) -> str:
    """In the middle, since the questions of a grid differ at their ends."""
    text, half = plain(in_words(wording), 100 * _WORDING_LENGTH), _WORDING_LENGTH // 2
    return text if len(text) <= _WORDING_LENGTH else f"{text[:half]}...{text[-half:]}"


def note_line(author: str, text: str) -> str:
    return prompts.NOTE.format(author=prompts.AUTHORS[author], text=plain(text, 2000))


def in_words(text: str) -> str:
    """No angle bracket reaches a prompt, and "< 5" must not come to read as "> 5" does."""
    return _SIGN.sub(lambda sign: _SIGNS[sign[1]], text)
