"""The rows of an impression log, and all that is learnt from them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Self

import numpy as np

from pipeline.simulation.arrays import Flags, Floats, Ints, Texts
from pipeline.world.clicks.effects import Posterior


@dataclass(frozen=True)
class Rows:
    """Impressions, oldest first. The viewers that runs simulate have the lowest numbers."""

    viewers: Ints
    items: Ints
    days: Ints  # day 0 is the data's last
    ages: Ints
    slates: Ints
    slots: Ints  # from 0, and -1 where unknown
    clicked: Flags
    seconds: Floats  # 0 where unknown
    arms: Ints

    def where(self, kept: Flags) -> Self:
        return type(self)(*(column[kept] for column in vars(self).values()))

    def __len__(self) -> int:
        return len(self.viewers)


@dataclass(frozen=True)
class LogFit:
    """It is about single viewers, so it stays in the build database and is never published."""

    clicks: Mapping[str, Posterior]  # in the logit of a click
    watches: Mapping[str, Posterior]  # in the log of a watch's seconds; empty without those
    pairs: Ints  # the levels of clicks["pair"], sorted; see `pair_keys`
    early_by_viewer: Floats  # impressions in the log's first days
    early_by_creator: Floats  # the share of them
    is_unlogged: Flags  # by creator: it had items to show, and the log shows hardly any
    unlogged_ages: Floats  # the same by age, from 0 to 1; the last stands for all older ones
    position_factors: Floats
    visit_shares: Floats  # by viewer, of the log's days; empty where the log cannot tell
    recent: Rows  # what the viewers were shown in the last days, and of all that is still on offer
    slate_size: int
    oldest_age: int
    repeats: str  # which items may be shown again: "none", "skipped" or "all"
    has_skips: bool  # false where only slates with a click were logged
    arm_names: Texts = field(default_factory=lambda: np.array([""]))  # in lower case
    is_random_arm: Flags = field(default_factory=lambda: np.array([False]))
    # By the number of an arm, the weights with which the ranker `logged` imitates it.
    policies: Mapping[str, Floats] = field(default_factory=dict)

    def as_arrays(self) -> dict[str, Any]:
        parts: dict[str, Any] = {"recent": self.recent}
        parts |= {f"clicks.{name}": effect for name, effect in self.clicks.items()}
        parts |= {f"watches.{name}": effect for name, effect in self.watches.items()}
        arrays = {f"{name}.{k}": v for name, part in parts.items() for k, v in vars(part).items()}
        arrays |= {f"policies.{arm}": weights for arm, weights in self.policies.items()}
        nested = ("clicks", "watches", "recent", "policies")
        return arrays | {name: value for name, value in vars(self).items() if name not in nested}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> Self:
        plain = {name: array if array.ndim else array.item() for name, array in arrays.items()}

        def part(kind: Any, name: str) -> Any:
            return kind(*(plain.pop(f"{name}.{each.name}") for each in fields(kind)))

        def effects(model: str) -> dict[str, Posterior]:
            names = [key.split(".")[1] for key in plain if key.startswith(f"{model}.")]
            return {name: part(Posterior, f"{model}.{name}") for name in dict.fromkeys(names)}

        arms = [key.removeprefix("policies.") for key in plain if key.startswith("policies.")]
        policies = {arm: plain.pop(f"policies.{arm}") for arm in arms}
        models = effects("clicks"), effects("watches")
        return cls(*models, recent=part(Rows, "recent"), policies=policies, **plain)


def pair_keys(viewers: Ints, others: Ints) -> Ints:
    """Return one number for a viewer with a creator or an item, so that pairs need no matrix."""
    return viewers.astype(np.int64) << 32 | others


def find(keys: Ints, wanted: Ints) -> tuple[Ints, Flags]:
    """Return where each of `wanted` stands among the sorted `keys`, and whether it is there."""
    if not len(keys):
        return np.zeros(wanted.shape, np.int64), np.zeros(wanted.shape, bool)
    places = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return places, keys[places] == wanted


def earlier_alike(keys: Ints) -> Ints:
    """Count, for each key, the equal ones before it."""
    order = np.argsort(keys, kind="stable")
    counts = np.empty(len(keys), np.int64)
    counts[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return counts
