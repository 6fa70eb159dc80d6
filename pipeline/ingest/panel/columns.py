"""What each column of a panel is: its role, wording, options and group."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from pipeline.core.options import suggest
from pipeline.errors import InputError
from pipeline.ingest.panel.answers import Response, spellings
from pipeline.ingest.panel.codebook import Entry
from pipeline.settings.individuals import PanelSettings

MOST_OPTIONS = 30  # a column with more, unless the codebook lists them, is no multiple choice


@dataclass(frozen=True)
class Column:
    name: str
    role: str  # question, demographic, ignored, or open if it has too many answers
    wording: str
    options: list[str]
    group: str
    labels: Mapping[str, str]  # of each answer, by its lower case


def describe_columns(
    names: Sequence[str],
    first: Sequence[Response],
    second: Sequence[Response],
    codebook: Mapping[str, Entry],
    settings: PanelSettings,
) -> list[Column]:
    roles = dict.fromkeys(_known("demographics", settings.demographics, names), "demographic")
    roles |= dict.fromkeys(_known("ignore", settings.ignore, names), "ignored")
    spelled, columns = spellings(first, second), []
    for name in names:
        entry, role = codebook.get(name.casefold()), roles.get(name, "question")
        if entry and entry.options and role != "ignored":
            labels, options = entry.options, list(dict.fromkeys(entry.options.values()))
            _require_listed(name, [*first, *second], entry)
        else:
            # From the first wave alone, since options reach prompts.
            labels = spelled[name]
            given = {labels[row.answers[name].casefold()] for row in first if name in row.answers}
            options = sorted(given, key=_in_order)
            role = "open" if role == "question" and len(options) > MOST_OPTIONS else role
        wording = (entry and entry.wording) or name
        group = (entry and entry.group) or name
        is_asked = role == "question"
        columns.append(Column(name, role, wording, options if is_asked else [], group, labels))
    _require_grouped_columns(codebook, names)
    return _with_shared_groups(columns)


def _known(key: str, given: Sequence[str], names: Sequence[str]) -> list[str]:
    by_case = {name.casefold(): name for name in names}
    for name in given:
        if name.casefold() not in by_case:
            hint = suggest(name, list(names))
            raise InputError(f"panel.{key}: the panel has no column '{name}'; {hint}")
    return [by_case[name.casefold()] for name in given]


def _require_listed(name: str, responses: Sequence[Response], entry: Entry) -> None:
    for row in responses:
        if name in row.answers and row.answers[name].casefold() not in entry.options:
            raise InputError(
                f"{row.file}, {row.place}: '{row.answers[name]}' is not among the options of "
                f"{name} in {entry.file}, {entry.place}. Add it there, with | between options, or "
                "empty the cell if it is no answer."
            )


def _require_grouped_columns(codebook: Mapping[str, Entry], names: Sequence[str]) -> None:
    """A misspelled question would fall out of its group unseen, and give the others away."""
    known = {name.casefold() for name in names}
    for key, entry in codebook.items():
        if entry.group and key not in known:
            raise InputError(
                f"{entry.file}, {entry.place}: the panel has no column '{entry.question}'; "
                f"{suggest(entry.question, list(names))} Correct or remove the row."
            )


def _with_shared_groups(columns: list[Column]) -> list[Column]:
    """Columns with one wording cannot be told apart in a prompt, so their groups are joined."""
    for place in range(len(columns)):
        wording, group = columns[place].wording.casefold(), columns[place].group
        joined = {other.group for other in columns if other.wording.casefold() == wording}
        if len(joined) > 1:
            columns = [replace(c, group=group) if c.group in joined else c for c in columns]
    return columns


def _in_order(option: str) -> tuple[float, str]:
    return (int(option) if option.isdecimal() else float("inf"), option.casefold())
