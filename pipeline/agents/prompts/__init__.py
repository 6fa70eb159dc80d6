"""Every word that a model is told, as templates."""

import hashlib
from types import ModuleType

from pipeline.agents.prompts import (
    creagent,
    creator_memory,
    formats,
    memory,
    profiles,
    recagent,
    studies,
)


def version_of(*modules: ModuleType) -> str:
    """A digest of the modules' upper-case names: their templates, blanks and length bounds."""
    constants = [
        (name, value)
        for module in modules
        for name, value in vars(module).items()
        if name.isupper()
    ]
    return hashlib.sha256(repr(constants).encode()).hexdigest()[:12]


PROMPTS_VERSION = version_of(formats, profiles, creagent)
MEMORY_PROMPTS_VERSION = version_of(formats, memory, creator_memory, recagent, studies)
