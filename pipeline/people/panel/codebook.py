"""What a codebook says of each of a panel's columns."""

import json
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import get_close_matches
from math import inf

from pipeline.errors import InputError
from pipeline.ingest.readers.survey import Sheet
from pipeline.ingest.readers.survey_headers import CODEBOOK_COLUMNS, codebook_columns
from pipeline.people.panel.numbers import Span, read_ends, readings
from pipeline.people.prediction.games import GAMES, Game
from pipeline.people.prediction.numbers import written
from pipeline.people.prediction.people import ARMS, CHOICE, NUMBER
from pipeline.people.prediction.questioning import LONGEST_TASK
from pipeline.settings.options import suggest

_CODED = re.compile(r"(-?\d+)\s*=\s*(.+)")
_NUMERIC = ("numeric", "continuous", "integer", "float")  # other tools' words for a number
_REVERSED = dict.fromkeys(["yes", "y", "true", "1", "r", "x", "reversed", "reverse"], True)
_REVERSED |= dict.fromkeys(["", "no", "n", "false", "0"], False)

Cells = dict[str, str]


@dataclass(frozen=True)
class Entry:
    file: str
    place: str
    question: str
    wording: str = ""
    options: dict[str, str] = field(default_factory=dict)  # labels, by what a cell may hold
    group: str = ""
    kind: str = CHOICE
    span: Span | None = None  # of a number
    codes: dict[str, float] = field(default_factory=dict)  # each option's number, by its label
    experiment: str = ""
    arm: str = ""
    scale: str = ""
    is_reversed: bool = False
    game: str = ""

    @property
    def where(self) -> str:
        return f"{self.file}, {self.place}"


def read_codebook(sheets: Sequence[tuple[str, Sheet]]) -> dict[str, Entry]:
    """By column, in lower case. Another file, such as a scoring key, may add to a row."""
    rows: dict[str, tuple[str, str, Cells]] = {}
    headers: set[str] = set()
    for file, sheet in sheets:
        columns = codebook_columns(sheet.names)
        headers |= columns.keys()
        for place, cells in sheet.rows:
            given = {ours: cells[at] for ours, at in columns.items() if cells[at]}
            if not (question := " ".join(given.get("question", "").split())):
                raise InputError(f"{file}, {place}: the codebook's row names no question.")
            first_file, first_place, known = rows.setdefault(question.casefold(), (file, place, {}))
            if known and (first_file == file or known.keys() & given.keys() != {"question"}):
                raise InputError(
                    f"The codebook describes '{question}' twice: in {first_file}, {first_place}, "
                    f"and in {file}, {place}. Keep one."
                )
            known |= given
    has_kinds = any(c.get("kind", "").casefold() in (CHOICE, NUMBER) for _, _, c in rows.values())
    entries, items = {}, Counter(c.get("scale", "").casefold() for _, _, c in rows.values())
    for key, (file, place, given) in rows.items():
        # Many codebooks have a column `scale` of another sense, with "1-5" or "Likert" in it.
        scale = given.pop("scale", "")
        if read_ends(scale):
            given.setdefault("range", scale)
        elif "reversed" in headers or (has_kinds and items[scale.casefold()] > 1):
            given["scale"] = scale
        try:
            entries[key] = _entry(file, place, given, has_kinds=has_kinds)
        except ValueError as fault:
            raise InputError(f"{file}, {place}: {given['question']} {fault}") from None
    return entries


