"""What each column of a panel is: its role, wording, options and group."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from pipeline.errors import InputError
from pipeline.people.panel.answers import Response, spellings
from pipeline.people.panel.codebook import Entry
from pipeline.people.panel.numbers import NO_NUMBER, Span, read_number, readings
from pipeline.people.prediction.numbers import FINE, grid, written
from pipeline.people.prediction.people import FROM_COLUMN, NEW, NUMBER, Question
from pipeline.people.settings import PanelSettings
from pipeline.settings.options import suggest

MOST_OPTIONS = 30  # a column with more, unless the codebook lists them, is no multiple choice


@dataclass(frozen=True, kw_only=True)
class Column(Question):
    role: str = "question"  # or demographic, ignored, or open if it has too many answers
    labels: Mapping[str, str] = field(default_factory=dict)  # of each answer, by its lower case

    def answer_in(self, row: Response) -> str | None:
        return self.labels.get(row.answers.get(self.name, "").casefold())


def describe_columns(
    names: Sequence[str],
    waves: Sequence[Sequence[Response]],
    codebook: Mapping[str, Entry],
    settings: PanelSettings,
) -> list[Column]:
    """The panel's own, and then the games and arms that only the codebook has."""
    roles = dict.fromkeys(_known("demographics", settings.demographics, names), "demographic")
    roles |= dict.fromkeys(_known("ignore", settings.ignore, names), "ignored")
    spelled, columns = spellings(waves), []
    for name in [*names, *_new_questions(codebook, names)]:
        entry = codebook.get(name.casefold(), Entry("", "", name))
        role = roles.get(name, "question")
        column = Column(name, entry.wording or name, (), entry.group or name, role=role)
        if role == "demographic" and (entry.experiment or entry.scale):
            raise InputError(f"{entry.where}: {name} is a demographic, so no arm and no item.")
        if role != "ignored":
            describe = _number if entry.kind == NUMBER and role == "question" else _choice
            column = describe(column, entry, waves, spelled[name])
        if entry.span and role == "demographic":
            column = replace(column, labels=_numbers(name, entry.span, entry, waves))
        columns.append(_with_design(column, entry, waves[0]) if role == "question" else column)
    return columns


def _new_questions(codebook: Mapping[str, Entry], names: Sequence[str]) -> list[str]:
    known = {name.casefold() for name in names}
    absent = [entry for key, entry in codebook.items() if key not in known]
    for entry in absent:
        # A misspelled question would fall out of its group unseen, and give the others away.
        if entry.scale or (entry.group and not (entry.experiment or entry.game)):
            raise InputError(
                f"{entry.where}: the panel has no column '{entry.question}'; "
                f"{suggest(entry.question, list(names))} Correct or remove the row."
            )
    return [entry.question for entry in absent if entry.experiment or entry.game]


def _choice(
    column: Column, entry: Entry, waves: Sequence[Sequence[Response]], spelled: Mapping[str, str]
) -> Column:
    is_averaged = bool(entry.experiment or entry.scale)
    gaps = NO_NUMBER - entry.options.keys() if is_averaged else frozenset()
    labels = entry.options or {cell: label for cell, label in spelled.items() if cell not in gaps}
    column = replace(column, labels=labels)
    if entry.options:
        _require_listed(column, waves, entry, gaps)
        options = list(dict.fromkeys(labels.values()))
    else:  # from the first wave alone, since options reach prompts
        options = sorted(set(filter(None, map(column.answer_in, waves[0]))), key=_in_order)
    if column.role != "question":
        return column
    if not is_averaged:
        is_open = len(options) > MOST_OPTIONS and not entry.options
        return replace(column, role="open") if is_open else replace(column, options=tuple(options))
    # Unlisted, an item's least answer need not be its scale's, and reversing it would go wrong.
    is_evident = (
        entry.experiment and 0 < len(options) <= MOST_OPTIONS and all(map(readings, options))
    )
    if not (entry.options or is_evident):
        raise InputError(
            f"{entry.where}: the answers to {column.name} are averaged. List its options from "
            "least to most, as in No|Yes, or set its kind to number and give its range."
        )
    codes = entry.codes or {option: readings(option)[0] for option in options}
    return replace(column, options=tuple(options), values=tuple(codes[each] for each in options))


