"""Each scenario that has a baseline, with all that its verdict needs to know of it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from pipeline.evaluation.pairs import Pair
from pipeline.simulation.arrays import Floats

# The settings of a simulation that a platform's team chooses. The others describe the world.
_SERVING = {"slate_size", "max_item_age", "retrain_every", "feedback_window", "shortlist"}
_SIZES = {"steps", "warmup_steps", "creators", "viewers", "include_creators", "include_viewers"}
_AGENTS = {
    *("creator", "creator_options", "creator_llm", "viewer", "viewer_options"),
    *("llm", "prompts", "teacher", "adapter", "profiles", "expert_notes"),
}


@dataclass(frozen=True)
class Crash:
    scenario: str  # the candidate or its baseline
    failed: int
    seeds: int
    error: str


@dataclass(frozen=True)
class Candidate:
    scenario: str
    baseline: str
    pairs: Mapping[str, Pair]  # by metric, over the period that the verdict rests on
    is_fitted: bool = True
    early: Pair | None = None  # the primary in the first two weeks
    changed: Collection[str] = ()  # the settings in which it differs from its baseline
    crash: Crash | None = None
    sweep: str | None = None
    draws: Mapping[str, Mapping[int, float]] = field(default_factory=dict)  # by name and seed
    unlogged_share: float | None = None
    baseline_unlogged_share: float | None = None
    objections: Sequence[str] = ()  # what past tests hold against a ship

    @property
    def obstacle(self) -> str | None:
        """Why no number of seeds could give it a ship or a hold, if that is so."""
        if "simulation.world" in self.changed:
            return "It is in another world than its baseline, so it gets no ship or hold."
        kinds = {kind: key for key in sorted(self.changed, reverse=True) if (kind := _kind(key))}
        if kinds:
            kind, key = min(kinds.items())
            return (
                f"It differs from its baseline in {kind} ({key}), which no ranking change does, so "
                "it gets no ship or hold."
            )
        if not self.is_fitted:
            return (
                "The paper world is not fitted to your data, so it gives comparisons and no ship "
                'or hold; for those, set world = "fitted".'
            )
        return None

    @property
    def is_judged(self) -> bool:
        """The seeds that survive a crash are no fair sample."""
        return not (self.crash or self.obstacle)

    @property
    def is_control(self) -> bool:
        """Whether it repeats its baseline, as an A/A test does."""
        return bool(self.pairs) and not any(pair.changes.any() for pair in self.pairs.values())

    def drawn(self, pair: Pair) -> dict[str, Floats]:
        """Each parameter's value on the pair's seeds."""
        seeds = pair.seeds.tolist()
        return {
            name: np.array([by_seed[seed] for seed in seeds])
            for name, by_seed in self.draws.items()
            if by_seed.keys() >= set(seeds)
        }


def _kind(key: str) -> str | None:
    """What a setting describes, unless it is the platform's to choose."""
    table, _, name = key.partition(".")
    if table in _AGENTS:
        return "its agents"
    if table == "simulation" and name in _SIZES:
        return "its size"
    if table in ("simulation", "study", "study_options") and name not in _SERVING:
        return "the world's assumptions"
    return None
