"""The worlds that runs are drawn from."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

from pipeline.sample.loading import data_version, load_sample
from pipeline.simulation.platform.cohort import World
from pipeline.simulation.platform.rules import PaperRules, Rules
from pipeline.simulation.platform.sample import Sample
from pipeline.storage.database import Connection, records
from pipeline.world.fitted.data import RealPlatform
from pipeline.world.fitted.fit import WorldFit
from pipeline.world.fitted.world import FittedWorld
from pipeline.world.settings import FittedRules


@dataclass(frozen=True)
class Fitted:
    key: str  # a fingerprint of both of these
    data: RealPlatform
    fit: WorldFit


_last_loaded: dict[str, Fitted] = {}  # a command plans its runs several times


@dataclass(frozen=True)
class Worlds:
    sample: Sample
    fitted: Fitted | None = None

    @classmethod
    def load(cls, connection: Connection, *, with_fitted: bool) -> Self:
        if not with_fitted:
            return cls(load_sample(connection))
        [row] = records(connection, "from models.world_fit")
        if row["key"] not in _last_loaded:
            from pipeline.world.loading import load_with_log  # pandas is slow to import

            data, _ = load_with_log(connection, row["cutoff"], row["items_per_creator"])
            _last_loaded.clear()
            fit = WorldFit.model_validate_json(row["fit"])
            _last_loaded[row["key"]] = Fitted(row["key"], data, fit)
        return cls(load_sample(connection), _last_loaded[row["key"]])

    @property
    def key(self) -> str:
        return self.fitted.key if self.fitted else ""

    @cached_property
    def data_version(self) -> str:
        return data_version(self.sample)

    def draw(self, rules: Rules, seed: int) -> World:
        if isinstance(rules, PaperRules):
            return World.draw(self.sample, rules)
        assert self.fitted and isinstance(rules, FittedRules), "the fitted world was not loaded"
        return FittedWorld.of(self.fitted.data, self.fitted.fit, rules, seed)

    def each(self, rules: Rules, seeds: int) -> list[World]:
        """Those that differ."""
        return [self.draw(rules, seed) for seed in range(1 if rules.world == "paper" else seeds)]
