"""The profiles of creators and viewers."""

from collections.abc import Collection

import dagster as dg

from pipeline.orchestration.lineage import Lineage
from pipeline.orchestration.resources import CreatorsimResource
from pipeline.orchestration.steps import Results, materialize
from pipeline.profiles.stage import STAGE
from pipeline.storage.project import Project


def used_tables(project: Project, filled: Collection[str]) -> dict[str, bool]:
    scenarios = project.settings.scenarios.values()
    return {
        "profiles.viewers": any(scenario.viewer == "recagent" for scenario in scenarios),
        "profiles.expert_notes": any(scenario.expert_notes for scenario in scenarios),
    }


def assets(lineage: Lineage) -> list[dg.AssetsDefinition]:
    @dg.multi_asset(
        specs=lineage.specs(STAGE), check_specs=[lineage.gate(STAGE)], group_name="profiles"
    )
    def profiles(context: dg.AssetExecutionContext, creatorsim: CreatorsimResource) -> Results:
        yield from materialize(context, creatorsim, STAGE)

    return [profiles]
