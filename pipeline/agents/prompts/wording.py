"""The prompts as a value: ours, with a researcher's own words in the place of some.

Code reads a text that can be edited from the `Wording` that it is given, and never from its module.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from inspect import ismodule
from string import Formatter
from types import SimpleNamespace
from typing import Any

from pipeline.agents.language import Blank
from pipeline.agents.prompts import (
    creagent,
    creator_memory,
    individuals,
    interviewer,
    memory,
    profiles,
    recagent,
    studies,
    viewer,
)

# Options, names and layouts that code reads back, and texts that no model is told.
_FIXED = {
    "creagent": "EXPLOIT EXPLORE PACE_OPTIONS",
    "individuals": "LINE NOTE AUTHORS EXPERTS NOTES SUMMARY PERSONA ANY_TOPIC",
    "interviewer": "FULL THIN",
    "memory": "QUESTION_NAME KEEP_PLAN CHANGE_PLAN NUMBERED",
    "profiles": "STATISTICS_IDENTITY STATISTICS_MOTIVATION",
    "recagent": "NAME BLANK_NAME WATCH SKIP NEXT_PAGE SEARCH LEAVE CHAT POST SILENCE "
    "STATISTICS_INTERESTS",
    "studies": "SCORES YES NO NONE_OF_THEM",
    "viewer": "VERSION BLANK_NAME WATCH SKIP LEAVE",
}


class Wording:
    """Each attribute has the names of its module, such as `wording.creagent.SYSTEM`."""

    creagent = creagent
    creator_memory = creator_memory
    individuals = individuals
    interviewer = interviewer
    memory = memory
    profiles = profiles
    recagent = recagent
    studies = studies
    viewer = viewer

    def __init__(self, texts: Mapping[str, str] | None = None) -> None:
        """`texts` are under the keys of `defaults()`. Those that differ become `edits`."""
        ours = defaults() if texts else {}
        self.edits = {key: text for key, text in (texts or {}).items() if text != ours[key]}
        for group in {key.partition("/")[0] for key in self.edits}:
            edited = _changed(group, self._edited)
            vars(self)[group] = SimpleNamespace(**_constants(group) | edited)

    def _edited(self, key: str, default: str) -> str:
        if key not in self.edits:
            return default
        return self.edits[key] if _variables(default) else self.edits[key].format()


_GROUPS = {name: value for name, value in vars(Wording).items() if ismodule(value)}
OURS = Wording()


def defaults() -> dict[str, str]:
    """Each text that can be edited, under a key such as "creagent/system"."""
    texts: dict[str, str] = {}
    for group in _GROUPS:
        _changed(group, texts.setdefault)
    return texts


def fault_in(text: str, default: str) -> str | None:
    """A text may use the variables that its default does, as that does, and no others."""
    known = _variables(default)
    try:
        used = _variables(text)
    except ValueError:
        return "has a brace that opens or closes nothing. Write a literal one twice, as {{ or }}"
    if stray := next((variable for variable in used if variable not in known), None):
        offer = f"It may use {', '.join(dict.fromkeys(known))}" if known else "It takes none"
        return f"has the unknown variable {stray}. {offer}. Write a literal brace twice"
    return None if text.strip() else "is empty. Delete it to use the default"


def _constants(group: str) -> dict[str, Any]:
    return {name: value for name, value in vars(_GROUPS[group]).items() if name.isupper()}


def _changed(group: str, change: Callable[[str, str], str]) -> dict[str, Any]:
    """Its constants that are not fixed, with `change(key, text)` in the place of each text."""
    return {
        name: _with_texts(value, f"{group}/{name.lower()}", change)
        for name, value in _constants(group).items()
        if name not in _FIXED.get(group, "").split()
    }


def _with_texts(value: Any, key: str, change: Callable[[str, str], str]) -> Any:
    if isinstance(value, str):
        return change(key, value) if any(map(str.isalpha, value)) else value
    if isinstance(value, Blank):
        question = _with_texts(value.question, key, change)
        return replace(
            value, question=question, lead=_with_texts(value.lead, f"{key}_lead", change)
        )
    if isinstance(value, dict):
        return {name: _with_texts(part, f"{key}_{name}", change) for name, part in value.items()}
    if isinstance(value, tuple):
        if len(value) == 2 and isinstance(value[0], float):  # a bound, with its words
            return value[0], _with_texts(value[1], key, change)
        return tuple(_with_texts(part, f"{key}_{n}", change) for n, part in enumerate(value, 1))
    return value


def _variables(text: str) -> list[str]:
    return [
        "{" + name + (f"!{conversion}" if conversion else "") + (f":{form}" if form else "") + "}"
        for _, name, form, conversion in Formatter().parse(text)
        if name is not None
    ]
