"""The runs that the settings ask for, each with its id."""

import json
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from pipeline.core.arrays import Ints
from pipeline.core.creators.protocol import Profile
from pipeline.core.engine.phases import Phase
from pipeline.core.engine.simulation import ENGINE_VERSION
from pipeline.core.prompts import MEMORY_PROMPTS_VERSION, PROMPTS_VERSION
from pipeline.core.prompts.viewer import VERSION as VIEWER_PROMPT_VERSION
from pipeline.core.setup import NO_REPLIES
from pipeline.core.world.cohort import World
from pipeline.profiles.book import ProfileBook
from pipeline.project.fingerprints import fingerprint
from pipeline.project.project import Project
from pipeline.runs.plugins import load_plugin
from pipeline.runs.revisions import current_revisions
from pipeline.settings.scenario import Scenario, is_plugin, partition_key
from pipeline.storage.database import Connection, records
from pipeline.storage.sample import data_version, load_replies, load_sample


@dataclass(frozen=True)
class Adapter:
    folder: Path
    weights: str  # their fingerprint


@dataclass(frozen=True)
class PlannedRun:
    name: str
    scenario: Scenario
    seed: int
    data_version: str
    world: World
    profiles: dict[str, Profile]  # of its cohort
    distilled: dict[str, Any]  # the parameters of each role that is distilled
    adapter: Adapter | None
    plugins: dict[str, str]  # the fingerprint of each, its forebears' included
    viewer_profiles: dict[str, str] = field(default_factory=dict)
    replies: Ints = field(default_factory=NO_REPLIES.copy)  # only if it has contacts
    origin: "PlannedRun | None" = None  # a run of the scenario that it forks from
    revision: str = ""  # see `pipeline.runs.revisions`

    @cached_property
    def parent(self) -> "PlannedRun | None":
        return self.origin and replace(self.origin, seed=self.seed)

    @property
    def partition(self) -> str:
        return partition_key(self.name, self.seed)

    @property
    def phases(self) -> list[Phase]:
        scenario = self.scenario
        own = Phase(scenario.fork_at or 1, scenario.components, self.profiles, self.viewer_profiles)
        return [*self.origin.phases, own] if self.origin else [own]

    @cached_property
    def run_id(self) -> str:
        scenario = self.scenario
        inputs = {
            "versions": scenario.versions(),
            "creator prompts": scenario.reads_profiles and [PROMPTS_VERSION, self.profiles],
            "viewer prompt": scenario.viewer == "llm" and VIEWER_PROMPT_VERSION,
            "distilled": self.distilled,
            "adapter": self.adapter and self.adapter.weights,
            "plug-ins": self.plugins,
            "revision": self.revision,
            "plug-in's profiles": is_plugin(scenario.creator) and self.profiles,
            # Released ids hold this key.
            "minds": scenario.has_memories and [MEMORY_PROMPTS_VERSION, self.viewer_profiles],
            "replies": self.replies.tolist(),
            "parent": self.parent and self.parent.run_id,
        }
        # Only those that it uses, so that a new kind of input leaves other runs' ids alone.
        used = {name: value for name, value in inputs.items() if value}
        decided_by = [self.data_version, self.name, scenario.identity(), self.seed]
        return fingerprint(ENGINE_VERSION, decided_by, used)

    def record(self) -> dict[str, Any]:
        """What sim.runs says of it, status aside."""
        scenario = self.scenario
        return {
            "run_id": self.run_id,
            "scenario": self.name,
            "seed": self.seed,
            "data_version": self.data_version,
            **scenario.component_names,
            "model": scenario.llm.model if scenario.needs_llm else None,
            "creators": len(self.world.creators),
            "viewers": len(self.world.viewers),
            "steps": scenario.simulation.steps,
            "warmup_steps": scenario.simulation.warmup_steps,
        }


def plan_runs(
    connection: Connection,
    project: Project,
    built: Collection[str] | None = None,
    book: ProfileBook | None = None,
) -> dict[str, PlannedRun]:
    """By partition key. A run that needs a stage not yet `built` has an id that matches nothing."""
    settings, sample = project.settings, load_sample(connection)
    version, plugins = data_version(sample), plugin_fingerprints(project)
    revisions = current_revisions(project)
    distilled, adapters = [], {}
    if built is None or "models" in built:
        distilled = records(connection, "from models.distilled")
        adapters = {
            row["adapter"]: Adapter(project.adapters / row["folder"], row["weights"])
            for row in records(connection, "from models.adapters")
        }
    book = book or ProfileBook.load(connection)
    has_contacts = any(scenario.has_contacts for scenario in settings.scenarios.values())
    replies = load_replies(connection) if has_contacts else NO_REPLIES
    first_runs: dict[str, PlannedRun] = {}
    for name, scenario in settings.scenarios.items():
        world, origin = (
            World.draw(sample, scenario.simulation),
            first_runs.get(scenario.fork_from or ""),
        )
        profiles, viewer_profiles = book.profiles(name, scenario, world, settings.llm)
        own_plugins = {plugin: plugins[plugin] for plugin in scenario.plugins}
        first_runs[name] = PlannedRun(
            name=name,
            scenario=scenario,
            seed=0,
            data_version=version,
            world=world,
            profiles=profiles,
            distilled={
                row["role"]: json.loads(row["parameters"])
                for row in distilled
                if row["teacher"] == scenario.teacher and row["role"] in scenario.distilled_roles
            },
            adapter=adapters.get(scenario.adapter),
            plugins=(origin.plugins if origin else {}) | own_plugins,
            viewer_profiles=viewer_profiles,
            replies=replies if scenario.has_contacts else origin.replies if origin else NO_REPLIES,
            origin=origin,
            revision=revisions.get(name, ""),
        )
    partitions = settings.partitions().items()
    return {key: replace(first_runs[name], seed=seed) for key, (name, seed) in partitions}


def plugin_fingerprints(project: Project) -> dict[str, str]:
    names = {name for s in project.settings.scenarios.values() for name in s.plugins}
    return {name: load_plugin(name, project.config_folder).fingerprint for name in sorted(names)}
