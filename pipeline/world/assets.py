"""The fitted world."""

from collections.abc import Collection

import dagster as dg

from pipeline.orchestration.lineage import Lineage
from pipeline.orchestration.resources import CreatorsimResource
from pipeline.orchestration.steps import Results, materialize
from pipeline.storage.project import Project
from pipeline.world.stage import STAGE


def used_tables(project: Project, filled: Collection[str]) -> dict[str, bool]:
    tests = project.settings.past_tests.values()
    return {"models.simulated_tests": any(test.tells_of_responses for test in tests)}


def assets(lineage: Lineage) -> list[dg.AssetsDefinition]:
    @dg.multi_asset(
        specs=lineage.specs(STAGE), check_specs=[lineage.gate(STAGE)], group_name="world"
    )
    def fitted_world(context: dg.AssetExecutionContext, creatorsim: CreatorsimResource) -> Results:
        yield from materialize(context, creatorsim, STAGE)

    return [fitted_world]
