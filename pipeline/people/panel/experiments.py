"""Holds each experiment to two arms on one scale, with nobody in both."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence

from pipeline.errors import InputError
from pipeline.people.panel.answers import Response
from pipeline.people.panel.codebook import Entry
from pipeline.people.panel.columns import Column
from pipeline.people.prediction.people import ARMS, NEW
from pipeline.settings.options import suggest

_log = logging.getLogger(__name__)


def require_sound_experiments(
    columns: Sequence[Column],
    names: Sequence[str],
    waves: Sequence[Sequence[Response]],
    codebook: Mapping[str, Entry],
) -> None:
    experiments = defaultdict(list)
    for column in columns:
        if column.experiment:
            experiments[column.experiment].append(column)
    for arms in experiments.values():
        entries = [codebook[arm.name.casefold()] for arm in arms]
        _require_two_arms(entries)
        _require_answers_in_both_or_none(arms, entries, names)
        _require_one_scale(arms, entries)
        _require_nobody_in_both(arms, waves)


def _require_two_arms(entries: Sequence[Entry]) -> None:
    seen: dict[str, Entry] = {}
    for entry in entries:
        if (earlier := seen.setdefault(entry.arm, entry)) is not entry:
            raise InputError(
                f"{entry.where}: {entry.question} is a second {entry.arm} arm of the experiment "
                f"'{entry.experiment}', after {earlier.question}. An experiment has one control "
                "and one treatment."
            )
    for lacking in ARMS - seen.keys():
        raise InputError(
            f"{entries[0].where}: {entries[0].question} is the only arm of the experiment "
            f"'{entries[0].experiment}'. Add its {lacking} arm, or empty experiment and arm."
        )


def _require_answers_in_both_or_none(
    arms: Sequence[Column], entries: Sequence[Entry], names: Sequence[str]
) -> None:
    new = [entry for arm, entry in zip(arms, entries, strict=True) if arm.origin == NEW]
    for entry in new:
        cause = f"nobody answered {entry.question} in the first wave."
        if entry.question.casefold() not in map(str.casefold, names):
            hint = suggest(entry.question, list(names))
            cause = f"the panel has no column '{entry.question}'; {hint}"
        if len(new) == 1:
            raise InputError(
                f"{entry.where}: the experiment '{entry.experiment}' has only one arm, as {cause}"
            )
        if not entry.wording:
            raise InputError(f"{entry.where}: a new question needs a wording, and {cause}")


def _require_one_scale(arms: Sequence[Column], entries: Sequence[Entry]) -> None:
    one, other = arms
    is_stated = all(entry.span or entry.options for entry in entries)
    is_reordered = set(one.options) == set(other.options) and any(
        one.value_of(option) != other.value_of(option) for option in one.options
    )
    if is_reordered or (is_stated and (one.low, one.high) != (other.low, other.high)):
        raise InputError(
            f"{entries[1].where}: {other.name} is not on the scale of {one.name}, the other arm of "
            f"'{one.experiment}'. Give both one range, or as many options in one order."
        )


def _require_nobody_in_both(arms: Sequence[Column], waves: Sequence[Sequence[Response]]) -> None:
    first_arms: dict[str, Column] = {}
    crossed = []
    for row in (row for wave in waves for row in wave):
        own = [arm for arm in arms if arm.answer_in(row)]
        if len(own) > 1:
            raise InputError(
                f"{row.file}, {row.place}: this respondent is in both arms of the experiment "
                f"'{own[0].experiment}', {own[0].name} and {own[1].name}. Empty the cell of the "
                "arm that they did not see."
            )
        if own and first_arms.setdefault(row.respondent_id, own[0]) is not own[0]:
            crossed.append(f"{row.file}, {row.place}, with {own[0].name}")
    if crossed:
        _log.warning(
            "Respondents who are in both arms of '%s', one in each wave: %d. The first is at %s. "
            "Only their first arm counts.",
            *(arms[0].experiment, len(crossed), crossed[0]),
        )
