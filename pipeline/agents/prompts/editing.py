"""Puts a researcher's own words in the place of ours, for the whole process.

The templates stay plain constants, so that a prompt's code reads plainly. In return, code must
read one as `prompts.NAME` when it is needed, and not when it is imported.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from string import Formatter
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

_MODULES = (
    *(creagent, creator_memory, individuals, interviewer, memory),
    *(profiles, recagent, studies, viewer),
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
_CONSTANTS = [
    (module, group, name, value)
    for module in _MODULES
    for group in [module.__name__.rpartition(".")[2]]
    for name, value in vars(module).items()
    if name.isupper() and name not in _FIXED.get(group, "").split()
]

_in_force: dict[str, str] = {}


def defaults() -> dict[str, str]:
    """Each text that can be edited, under a key such as "creagent/system"."""
    texts: dict[str, str] = {}
    for _, group, name, value in _CONSTANTS:
        _with_texts(value, f"{group}/{name.lower()}", texts.setdefault)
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


def put_in_force(edits: Mapping[str, str]) -> None:
    """Every other text returns to its default."""

    def edited(key: str, default: str) -> str:
        if key not in edits:
            return default
        return edits[key] if _variables(default) else edits[key].format()

    for module, group, name, value in _CONSTANTS:
        setattr(module, name, _with_texts(value, f"{group}/{name.lower()}", edited))
    _in_force.clear()
    _in_force.update(edits)


def in_force() -> dict[str, str]:
    return dict(_in_force)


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
