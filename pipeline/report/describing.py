"""What a scenario is, in a few words."""

import json
import textwrap
from collections.abc import Mapping

from pipeline.report.published import Published
from pipeline.simulation.components import COMPONENTS

_LONGEST = 110  # the appendix has every setting
_ROLES = {"ranker": "ranker", "reranker": "re-ranker", "creator": "creators", "viewer": "viewers"}


def describe(published: Published, scenario: str) -> str:
    """What sets it apart from its baseline, or without one, its parts."""
    planned = {row["scenario"]: row for row in published.planned}
    baseline = planned[scenario]["baseline"]
    ours, theirs = (published.settings.get(name) for name in (scenario, baseline))
    if ours and theirs:
        parts = differences(ours, theirs) or ["the same settings as its baseline"]
    else:
        parts = [f"{word} {planned[scenario][role]}" for role, word in _ROLES.items()]
    return textwrap.shorten(", ".join(parts), _LONGEST, placeholder="…")


def differences(ours: Mapping[str, str], theirs: Mapping[str, str]) -> list[str]:
    """From two scenarios' rows of sim.run_settings, the components first."""
    parts = []
    for key in sorted(ours.keys() | theirs.keys(), key=lambda key: ("." in key, key)):
        table, _, name = key.rpartition(".")
        role, value = table.removesuffix("_options"), ours.get(key)
        if value == theirs.get(key) or (table == "llm" and key not in theirs and name != "model"):
            continue
        is_new_component = role in COMPONENTS and ours[role] != theirs[role]
        if is_new_component and value in (None, _default(role, ours[role], name)):
            continue
        if table == "profiles":
            parts.append("edited profiles")
        elif value is not None or table != "llm":
            parts.append(f"{_ROLES.get(key, name)} {'unset' if value is None else value}")
    return list(dict.fromkeys(parts))


def _default(role: str, component: str, option: str) -> str | None:
    built_in = COMPONENTS[role].get(component)
    field = built_in.options.model_fields.get(option) if built_in else None
    if field is None:
        return None
    if field.annotation is float:
        return json.dumps(float(field.default))
    return (
        field.default if isinstance(field.default, str) else json.dumps(field.default, default=str)
    )
