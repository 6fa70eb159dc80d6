"""The memory and disk that runs need, so that one which cannot fit is refused before it starts."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import psutil

from pipeline.errors import InputError
from pipeline.simulation.platform.cohort import World

# In bytes, rounded up from benchmark `fitted_speed`.
_LIBRARIES = 500e6
_PER_VIEWER = 1500
_PER_ITEM = 1500
_PER_REMEMBERED = 4
_PER_RECENT_IMPRESSION = 100
_STORED_PER_IMPRESSION = 30  # as Parquet, in the build database and in the warehouse


@dataclass(frozen=True)
class Footprint:
    memory: float
    disk: float

    @classmethod
    def of(cls, world: World) -> Self:
        rules, users = world.rules, len(world.sample.user_ids)
        visits = world.visit_probabilities[world.viewers].sum()
        items = len(world.sample.items) + world.rates.sum() * rules.steps
        slots = (users + visits) * world.remembered_steps * rules.slate_size
        daily = visits * min(rules.slate_size, items)
        recent = daily * min(rules.feedback_window, rules.steps)
        memory = _PER_VIEWER * users + _PER_ITEM * items + _PER_REMEMBERED * slots
        memory += _PER_RECENT_IMPRESSION * recent
        return cls(_LIBRARIES + memory, _STORED_PER_IMPRESSION * daily * rules.steps)


def require_memory(name: str, world: World) -> None:
    needed, there = Footprint.of(world).memory, psutil.virtual_memory().total
    if needed > there:
        raise InputError(
            f"A run of '{name}' needs about {gigabytes(needed)} of memory, and this machine has "
            f"{gigabytes(there)}. Lower viewers, slate_size or max_item_age."
        )


def require_disk(worlds: Mapping[str, World], folder: Path) -> None:
    needed = sum(Footprint.of(world).disk for world in worlds.values())
    if needed > (free := shutil.disk_usage(folder).free):
        raise InputError(
            f"The {len(worlds):,} runs that are left need about {gigabytes(needed)} of disk, and "
            f"{folder} has {gigabytes(free)} free. Make room, or lower viewers, steps or seeds."
        )


def workers_that_fit(worlds: list[World]) -> int:
    largest = max(Footprint.of(world).memory for world in worlds)
    return max(int(psutil.virtual_memory().total // largest), 1)


def gigabytes(size: float) -> str:
    return f"{size / 1e9:,.1f} GB"