def _number(
    column: Column, entry: Entry, waves: Sequence[Sequence[Response]], _: Mapping[str, str]
) -> Column:
    if (span := entry.span) is None:
        raise InputError(
            f"{entry.where}: {column.name} is a number with no range. Give it in a column named "
            "range, as in 1 to 5."
        )
    column = replace(column, labels=_numbers(column.name, span, entry, waves))
    given = [float(answer) for answer in set(map(column.answer_in, waves[0])) if answer]
    is_whole = all(value.is_integer() for value in (*given, span.low, span.high))
    is_whole &= bool(given or entry.game or span.high - span.low > 1)
    return as_number(column, span, is_whole=is_whole)


def as_number(column: Column, span: Span, *, is_whole: bool) -> Column:
    values = grid(span.low, span.high, FINE, is_whole=is_whole)
    options = tuple(map(written, values))
    return replace(column, kind=NUMBER, options=options, values=values, anchors=span.anchors)


def _numbers(
    name: str, span: Span, entry: Entry, waves: Sequence[Sequence[Response]]
) -> dict[str, str]:
    labels = {}
    for row in (row for wave in waves for row in wave if name in row.answers):
        cell = row.answers[name]
        try:
            if cell.casefold() not in labels and cell.casefold() not in NO_NUMBER:
                labels[cell.casefold()] = written(read_number(cell, span))
        except ValueError as fault:
            raise InputError(
                f"{row.file}, {row.place}: '{cell}' in {name} {fault}. Correct it, empty the cell "
                f"if it is no answer, or change the codebook ({entry.where})."
            ) from None
    return labels


def _with_design(column: Column, entry: Entry, first: Sequence[Response]) -> Column:
    is_new = (entry.experiment or entry.game) and not any(map(column.answer_in, first))
    return replace(
        column,
        experiment=entry.experiment or None,
        arm=entry.arm or None,
        scale=entry.scale or None,
        is_reversed=entry.is_reversed and bool(entry.scale),
        origin=NEW if is_new else FROM_COLUMN,
    )


def _known(key: str, given: Sequence[str], names: Sequence[str]) -> list[str]:
    by_case = {name.casefold(): name for name in names}
    for name in given:
        if name.casefold() not in by_case:
            hint = suggest(name, list(names))
            raise InputError(f"panel.{key}: the panel has no column '{name}'; {hint}")
    return [by_case[name.casefold()] for name in given]


def _require_listed(
    column: Column, waves: Sequence[Sequence[Response]], entry: Entry, gaps: frozenset[str]
) -> None:
    name = column.name
    for row in (row for wave in waves for row in wave if name in row.answers):
        if column.answer_in(row) is None and row.answers[name].casefold() not in gaps:
            raise InputError(
                f"{row.file}, {row.place}: '{row.answers[name]}' is not among the options of "
                f"{name} in {entry.where}. Add it there, with | between options, or "
                "empty the cell if it is no answer."
            )


def with_shared_groups(columns: list[Column]) -> list[Column]:
    """Joins the groups of an experiment's arms, of a scale's items and score, and of columns with
    one wording, which cannot be told apart in a prompt."""
    ties: list[Callable[[Column], str]] = [lambda c: c.wording.casefold(), lambda c: c.unit]
    for tie in ties:
        for place in range(len(columns)):
            own, group = tie(columns[place]), columns[place].group
            joined = {other.group for other in columns if tie(other) == own}
            if len(joined) > 1:
                columns = [replace(c, group=group) if c.group in joined else c for c in columns]
    return columns


def _in_order(option: str) -> tuple[float, str]:
    return (int(option) if option.isdecimal() else float("inf"), option.casefold())