def _entry(file: str, place: str, given: Cells, *, has_kinds: bool) -> Entry:
    """Raises ValueError with what is wrong, in words that follow the question's name."""
    cells = {name: " ".join(given.get(name, "").split()) for name in CODEBOOK_COLUMNS}
    listed = [" ".join(part.split()) for part in _split(given.get("options", "")) if part.strip()]
    game_name = _one_of("game", re.sub(r"[ -]", "_", re.sub("['\u2019]", "", cells["game"])), GAMES)
    game, kind = GAMES.get(game_name), _kind(cells, has_kinds=has_kinds)
    span = _span(cells, listed, game) if kind == NUMBER else None
    wording = cells["wording"] or (
        game.wording.format(high=written(span.high)) if game and span else ""
    )
    if (span or cells["experiment"]) and len(wording) > LONGEST_TASK:
        raise ValueError(f"has a wording of over {LONGEST_TASK:,} characters. Shorten it.")
    if bool(cells["experiment"]) != bool(cells["arm"]):
        raise ValueError("needs both an experiment and an arm (control or treatment), or neither.")
    if cells["experiment"] and cells["scale"]:
        raise ValueError("cannot be both an experiment's arm and a scale's item.")
    if cells["scale"] and cells["reversed"].casefold() not in _REVERSED:
        raise ValueError(f"has '{cells['reversed']}' under reversed. Write yes, no or nothing.")
    options = _options(listed) if kind == CHOICE else {}
    return Entry(
        file,
        place,
        cells["question"],
        wording,
        options,
        cells["group"],
        kind,
        span,
        _codes(listed, options),
        cells["experiment"],
        _one_of("arm", cells["arm"], ARMS),
        cells["scale"],
        _REVERSED.get(cells["reversed"].casefold(), False),
        game_name,
    )


def _one_of(column: str, cell: str, known: Collection[str]) -> str:
    if cell and cell.casefold() not in known:
        raise ValueError(f"has '{cell}' under {column}; {suggest(cell, list(known))}")
    return cell.casefold()


def _kind(cells: Cells, *, has_kinds: bool) -> str:
    """A column `kind` with none of our words in it has another sense, and is passed over."""
    word, has_range = cells["kind"].casefold(), bool(cells["range"] or cells["min"] or cells["max"])
    if cells["game"]:
        if word == CHOICE:
            raise ValueError("is a game, whose move is a number. Set its kind to number.")
        return NUMBER
    if word in _NUMERIC and has_range:
        return NUMBER
    if word and (has_kinds or get_close_matches(word, (CHOICE, NUMBER), cutoff=0.85)):
        return _one_of("kind", word, (CHOICE, NUMBER))
    is_averaged = cells["experiment"] or cells["scale"]
    return NUMBER if has_range and (is_averaged or has_kinds) and not cells["options"] else CHOICE


def _span(cells: Cells, listed: Sequence[str], game: Game | None) -> Span | None:
    points = dict(filter(None, map(_point, listed)))
    labels = {at: label for at, label in points.items() if label}
    stated = f"{cells['min']} to {cells['max']}" if cells["min"] or cells["max"] else cells["range"]
    if stated:
        ends = read_ends(stated)
    elif stated := cells["options"]:
        ends = (min(points), max(points)) if len(points) == len(listed) > 1 else read_ends(stated)
    elif game:
        ends = (0.0, game.high)
    else:
        return None
    if ends is None or not -inf < ends[0] < ends[1] < inf:
        raise ValueError(f"has '{stated.strip()}' as its range. Write two numbers, as in 1 to 5.")
    if game and not labels:
        labels = dict(zip(ends, game.ends, strict=True))
    return Span(*ends, {at: label for at, label in labels.items() if ends[0] <= at <= ends[1]})


def _point(option: str) -> tuple[float, str] | None:
    """A number, with its label if it has one."""
    number, _, label = option.partition("=")
    return (found[0], label.strip()) if (found := readings(number)) else None


def _options(listed: Sequence[str]) -> dict[str, str]:
    coded = [match for option in listed if (match := _CODED.fullmatch(option))]
    if len(coded) == len(listed):
        return {key.casefold(): match[2] for match in coded for key in match.groups()}
    options = {option.casefold(): option for option in listed}
    if all(map(_point, listed)):  # only some points have a label, as in 1=Never|2|3|4=Always
        options |= {match[1]: match[0] for match in coded}
    return options


def _codes(listed: Sequence[str], options: Mapping[str, str]) -> dict[str, float]:
    """An option's number is its code, or else its place in the list."""
    points = [point[0] for point in map(_point, listed) if point]
    if options and len(points) == len(listed):
        keys = (option.partition("=")[0].strip().casefold() for option in listed)
        labels = (options.get(key, option) for key, option in zip(keys, listed, strict=True))
        return dict(zip(labels, points, strict=True))
    return {label: at + 1.0 for at, label in enumerate(dict.fromkeys(options.values()))}


def _split(cell: str) -> list[str]:
    with suppress(ValueError):
        if isinstance(listed := json.loads(cell), list):
            return list(map(str, listed))
    return cell.split(next((mark for mark in "|\n;" if mark in cell), ","))
