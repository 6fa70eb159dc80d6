"""What a component carries from step to step, for checkpoints.

A component names those attributes in `carries`; a property with a setter will do. Their values
are arrays, numbers, strings, None, and lists, tuples and dicts of these. One that carries nothing
says so with an empty tuple. A run with a component that does not say is never checkpointed.
"""

from copy import deepcopy
from typing import Any


def declares_state(component: object) -> bool:
    return getattr(component, "carries", None) is not None


def state_of(component: Any) -> dict[str, Any]:
    return {name: deepcopy(getattr(component, name)) for name in component.carries}


def restore(component: Any, state: dict[str, Any]) -> None:
    """`component` is newly built, from the settings that the saved one had."""
    for name in component.carries:
        setattr(component, name, state[name])
